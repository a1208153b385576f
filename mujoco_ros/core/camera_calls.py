"""What the calls on a camera handle do, where the live model may be used."""

from concurrent.futures import Future
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.cameras import geometry
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.shot import Shot
from mujoco_ros.config.layers import flatten
from mujoco_ros.core.live_config import LiveConfig
from mujoco_ros.core.loader import Loader
from mujoco_ros.core.scene import Scene
from mujoco_ros.errors import FrameError, FrameStatusCode

ACCESS = {
    **dict.fromkeys(
        ("capture", "enable_frames", "history", "intrinsics", "distortion"), Access.OPEN
    ),
    **dict.fromkeys(("set_geom_group", "set_visual_flag", "resize"), Access.CHANGE),
}


class CameraCalls:
    """One call on one camera: it has a method for each name in ACCESS.

    `cameras` are those that the handle was made for. Without a `waiter`, the call comes from a
    hook, which cannot wait for a slot: it is the physics thread that would try again.
    """

    def __init__(
        self,
        loader: Loader,
        config: LiveConfig,
        scene: Scene | None,
        cameras: CameraSet | None,
        name: str,
        waiter: Future[Any] | None,
    ) -> None:
        if scene is None or cameras is None or cameras.retired:
            message = f"camera '{name}': the model was replaced; get a new handle"
            raise FrameError(FrameStatusCode.kStaleGeneration, message)
        self._loader = loader
        self._config = config
        self._scene = scene
        self._cameras = cameras
        self._camera = cameras.find(name)
        self._waiter = waiter

    def capture(self, plane: int) -> Shot | Future[Shot]:
        if self._waiter is not None:
            return self._camera.capture_now(1 << plane, self._waiter)
        if self._scene.editor.is_changing:  # The hook may have written to the world already.
            self._scene.sim.outdate()
        return self._camera.try_capture(1 << plane)

    def enable_frames(self, history_depth: int) -> None:
        self._cameras.renderer.require()
        self._cameras.reconfigure(self._cameras.settings, {self._camera.name: history_depth})

    def history(self, plane: int, count: int) -> list[Shot]:
        camera = self._camera
        camera.check_planes(1 << plane)
        shots = camera.history.shots() if camera.history else []
        if len(shots) < count:
            raise FrameError(
                FrameStatusCode.kNoFrame,
                f"camera '{camera.name}' has {len(shots)} frames, not {count};"
                f" enable_frames keeps up to {camera.history_depth}",
            )
        return shots[-count:]

    def intrinsics(self) -> geometry.Intrinsics:
        return self._camera.optics.intrinsics()

    def distortion(self) -> tuple[float, ...]:
        return self._camera.settings.distortion

    def set_geom_group(self, group: int, visible: bool) -> None:
        self._camera.set_geom_group(group, visible)
        self._resend()

    def set_visual_flag(self, flag: int, on: bool) -> None:
        self._camera.set_visual_flag(flag, on)
        self._resend()

    def resize(self, width: int, height: int) -> None:
        if self._scene.active:
            self._loader.forbid_loading()
        layer = flatten({"cam_config": {self._camera.name: {"width": width, "height": height}}})
        self._scene.reconfigure(layer)
        if self._scene.active:
            self._config.set(layer)

    def _resend(self) -> None:
        if self._scene.at_rest:
            self._camera.resend()
