"""Draws the cameras of a replay, with the server's own renderer."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.cameras import frames
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import flatten
from mujoco_ros.recording.replayed_world import ReplayedWorld

Size = tuple[int | None, int | None]  # Width and height. None is as recorded.


def _nothing() -> None:
    pass


class Drawing:
    """A renderer, and the cameras of the world that was last drawn."""

    def __init__(self, backend: str) -> None:
        self._config = Config.of(flatten({"render_backend": backend}))
        self._renderer = Renderer(self._config.settings, logging.getLogger("mujoco_ros"), _nothing)
        self._cameras: CameraSet | None = None
        self._sizes: dict[str, Size] = {}

    def draw(self, replayed: ReplayedWorld, camera: str, size: Size) -> NDArray[np.uint8]:
        replayed.world.names.find("camera", camera)
        is_new = self._cameras is None or self._cameras.world is not replayed.world
        if is_new or self._sizes.get(camera) != size:
            self._set_up(replayed, self._sizes | {camera: size})
        assert self._cameras is not None
        shot = self._cameras.find(camera).try_capture(1 << frames.RGB)
        return np.array(shot.frame(frames.RGB))

    def _set_up(self, replayed: ReplayedWorld, sizes: dict[str, Size]) -> None:
        settings: dict[str, Any] = {}
        for camera in sizes.keys() & replayed.world.names.ids("camera").keys():
            own = replayed.camera_settings(camera)
            for side, pixels in zip(("width", "height"), sizes[camera], strict=True):
                own[side] = own.get(side) if pixels is None else pixels
            settings[camera] = own | {"stream_type": 1 << frames.RGB}
        config = self._config.changed(flatten({"cam_config": settings}))
        cameras = CameraSet(replayed.sim, replayed.world, self._renderer, config)
        cameras.claim_budget()
        cameras.set_live(True)
        self._cameras = cameras
        self._sizes = sizes

    def close(self) -> None:
        self._cameras = None
        self._renderer.close()
