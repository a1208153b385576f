"""From what a painter has drawn to what the camera gives: distortion, noise and encoding."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.cameras import frames, geometry, noise
from mujoco_ros.cameras.frames import DEPTH, RGB, Frame
from mujoco_ros.cameras.lens import Lens
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.native import render


@dataclass(frozen=True)
class Exposure:
    """All that decides a capture's images besides the scene, as it was at that moment.

    `noise_key` stands for the seed, the episode, the camera and the step.
    """

    settings: CameraSettings
    lens: Lens | None
    noise_key: tuple[int, int]


class Shot:
    """A capture with its exposure. Its methods wait and compute, on the thread of its reader."""

    def __init__(self, capture: render.Capture, exposure: Exposure) -> None:
        self.capture = capture
        self.exposure = exposure
        self.settings = exposure.settings

    @property
    def intrinsics(self) -> geometry.Intrinsics:
        lens = self.exposure.lens
        return lens.intrinsics if lens else self.capture.intrinsics

    def frame(self, plane: int) -> Frame:
        """A view on its slot if the settings change nothing in that plane."""
        drawn = frames.lease(self.capture, plane)
        pixels = plain = np.asarray(drawn)
        if plane == RGB:
            pixels = self._colours(pixels)
        elif plane == DEPTH:
            pixels = self._depths(pixels)
        elif lens := self.exposure.lens:
            pixels = lens.labels(pixels)
        return drawn if pixels is plain else frames.as_frame(pixels, self.capture)

    def points(self, depths: NDArray[Any]) -> NDArray[np.float32]:
        """Those of its depth image, in the optical frame."""
        lens = self.exposure.lens
        rays = lens.rays if lens else geometry.pinhole_rays(self.intrinsics, depths.shape)
        return geometry.back_project(depths, rays)

    def _colours(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if lens := self.exposure.lens:
            pixels = lens.colours(pixels)
        if deviation := self.settings.noise:
            pixels = noise.noisy_colours(pixels, deviation, (*self.exposure.noise_key, RGB))
        return pixels

    def _depths(self, metres: NDArray[np.float32]) -> NDArray[Any]:
        settings = self.settings
        if lens := self.exposure.lens:
            metres = lens.depths(metres)
        if any(settings.depth_noise):
            assert settings.near
            key = (*self.exposure.noise_key, DEPTH)
            metres = noise.noisy_depths(metres, settings.depth_noise, settings.near, key)
        return _in_millimetres(metres) if settings.depth_encoding == "16UC1" else metres


def _in_millimetres(metres: NDArray[np.float32]) -> NDArray[np.uint16]:
    """0 stands for no hit, and for one that is too far for 16 bits."""
    millimetres = np.rint(metres * np.float32(1000))
    return np.where(millimetres < 1 << 16, millimetres, np.float32(0)).astype(np.uint16)
