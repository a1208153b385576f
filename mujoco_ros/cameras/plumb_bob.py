"""The distortion model of ROS and OpenCV, in both directions."""

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.world.world import Floats

Points = NDArray[np.complex128]  # x + iy, on the plane that is one unit in front of the camera.

_TABLE_ROWS = 4096
_TABLE_REACH = 5  # Times the distance of the image's farthest corner.
_LEAST_SLOPE = 0.05
_ITERATIONS = 40
_CONVERGED = 0.002  # Pixels.


class PlumbBob:
    """`coefficients` are k1, k2, p1, p2 and k3. `reach` is the largest radius in the image.

    Many calibrations turn back before the image's corners, so that no ray lands there. `undistort`
    carries on from that radius as a pinhole would, and so fills them.
    """

    def __init__(self, coefficients: tuple[float, ...], reach: float) -> None:
        self._k1, self._k2, p1, p2, self._k3 = coefficients
        self._decentring = complex(p2, p1)
        radii = np.linspace(0, _TABLE_REACH * reach, _TABLE_ROWS)
        distorted = radii * self._radial_factor(radii**2)
        turns = np.flatnonzero(np.diff(distorted) < _LEAST_SLOPE * np.diff(radii))
        if len(turns):
            last = turns[0]
            distorted[last:] = distorted[last] + radii[last:] - radii[last]
        self._radii = radii
        self._distorted_radii = distorted

    def _radial_factor(self, squares: Floats) -> Floats:
        return 1 + squares * (self._k1 + squares * (self._k2 + squares * self._k3))

    def _tangential_shift(self, rays: Points) -> Points:
        shift: Points = rays * (
            2 * self._decentring * rays.conj() + self._decentring.conjugate() * rays
        )
        return shift

    def distort(self, rays: Points) -> Points:
        """Where these rays land."""
        return rays * self._radial_factor(np.abs(rays) ** 2) + self._tangential_shift(rays)

    def undistort(self, points: Points, focal: float) -> Points:
        """The rays that land on these points, as exactly as a `focal` length in pixels needs."""
        shift = np.zeros_like(points)
        for _ in range(_ITERATIONS):
            rays = self._undo_radial(points - shift)
            before, shift = shift, self._tangential_shift(rays)
            if np.abs(shift - before).max() * focal < _CONVERGED:
                break
        return rays

    def _undo_radial(self, points: Points) -> Points:
        radii = np.maximum(np.abs(points), 1e-12)
        rays: Points = points * (np.interp(radii, self._distorted_radii, self._radii) / radii)
        return rays
