"""The convex parts of meshes in the mesh cache, keyed by the triangles that they were made from."""

import hashlib
import json
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model.urdf import mesh_store

_RECIPE = b"convex parts 2"  # Change it when the parts change.
_COARSEST = 0.015  # In m.
_SHARE = 0.005  # Of the diagonal of a smaller mesh.


class Decomposition(NamedTuple):
    """The corners of each part, and about how far a part may stand out from the surface, in m."""

    parts: list[NDArray[np.float64]]
    tolerance: float

    def entry(self, key: str) -> mesh_store.Entry:
        content = json.dumps([[part.tolist() for part in self.parts], self.tolerance]).encode()
        return mesh_store.with_index(key, {f"{key}.parts": content}, [])

    @classmethod
    def of(cls, key: str, entry: mesh_store.Entry) -> "Decomposition":
        parts, tolerance = json.loads(entry[f"{key}.parts"])
        return cls([np.array(part) for part in parts], tolerance)


def tolerance_for(triangles: NDArray[np.float64]) -> float:
    """The one that is tried first."""
    return min(_COARSEST, _SHARE * float(np.linalg.norm(np.ptp(triangles, axis=(0, 1)))))


def key_of(triangles: NDArray[np.float64]) -> str:
    return hashlib.sha256(_RECIPE + triangles.tobytes()).hexdigest()[:32]
