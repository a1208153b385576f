"""Finds the convex parts of one mesh. Its imports are the `concave` extra."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mujoco_ros import limits
from mujoco_ros.model.concave import curved, cutting
from mujoco_ros.model.concave.free_space import WALL
from mujoco_ros.model.concave.gauge import GRAIN, THICKNESS, Gauge
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.store import Decomposition, tolerance_for
from mujoco_ros.model.concave.triangles import (
    Floats,
    components,
    enclosed_volume,
    normals_and_areas,
    tidied,
)

_PIECES = 2  # For each part: there may be this many before they are joined.
_COARSER = 3  # By this factor, the tolerance grows with each attempt.
_ROUNDED = 3  # The most solids of one mesh that CoACD gets, as each takes seconds.


def _surfaces(triangles: Floats, tolerance: float) -> list[Floats]:
    """The connected ones. The inside of a sealed room stays with its outside, and a thin solid
    that faces inward is turned."""
    grain = GRAIN * tolerance
    surfaces = [triangles[group] for group in components(triangles, grain)]
    volumes = np.array([enclosed_volume(surface, grain) for surface in surfaces])
    lows = np.array([surface.min(axis=(0, 1)) for surface in surfaces])
    highs = np.array([surface.max(axis=(0, 1)) for surface in surfaces])
    for inner in np.flatnonzero(volumes < 0):
        surface = surfaces[inner]
        depth = -2 * volumes[inner] / normals_and_areas(surface)[1].sum()
        around = (
            (volumes > 0) & (lows < lows[inner]).all(axis=1) & (highs > highs[inner]).all(axis=1)
        )
        if around.any():
            outer = np.where(around, volumes, np.inf).argmin()
            surfaces[outer], surfaces[inner] = np.vstack([surfaces[outer], surface]), surface[:0]
        elif depth < WALL * tolerance:
            surfaces[inner] = surface[:, ::-1]
    return [surface for surface in surfaces if len(surface)]


class _Attempt:
    """The search for parts at one tolerance."""

    def __init__(self, tolerance: float, report: Callable[[float], None]) -> None:
        self._tolerance = tolerance
        self._report = report
        self._rounded_left = _ROUNDED
        self._area_done = 0.0
        self._area = 0.0

    def hulls(self, triangles: Floats) -> list[Hull] | None:
        """None if it takes too many."""
        triangles = tidied(triangles, GRAIN * self._tolerance)
        self._area = normals_and_areas(triangles)[1].sum()
        surfaces = _surfaces(triangles, self._tolerance)
        if len(surfaces) > limits.CONVEX_PARTS / 2:
            surfaces = [np.vstack(surfaces)]  # So that a part may hold several of them.
        hulls: list[Hull] = []
        for surface in surfaces:
            found = self._of_surface(surface, limits.CONVEX_PARTS - len(hulls))
            if found is None or len(hulls) + len(found) > limits.CONVEX_PARTS:
                return None
            hulls += found
            self._area_done += normals_and_areas(surface)[1].sum()
        return hulls

    def _of_surface(self, triangles: Floats, most: int) -> list[Hull] | None:
        tolerance, area = self._tolerance, normals_and_areas(triangles)[1].sum()
        whole = Hull(triangles.reshape(-1, 3), THICKNESS * tolerance)
        if len(triangles) == 1 or whole.size < 2 * tolerance:
            return [whole]
        gauge = Gauge(triangles, tolerance)
        hulls = None
        is_rounded = self._rounded_left and curved.is_rounded_solid(triangles, tolerance)
        if is_rounded and not gauge.fits(whole):
            self._rounded_left -= 1
            hulls = curved.coacd_hulls(triangles, tolerance)
        hulls = hulls or cutting.cut(triangles, gauge, _PIECES * most, partial(self._tell, area, 0))
        return hulls and cutting.join(hulls, gauge, partial(self._tell, area, 1))

    def _tell(self, area: float, stage: int, share: float) -> None:
        """Cutting and joining count as half of a surface's work each."""
        self._report((self._area_done + area * (stage + share) / 2) / self._area)


def decompose(triangles: Floats, report: Callable[[float], None]) -> Decomposition:
    """`report` is told the share that is done. With too many parts, it starts again coarser."""
    tolerance = tolerance_for(triangles)
    centre = (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2
    while (hulls := _Attempt(tolerance, report).hulls(triangles - centre)) is None:
        tolerance *= _COARSER
    return Decomposition([np.asarray(hull.corners + centre) for hull in hulls], tolerance)
