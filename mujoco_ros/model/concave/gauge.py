"""Tells whether a hull keeps to a surface.

Probes hover a tolerance above both sides of the surface, and beyond its open edges. A hull fits if
it holds no probe that lies in free space, and if its own largest facets span none.
"""

import numpy as np

from mujoco_ros.model.concave.free_space import FreeSpace
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.triangles import (
    Floats,
    Ints,
    enclosed_volume,
    normals_and_areas,
    open_edges,
    overlapping,
    row_numbers,
)

GRAIN = 1e-3  # In tolerances. Nearer points are the same.
THICKNESS = 0.04  # Of a sheet, in tolerances.
_FLATNESS = 0.06  # In tolerances: how high the probes hover over a floor.
_FLOOR_AREA = 5000  # In square tolerances. A plane with as much may be a floor.
_SPACING = 20  # In tolerances: of the probes on large triangles.
_CORNER_AREA = 50  # In square tolerances. Larger triangles have probes near their corners.
_MOST_SCATTERED = 20_000
_FACETS = 8
_EDGES = 64  # The most of a flat piece that get probes.
_CLEARANCE = 0.8  # The share of its height that a probe must have free around it.


def areas_of_planes(triangles: Floats, tolerance: float) -> Floats:
    """For each triangle, the area of all those in its plane."""
    normals, areas = normals_and_areas(triangles)
    normals = normals * np.sign(normals @ (1, np.e, np.pi))[:, None]
    offsets = (normals * triangles[:, 0]).sum(axis=1) / (THICKNESS * tolerance)
    planes = row_numbers(np.round(np.column_stack([normals * 500, offsets])))
    return np.bincount(planes, areas)[planes].astype(float)


def _spots(triangles: Floats, tolerance: float) -> tuple[Floats, Ints]:
    """Points on the surface, and their triangles."""
    areas = normals_and_areas(triangles)[1] / tolerance**2
    random = np.random.default_rng(0)
    count = min(int(areas.sum() / _SPACING**2), _MOST_SCATTERED)
    scattered = random.choice(len(triangles), count, p=areas / areas.sum())
    centred = np.flatnonzero(areas > random.random(len(areas)))  # Only some of the tiny ones.
    large = np.flatnonzero(areas > _CORNER_AREA)
    owners = np.concatenate([scattered, centred, large.repeat(3)])
    weights = [
        random.dirichlet((1, 1, 1), count),
        np.full((len(centred), 3), 1 / 3),
        np.tile(0.05 + 0.85 * np.eye(3), (len(large), 1)),
    ]
    return np.einsum("nc,ncx->nx", np.vstack(weights), triangles[owners]), owners


class Gauge:
    """The probes of one connected surface. Each stands on a foot, along a direction."""

    def __init__(self, triangles: Floats, tolerance: float) -> None:
        self.tolerance = tolerance
        self.is_solid = enclosed_volume(triangles, GRAIN * tolerance) > 0
        self._space = FreeSpace(triangles, tolerance, self.is_solid)
        normals = normals_and_areas(triangles)[0]
        plane_areas = areas_of_planes(triangles, tolerance) / tolerance**2
        spots, owners = _spots(triangles, tolerance)
        heights = np.where(plane_areas[owners] > _FLOOR_AREA, _FLATNESS, 1.0)
        middles, outward, lengths = open_edges(triangles, GRAIN * tolerance)
        self.feet = np.vstack([spots, spots, middles])
        self.directions = np.vstack([normals[owners], -normals[owners], outward])
        # How well the plane at its foot does for a cut: an area in square tolerances.
        self.merits = np.concatenate([*[plane_areas[owners]] * 2, (lengths / tolerance) ** 2 / 10])
        self._heights = tolerance * np.concatenate([heights, heights, np.ones(len(middles))])
        self._points = self.feet + self._heights[:, None] * self.directions
        self._is_free: dict[int, bool] = {}
        self._may_be_free = np.ones(len(self._points), bool)
        self._columns = self._points.T.copy()

    def hull(self, triangles: Floats) -> Hull:
        """A flat piece gets probes of its own around its edges: it may be one face of a doorway."""
        hull = Hull(triangles.reshape(-1, 3), THICKNESS * self.tolerance)
        if hull.is_flat:
            middles, outward, lengths = open_edges(triangles, GRAIN * self.tolerance)
            beside = (middles + 1.1 * self.tolerance * outward)[
                np.argsort(-lengths, kind="stable")[:_EDGES]
            ]
            hull.outside = beside[[self.is_free(point) for point in beside]]
        return hull

    def buried_probe(self, hull: Hull) -> int | None:
        """Of the probes in free space that the hull holds, the one with the most merit."""
        near = overlapping(self._columns, self._columns, hull.low, hull.high)
        near = near[self._may_be_free[near]]
        held = near[hull.within(self._points[near])]
        for probe in held[np.argsort(-self.merits[held], kind="stable")].tolist():
            if probe not in self._is_free:
                clearance = _CLEARANCE * self._heights[probe]
                self._is_free[probe] = self._space.holds(self._points[probe], clearance)
                self._may_be_free[probe] = self._is_free[probe]
            if self._is_free[probe]:
                return int(probe)
        return None

    def is_free(self, point: Floats) -> bool:
        return self._space.holds(point, self.tolerance)

    def spans_free_space(self, hull: Hull) -> bool:
        if len(hull.within(hull.outside)):
            return True
        return any(map(self.is_free, hull.below_facets(_FACETS, self.tolerance / 2)))

    def fits(self, hull: Hull) -> bool:
        return self.buried_probe(hull) is None and not self.spans_free_space(hull)
