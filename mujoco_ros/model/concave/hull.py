"""The convex hull of some points, which may lie in a plane."""

import numpy as np
from scipy.spatial import ConvexHull

from mujoco_ros.model.concave.triangles import Floats, normals_and_areas


class Hull:
    """Flat points are taken for a sheet of the given thickness, with them in its middle."""

    def __init__(self, points: Floats, thickness: float) -> None:
        self.thickness = thickness
        self.outside: Floats = np.empty((0, 3))  # Free points beside the sheets that it stands for.
        centred = points - points.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1].T
        self.longest_axis: Floats = axes[2]
        is_thin = np.ptp(centred @ axes.T, axis=0) < thickness / 2
        self.is_flat = bool(is_thin.any())
        solid = points
        for axis in axes[is_thin]:
            solid = np.vstack([solid + axis * thickness / 2, solid - axis * thickness / 2])
        hull = ConvexHull(solid, qhull_options="Q12")
        self.corners: Floats = solid[hull.vertices]
        self.points: Floats = points[np.unique(hull.vertices % len(points))]  # Not thickened.
        self.low: Floats = self.corners.min(axis=0)
        self.high: Floats = self.corners.max(axis=0)
        self.size = float(np.linalg.norm(self.high - self.low))
        self._facets: Floats = solid[hull.simplices]
        self._planes: Floats = hull.equations

    def within(self, points: Floats) -> np.ndarray:
        """The indices of those that it holds."""
        held = np.arange(len(points))
        for first in range(0, len(self._planes), 32):  # In batches, which bounds the memory.
            planes = self._planes[first : first + 32]
            held = held[(planes[:, :3] @ points[held].T + planes[:, 3:] <= 0).all(axis=0)]
        return held

    def below_facets(self, most: int, depth: float) -> Floats:
        """Points below the centres of its largest facets."""
        areas = normals_and_areas(self._facets)[1]
        largest = np.argsort(-areas, kind="stable")[:most]
        return np.asarray(self._facets[largest].mean(axis=1) - depth * self._planes[largest, :3])

    def joined(self, other: "Hull") -> "Hull":
        both = Hull(np.vstack([self.points, other.points]), self.thickness)
        both.outside = np.vstack([self.outside, other.outside])
        return both
