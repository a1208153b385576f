"""One camera: who wants its frames, and when they are captured."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

import mujoco

from mujoco_ros.cameras.frames import error_of, planes_in
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.settings import PLANES, CameraSettings
from mujoco_ros.errors import ConfigError, FrameError, FrameStatusCode
from mujoco_ros.futures import new_future
from mujoco_ros.native import render
from mujoco_ros.sim.backlog import Deferred
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.simulation import Simulation


@dataclass(eq=False)
class Demand:
    """A consumer that wants some planes at the camera's frequency."""

    consumer: render.Consumer
    planes: int = 0
    captured: Callable[[], None] = lambda: None  # Called on the state that was captured.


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
        "frame_id": settings.frame_id or f"{name}_optical_frame",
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
    """Physics thread only, once its model is active."""

    def __init__(
        self,
        sim: Simulation,
        renderer: Renderer,
        name: str,
        ids: tuple[int, int],
        settings: CameraSettings,
    ) -> None:
        self._sim, self._renderer = sim, renderer
        self.name = name
        self.index, self.id = ids  # In the render core, and in the model.
        self.settings = settings
        self.history: Demand | None = None
        self.history_depth = 0
        self.stream: Demand | None = None
        self.geom_groups: dict[int, bool] = {}
        self.visual_flags: dict[int, bool] = {}
        self.drops = 0
        self.failure: FrameError | None = None
        self.live = False
        self._view_changes = 0
        self._task: Task | None = None

    def update(self) -> None:
        """Takes up a change of settings, view or demand."""
        if self._task is not None:
            self._task.cancel()
            self._task = None
        if self.live and self._demands():
            rate = self.settings.frequency
            self._task = self._sim.schedule.add(rate, self.capture_due, Stage.MOTION, observer=True)
            self._task.active = True

    def apply_view(self) -> None:
        if self.live and (core := self._renderer.core) is not None:
            for group, visible in self.geom_groups.items():
                core.set_geom_group(self.index, group, visible)
            for flag, on in self.visual_flags.items():
                core.set_visual_flag(self.index, flag, on)
            self._view_changes += 1

    @property
    def moment(self) -> int:
        """Differs whenever the picture may."""
        return self._sim.revision + self._view_changes

    def resend(self) -> None:
        """For a picture that has changed while no step is coming."""
        if self.stream is not None and self._sim.diverged is None:
            self.capture_due(self.stream)

    def _demands(self) -> list[Demand]:
        mask = self.settings.stream_type
        return [at for at in (self.stream, self.history) if at is not None and at.planes & mask]

    def _submit(self, planes: int, demands: list[Demand]) -> render.Capture | FrameError:
        sim, core = self._sim, self._renderer.require()
        if sim.foreign_access:
            sim.foreign_access = False
            core.mark_model_edited()
        status, capture = core.submit(
            self.index,
            planes,
            [(at.consumer, at.planes & self.settings.stream_type) for at in demands],
            sim.clock.time_ns,
            self.moment,
            sim.world.model._address,
            sim.world.data._address,
        )
        return error_of(status, f"camera '{self.name}'") or capture

    def _deliver(self, demands: list[Demand]) -> FrameError | None:
        """Returns an error only if trying again can help."""
        if not demands or not self._sim.refresh(Stage.MOTION):
            return None
        outcome = self._submit(0, demands)
        if not isinstance(outcome, FrameError):
            for demand in demands:
                demand.captured()
            return None
        if outcome.code is FrameStatusCode.kFrameSlotsExhausted:
            return outcome
        if self.failure is None and outcome.code is FrameStatusCode.kTerminalError:
            self._renderer.log.error("%s", outcome)
        self.failure = outcome
        return None

    def capture_due(self, only: Demand | None = None) -> None:
        """Without room, the capture is owed for as long as the state lasts, and then dropped."""
        stamp = self._sim.clock.time_ns

        def attempt() -> FrameError | None:
            if self.live and self._sim.clock.time_ns == stamp:
                return self._deliver([at for at in self._demands() if only in (None, at)])
            self.drops += 1
            return None

        if attempt() is not None:
            renderer = self._renderer
            owed = Deferred(attempt, lambda: renderer.waits, renderer.require().busy)
            self._sim.backlog.items.append(owed)

    def check_planes(self, planes: int) -> None:
        if missing := planes_in(planes & ~self.settings.stream_type):
            raise FrameError(
                FrameStatusCode.kInvalidLayout,
                f"camera '{self.name}' has no {PLANES[missing[0]]} plane;"
                f" add it to cam_config.{self.name}.stream_type",
            )

    def capture_now(self, planes: int, hold: bool = False) -> Future[render.Capture]:
        """Never dropped. With `hold`, physics waits so that it is of the present state."""
        core = self._renderer.require()
        future: Future[render.Capture] = new_future()

        def attempt() -> FrameError | None:
            try:
                future.set_result(self.try_capture(planes))
            except Exception as error:
                if (
                    isinstance(error, FrameError)
                    and error.code is FrameStatusCode.kFrameSlotsExhausted
                ):
                    return error
                future.set_exception(error)
            return None

        if attempt() is not None:
            self._sim.backlog.items.append(
                Deferred(attempt, lambda: hold, core.busy, future.set_exception)
            )
        return future

    def try_capture(self, planes: int) -> render.Capture:
        self.check_planes(planes)
        if not self.live:
            raise FrameError(FrameStatusCode.kNoFrame, f"camera '{self.name}' is not active")
        self._sim.require(Stage.MOTION)
        outcome = self._submit(planes, [])
        if isinstance(outcome, FrameError):
            raise outcome
        return outcome
