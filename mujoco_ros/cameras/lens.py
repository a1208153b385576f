"""Lens distortion: a wider pinhole picture is drawn, and each pixel is looked up in that."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import limits
from mujoco_ros.cameras.frames import SEGMENT
from mujoco_ros.cameras.geometry import Intrinsics, Rays
from mujoco_ros.cameras.plumb_bob import PlumbBob
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.world.world import Floats

Size = tuple[int, int]  # Width and height.

# Drawn pixels to one of the image, at the least. Labels cannot be blended, so they need more. At a
# whole number, the step to the nearest drawn pixel would shift all of an object the same way.
_FINENESS = 1.25
_FINENESS_FOR_LABELS = 2.25
_MOST_GROWTH = 3  # Of each side. A wider view than that is drawn more coarsely.
_MARGIN = 2  # Drawn pixels around the outermost ray.
_PROBES = 49  # Along each side of the image.
_TOLERANCE = 0.25  # Pixels.
_PIXELS_AT_ONCE = 1 << 15
# Inverse depth is linear across a plane, so this filter gives zero there.
_BEND = np.array([[1, 1, 1], [1, -8, 1], [1, 1, 1]], np.float32)
_MOST_BEND = 0.003  # Relative. Beyond it, a pixel is at an edge.


class Lens:
    """The distortion of a camera's complete settings, for one set of intrinsics.

    Making one is quick. Its tables for every pixel are made by the first thread that needs them.
    `drawn_size` is that of the pinhole picture, and `view` its intrinsics. `unmatched` is the share
    of the image for which the coefficients give no ray.
    """

    def __init__(
        self, intrinsics: Intrinsics, settings: CameraSettings, drawn_size: Size | None = None
    ) -> None:
        assert settings.width and settings.height
        self.intrinsics = intrinsics
        self._size = (settings.width, settings.height)
        self._fineness = _FINENESS_FOR_LABELS if settings.stream_type >> SEGMENT & 1 else _FINENESS
        fx, fy, _, _ = intrinsics
        columns, rows = (np.linspace(-0.5, side - 0.5, _PROBES) for side in self._size)
        seen = self._on_the_image_plane(columns, rows)
        self._model = PlumbBob(settings.distortion, float(np.abs(seen).max()))
        rays = self._model.undistort(seen, max(fx, fy))
        errors = np.abs(self._model.distort(rays) - seen) * max(fx, fy)
        self.unmatched = float(np.mean(errors > _TOLERANCE))
        self.drawn_size = drawn_size or self._size_to_draw(seen, rays)
        focal_x, centre_x = _fit(rays.real, self.drawn_size[0])
        focal_y, centre_y = _fit(rays.imag, self.drawn_size[1])
        self.view: Intrinsics = (focal_x, focal_y, centre_x, centre_y)

    def _on_the_image_plane(self, columns: Floats, rows: Floats) -> NDArray[np.complex128]:
        fx, fy, cx, cy = self.intrinsics
        points: NDArray[np.complex128] = (columns - cx) / fx + 1j * ((rows - cy) / fy)[:, None]
        return points

    def _size_to_draw(self, seen: NDArray[np.complex128], rays: NDArray[np.complex128]) -> Size:
        """As fine as the part of the image that the lens magnifies most needs it."""
        sides = []
        for axis, part in enumerate((np.real, np.imag)):
            steps = np.diff(part(rays), axis=1 - axis) / np.diff(part(seen), axis=1 - axis)
            focal = self.intrinsics[axis] * self._fineness / max(steps.min(), 1 / _MOST_GROWTH)
            wanted = min(np.ptp(part(rays)) * focal, _MOST_GROWTH * self._size[axis])
            sides.append(min(int(wanted) + 2 * _MARGIN + 2, limits.IMAGE_SIDE))
        return sides[0], sides[1]

    @cached_property
    def rays(self) -> Rays:
        """Those of every pixel."""
        width, height = self._size
        rays = np.empty((height, width), np.complex64)
        columns, rows = np.arange(float(width)), np.arange(float(height))
        count = _PIXELS_AT_ONCE // width
        for top in range(0, height, count):
            seen = self._on_the_image_plane(columns, rows[top : top + count])
            rays[top : top + count] = self._model.undistort(seen, max(self.intrinsics[:2]))
        return rays.real.copy(), rays.imag.copy()

    @cached_property
    def _sources(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """For every pixel, its column and its row in the drawn picture."""
        fx, fy, cx, cy = map(np.float32, self.view)
        x, y = self.rays
        return x * fx + cx, y * fy + cy

    def _look_up(self, drawn: NDArray[Any], blend: bool) -> NDArray[Any]:
        import cv2  # Slow to import, and needed by few.

        method = cv2.INTER_LINEAR if blend else cv2.INTER_NEAREST
        return np.asarray(cv2.remap(drawn, *self._sources, method, borderMode=cv2.BORDER_REPLICATE))

    def colours(self, drawn: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return self._look_up(drawn, blend=True)

    def labels(self, drawn: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return self._look_up(drawn, blend=False)

    def depths(self, drawn: NDArray[np.float32]) -> NDArray[np.float32]:
        """Exact on a plane. At an edge, the depth of the drawn pixel that gives the label, as a
        blend would put a point between the two surfaces."""
        import cv2

        inverse = np.reciprocal(drawn)
        nearest = self._look_up(inverse, blend=False)
        bend = cv2.filter2D(inverse, -1, _BEND, borderType=cv2.BORDER_REPLICATE)
        is_smooth = np.abs(self._look_up(bend, blend=False)) < nearest * np.float32(_MOST_BEND)
        np.copyto(nearest, self._look_up(inverse, blend=True), where=is_smooth)
        with np.errstate(divide="ignore"):
            np.reciprocal(nearest, out=nearest)
        return nearest


def _fit(slopes: Floats, pixels: int) -> tuple[float, float]:
    """The focal length and the centre with which these rays fill one side of a picture."""
    focal = float((pixels - 1 - 2 * _MARGIN) / np.ptp(slopes))
    return focal, float(_MARGIN - slopes.min() * focal)
