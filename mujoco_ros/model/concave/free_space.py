"""The space around a surface that convex parts must leave free.

Scenery is often open, and its faces point either way. So what is inside is found with rays.
"""

import itertools

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model import library
from mujoco_ros.model.concave.triangles import Floats, normals_and_areas, overlapping

_STAR = np.array([way for way in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(way)])
_STAR = _STAR[np.abs(_STAR).sum(axis=1) != 2]  # Along the axes and through the corners of a cube.
_SKEW = np.array([[1, 0.013, -0.007], [-0.013, 1, 0.011], [0.007, -0.011, 1]])  # To miss edges.
_WAYS = _STAR @ _SKEW / np.linalg.norm(_STAR @ _SKEW, axis=1, keepdims=True)
_PARALLEL = 0.8  # The cosine between two faces of a wall.
WALL = 25  # In tolerances. A hollow that is no wider counts as the inside of a wall.


class FreeSpace:
    """Holds the triangles in a model of their own, at which MuJoCo casts rays."""

    def __init__(self, triangles: Floats, tolerance: float, is_solid: bool) -> None:
        self._is_solid = is_solid
        self._triangles = triangles
        self._low = triangles.min(axis=1).T.copy()
        self._high = triangles.max(axis=1).T.copy()
        self._normals_of_faces = normals_and_areas(triangles)[0]
        self._edges = triangles[:, [1, 2, 0]] - triangles
        self._inward = np.cross(self._normals_of_faces[:, None], self._edges)
        self._tolerance = tolerance
        spec = mujoco.MjSpec()
        spec.memory = 1 << 16
        padded = np.concatenate([triangles, triangles[:1]])  # MuJoCo needs four vertices.
        spec.add_mesh(
            name="surface",
            uservert=padded.ravel().tolist(),
            userface=list(range(3 * len(padded))),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname="surface", contype=0, conaffinity=0
        )
        self._model = library.quietly(spec.compile)
        self._data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, self._data)
        self._geoms = np.zeros(len(_WAYS), np.int32)
        self._distances = np.zeros(len(_WAYS))
        self._normals = np.zeros(_WAYS.size)

    def holds(self, point: Floats, clearance: float) -> bool:
        """Whether it lies neither in a solid, nor within `clearance` of the surface."""
        distances = self._distances
        mujoco.mj_multiRay(
            *(self._model, self._data, point, _WAYS.ravel(), None, True, -1),
            *(self._geoms, distances, self._normals, len(_WAYS), mujoco.mjMAXVAL),
        )
        is_hit = distances >= 0
        if (distances[is_hit] < clearance).any() or self._is_in_solid(is_hit):
            return False
        return not self._is_near(point, clearance)

    def _is_in_solid(self, is_hit: NDArray[np.bool_]) -> bool:
        """By the last rays. An open surface has only walls: back faces close to one another."""
        normals = self._normals.reshape(-1, 3)
        is_back = is_hit & ((normals * _WAYS).sum(axis=1) > 0)
        backs = np.count_nonzero(is_back)
        if backs < len(_WAYS) / 2:
            return False
        if self._is_solid and backs == len(_WAYS):
            return True
        is_between = is_back & is_back[::-1] & ((normals * normals[::-1]).sum(axis=1) < -_PARALLEL)
        spans = self._distances + self._distances[::-1]  # The ways are in opposite pairs.
        return bool((spans[is_between] < WALL * self._tolerance).any())

    def _is_near(self, point: Floats, reach: float) -> bool:
        """Whether the surface comes within `reach`. Unlike rays, this misses no edge."""
        near = overlapping(self._low, self._high, point - reach, point + reach)
        if not len(near):
            return False
        corners, edges = self._triangles[near] - point, self._edges[near]
        is_over = ((corners * self._inward[near]).sum(axis=2) <= 0).all(axis=1)
        heights = (corners[:, 0] * self._normals_of_faces[near]).sum(axis=1)
        if (is_over & (np.abs(heights) < reach)).any():
            return True
        shares = (-(corners * edges).sum(axis=2) / (edges**2).sum(axis=2)).clip(0, 1)
        nearest = corners + shares[:, :, None] * edges
        return bool(((nearest**2).sum(axis=2) < reach**2).any())
