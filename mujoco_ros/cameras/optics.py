"""What a camera's settings and the model say of its picture, and what is to be drawn for that."""

import logging
import math

import mujoco

from mujoco_ros.cameras.geometry import Intrinsics
from mujoco_ros.cameras.lens import Lens, Size
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.native import render


def complete(
    settings: CameraSettings, model: mujoco.MjModel, name: str, place: str
) -> CameraSettings:
    """Fills in what is left to the model."""
    camera = model.camera(name).id
    width, height = model.cam_resolution[camera].tolist()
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
    settings = settings.model_copy(update=filled)
    if any(settings.distortion) and not _is_pinhole(_intrinsics(settings, model, camera)):
        raise ConfigError(
            f"{place}: distortion needs a focal length, which an orthographic camera lacks;"
            " leave it out, or give the camera a perspective projection"
        )
    return settings


def _size(settings: CameraSettings) -> Size:
    assert settings.width and settings.height
    return settings.width, settings.height


def _layout(settings: CameraSettings, camera: int, size: Size, depth: int) -> render.CameraLayout:
    assert settings.near and settings.far
    layout = render.CameraLayout(
        camera_id=camera,
        width=size[0],
        height=size[1],
        planes=settings.stream_type,
        history_depth=max(1, depth),
        near=settings.near,
        far=settings.far,
        fast=settings.quality == "fast",
        use_segid=settings.use_segid,
    )
    layout.fog = settings.fog
    return layout


def _intrinsics(settings: CameraSettings, model: mujoco.MjModel, camera: int) -> Intrinsics:
    intrinsics: Intrinsics = _layout(settings, camera, _size(settings), 1).intrinsics(
        model._address
    )
    return intrinsics


def _is_pinhole(intrinsics: Intrinsics) -> bool:
    return all(map(math.isfinite, intrinsics)) and min(intrinsics[:2]) > 0


class Optics:
    """One camera of a model, for as long as its complete settings stay the same."""

    def __init__(self, settings: CameraSettings, model: mujoco.MjModel, camera: int) -> None:
        self.settings = settings
        self._model = model
        self._camera = camera
        self._lens: Lens | None = None
        self._has_warned = False
        if any(settings.distortion):
            self._lens = Lens(self.intrinsics(), settings)

    def layout(self, history_depth: int) -> render.CameraLayout:
        size = self._lens.drawn_size if self._lens else _size(self.settings)
        return _layout(self.settings, self._camera, size, history_depth)

    def intrinsics(self) -> Intrinsics:
        return _intrinsics(self.settings, self._model, self._camera)

    def lens(self) -> Lens | None:
        """None without distortion. It follows edits of the model, and keeps its drawn size."""
        if (lens := self._lens) is not None:
            now = self.intrinsics()
            if now != lens.intrinsics and _is_pinhole(now):
                self._lens = Lens(now, self.settings, lens.drawn_size)
        return self._lens

    def warn_once(self, log: logging.Logger, name: str) -> None:
        if self._lens is not None and self._lens.unmatched and not self._has_warned:
            self._has_warned = True
            log.warning(
                f"cam_config.{name}.distortion gives no ray for the outer"
                f" {max(self._lens.unmatched, 0.01):.0%} of the image. That part is filled, but"
                " does not follow CameraInfo; check the order k1 k2 p1 p2 k3, and that the camera's"
                " field of view is that of the calibration"
            )
