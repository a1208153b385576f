"""One camera: who wants its frames, and when they are captured."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import mujoco

from mujoco_ros.cameras.frames import error_of, planes_in
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.settings import PLANES, CameraSettings
from mujoco_ros.errors import ConfigError, FrameError, FrameStatusCode
from mujoco_ros.futures import fail, fulfil
from mujoco_ros.native import render
from mujoco_ros.sim.backlog import Deferred
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.simulation import Simulation


@dataclass(frozen=True, eq=False)
class Demand:
    """A consumer that wants some planes at the camera's frequency."""

    consumer: render.Consumer
    planes: int = 0
    captured: Callable[[], None] | None = None  # Called on the state that was captured.


def complete(
    settings: CameraSettings, model: mujoco.MjModel, name: str, place: str
) -> CameraSettings:
    """Fills in what is left to the model."""
    width, height = model.cam_resolution[model.camera(name).id].tolist()
    if (width, height) == (1, 1):  # Unset.
        width, height = 720, 480
    near = settings.near or min(0.01, model.vis.map.znear * model.stat.extent)
    far = settings.far or model.vis.map.zfar * model.stat.extent
    if near >= far:
        raise ConfigError(f"{place}: near ({near:g} m) must be less than far ({far:g} m)")
    filled = {
        "width": settings.width or width,
        "height": settings.height or height,
        "near": near,
        "far": far,
    }
    return settings.model_copy(update=filled)


def layout(settings: CameraSettings, camera_id: int, history_depth: int) -> render.CameraLayout:
    assert settings.width and settings.height and settings.near and settings.far
    return render.CameraLayout(
        camera_id=camera_id,
        width=settings.width,
        height=settings.height,
        planes=settings.stream_type,
        history_depth=max(1, history_depth),
        near=settings.near,
        far=settings.far,
        fast=settings.quality == "fast",
        use_segid=settings.use_segid,
    )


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
        settings: CameraSettings,
    ) -> None:
        self._sim = sim
        self._renderer = renderer
        self.name = name
        self.index = index  # In the render core.
        self.id = model_id
        self.settings = settings
        self.history: Demand | None = None
        self.history_depth = 0
        self.stream: Demand | None = None
        self.drops = 0
        self._geom_groups: dict[int, bool] = {}
        self._visual_flags: dict[int, bool] = {}
        self._has_failed = False
        self._live = False
        self._view_changes = 0
        self._task: Task | None = None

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

    def reconfigure(self, settings: CameraSettings, depth: int) -> None:
        """Once the render core has that layout. A new shape or depth starts a new history."""
        old = self.settings
        if settings == old and depth == self.history_depth:
            return
        shape = (settings.width, settings.height, settings.stream_type)
        restart = shape != (old.width, old.height, old.stream_type) or depth != self.history_depth
        self.settings = settings
        self.history_depth = depth
        if restart:
            consumer = self._renderer.require().consumer(True, depth) if depth else None
            self.history = Demand(consumer, settings.stream_type) if consumer else None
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
            for demand in (self.stream, self.history)
            if demand is not None and demand.planes & mask and only in (None, demand.consumer)
        ]

    def _submit(self, planes: int, demands: list[Demand]) -> render.Capture | FrameError:
        sim = self._sim
        self._renderer.note_loans(sim.loans)
        status, capture = self._renderer.require().submit(
            self.index,
            planes,
            [(demand.consumer, demand.planes & self.settings.stream_type) for demand in demands],
            sim.clock.time_ns,
            self.moment,
            sim.world.model._address,
            sim.world.data._address,
        )
        return error_of(status, f"camera '{self.name}'") or capture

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
                if demand.captured is not None:
                    demand.captured()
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

    def capture_now(
        self, planes: int, future: Future[render.Capture], hold: bool = False
    ) -> Future[render.Capture]:
        """Never dropped. With `hold`, physics waits so that it is of the present state."""
        core = self._renderer.require()
        attempt = partial(self._capture_into, future, planes)
        if attempt() is not None:
            self._sim.backlog.add(Deferred(attempt, lambda: hold, core.busy, partial(fail, future)))
        return future

    def _capture_into(self, future: Future[render.Capture], planes: int) -> FrameError | None:
        try:
            if not future.done():  # Else nobody waits for it any more.
                fulfil(future, self.try_capture(planes))
        except Exception as error:
            if isinstance(error, FrameError) and error.code is FrameStatusCode.kFrameSlotsExhausted:
                return FrameError(error.code, str(error))  # Without a traceback that holds this.
            fail(future, error)
        return None

    def try_capture(self, planes: int) -> render.Capture:
        self.check_planes(planes)
        if not self._live:
            raise FrameError(FrameStatusCode.kNoFrame, f"camera '{self.name}' is not active")
        self._sim.require(Stage.MOTION)
        outcome = self._submit(planes, [])
        if isinstance(outcome, FrameError):
            raise outcome
        return outcome
