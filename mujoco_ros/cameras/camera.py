"""One camera: who wants its frames, and when they are captured."""

from concurrent.futures import Future
from functools import partial
from operator import attrgetter

from mujoco_ros.cameras.demand import Demand, History
from mujoco_ros.cameras.frames import error_of, planes_in
from mujoco_ros.cameras.optics import Optics
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.cameras.shot import Exposure, Shot
from mujoco_ros.config.settings import PLANES, CameraSettings
from mujoco_ros.errors import FrameError, FrameStatusCode
from mujoco_ros.futures import fail, fulfil
from mujoco_ros.native import render
from mujoco_ros.sim.backlog import Deferred
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.simulation import Simulation

# The settings that all frames of a history share.
_FORM = attrgetter("width", "height", "stream_type", "distortion", "depth_encoding")


class Camera:
    """One named camera of a model. Physics thread only, once that model is active.

    It has up to two standing consumers: `stream`, for ROS, and `history`, for Python.
    """

    def __init__(
        self,
        sim: Simulation,
        renderer: Renderer,
        name: str,
        index: int,
        model_id: int,
        optics: Optics,
    ) -> None:
        self._sim = sim
        self._renderer = renderer
        self.name = name
        self.index = index  # In the render core.
        self.id = model_id
        self.optics = optics
        self.history: History | None = None
        self.history_depth = 0
        self.stream: Demand | None = None
        self.drops = 0
        self._geom_groups: dict[int, bool] = {}
        self._visual_flags: dict[int, bool] = {}
        self._has_failed = False
        self._live = False
        self._view_changes = 0
        self._task: Task | None = None

    @property
    def settings(self) -> CameraSettings:
        return self.optics.settings

    def inherit(self, other: "Camera") -> None:
        """Keeps what in-process consumers had asked of this camera in an earlier world."""
        self._geom_groups = dict(other._geom_groups)
        self._visual_flags = dict(other._visual_flags)
        self.history = other.history
        self.history_depth = other.history_depth
        self.drops = other.drops

    def set_live(self, live: bool) -> None:
        self._live = live
        self._apply_view()
        self._schedule()

    def set_stream(self, stream: Demand | None) -> None:
        self.stream = stream
        self._schedule()

    def set_geom_group(self, group: int, visible: bool) -> None:
        self._geom_groups[group] = visible
        self._apply_view()

    def set_visual_flag(self, flag: int, on: bool) -> None:
        self._visual_flags[flag] = on
        self._apply_view()

    def reconfigure(self, optics: Optics, depth: int) -> None:
        """Once the render core has that layout. A new shape or depth starts a new history."""
        old, settings = self.settings, optics.settings
        if settings == old and depth == self.history_depth:
            return
        restart = _FORM(settings) != _FORM(old) or depth != self.history_depth
        if settings != old and any(settings.distortion + old.distortion):
            self._view_changes += 1  # Another view may be drawn at the same size.
        self.optics = optics
        self.history_depth = depth
        if restart:
            planes = settings.stream_type
            self.history = History(self._renderer.require(), depth, planes) if depth else None
        self._schedule()
        if restart and self.history is not None and self._live:
            self.capture_due(self.history.consumer)

    def _schedule(self) -> None:
        if self._task is not None:
            self._task.cancel()
            self._task = None
        if self._live and self._demands():
            rate = self.settings.frequency
            self._task = self._sim.schedule.add(rate, self.capture_due, Stage.MOTION, observer=True)
            self._task.active = True

    def _apply_view(self) -> None:
        if self._live and (core := self._renderer.core) is not None:
            for group, visible in self._geom_groups.items():
                core.set_geom_group(self.index, group, visible)
            for flag, on in self._visual_flags.items():
                core.set_visual_flag(self.index, flag, on)
            self._view_changes += 1

    @property
    def moment(self) -> int:
        """Differs whenever the picture may."""
        return self._sim.revision + self._view_changes

    def resend(self) -> None:
        """For a picture that has changed while no step is coming."""
        if self.stream is not None and self._sim.diverged is None:
            self.capture_due(self.stream.consumer)

    def _demands(self, only: render.Consumer | None = None) -> list[Demand]:
        mask = self.settings.stream_type
        return [
            demand
            for demand in (self.stream, self.history.demand if self.history else None)
            if demand is not None and demand.planes & mask and only in (None, demand.consumer)
        ]

    def _submit(self, planes: int, demands: list[Demand]) -> Shot | FrameError:
        sim, core = self._sim, self._renderer.require()
        self._renderer.note_loans(sim.loans)
        if lens := self.optics.lens():
            core.set_intrinsics(self.index, *lens.view)
            self.optics.warn_once(self._renderer.log, self.name)
        status, capture = core.submit(
            self.index,
            planes,
            [(demand.consumer, demand.planes & self.settings.stream_type) for demand in demands],
            sim.clock.time_ns,
            self.moment,
            sim.world.model._address,
            sim.world.data._address,
        )
        noise_key = (sim.episode.key(f"camera '{self.name}'"), sim.episode.steps)
        exposure = Exposure(self.settings, lens, noise_key)
        return error_of(status, f"camera '{self.name}'") or Shot(capture, exposure)

    def _deliver(self, stamp_ns: int, only: render.Consumer | None) -> FrameError | None:
        """Returns an error only if trying again can help."""
        if not self._live or self._sim.clock.time_ns != stamp_ns:
            self.drops += 1
            return None
        demands = self._demands(only)
        if not demands or not self._sim.refresh(Stage.MOTION):
            return None
        outcome = self._submit(0, demands)
        if not isinstance(outcome, FrameError):
            for demand in demands:
                demand.captured(outcome)
            return None
        if outcome.code is FrameStatusCode.kFrameSlotsExhausted:
            return outcome
        if not self._has_failed and outcome.code is FrameStatusCode.kTerminalError:
            self._renderer.log.error("%s", outcome)
        self._has_failed = True
        return None

    def capture_due(self, only: render.Consumer | None = None) -> None:
        """Without room, the capture is owed for as long as the state lasts, and then dropped."""
        attempt = partial(self._deliver, self._sim.clock.time_ns, only)
        if attempt() is not None:
            renderer = self._renderer
            self._sim.backlog.add(
                Deferred(attempt, lambda: renderer.waits, renderer.require().busy)
            )

    def check_planes(self, planes: int) -> None:
        if missing := planes_in(planes & ~self.settings.stream_type):
            raise FrameError(
                FrameStatusCode.kInvalidLayout,
                f"camera '{self.name}' has no {PLANES[missing[0]]} plane;"
                f" add it to cam_config.{self.name}.stream_type",
            )

    def capture_now(self, planes: int, future: Future[Shot], hold: bool = False) -> Future[Shot]:
        """Never dropped. With `hold`, physics waits so that it is of the present state."""
        core = self._renderer.require()
        attempt = partial(self._capture_into, future, planes)
        if attempt() is not None:
            self._sim.backlog.add(Deferred(attempt, lambda: hold, core.busy, partial(fail, future)))
        return future

    def _capture_into(self, future: Future[Shot], planes: int) -> FrameError | None:
        try:
            if not future.done():  # Else nobody waits for it any more.
                fulfil(future, self.try_capture(planes))
        except Exception as error:
            if isinstance(error, FrameError) and error.code is FrameStatusCode.kFrameSlotsExhausted:
                return FrameError(error.code, str(error))  # Without a traceback that holds this.
            fail(future, error)
        return None

    def try_capture(self, planes: int) -> Shot:
        self.check_planes(planes)
        if not self._live:
            raise FrameError(FrameStatusCode.kNoFrame, f"camera '{self.name}' is not active")
        self._sim.require(Stage.MOTION)
        outcome = self._submit(planes, [])
        if isinstance(outcome, FrameError):
            raise outcome
        return outcome
