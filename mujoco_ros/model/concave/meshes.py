"""The true triangles of a spec's meshes, in the frame of a geom that uses one."""

import functools

import mujoco
import numpy as np

from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.surfaces import Floats, read_triangles

_CONVEX_TRIANGLES = 2000  # The most for which `is_convex` tries.


class Meshes:
    """Compiles the description only for a mesh that MuJoCo itself reads."""

    def __init__(self, description: Description) -> None:
        self._description = description

    @functools.cached_property
    def _model(self) -> mujoco.MjModel:
        return self._description.compile()

    def is_hull(self, mesh: mujoco.MjsMesh) -> bool:
        """Whether the spec has only the corners of this mesh."""
        return mesh.file in self._description.surfaces

    def triangles(self, mesh: mujoco.MjsMesh) -> Floats:
        """As (n, 3 corners, 3), in m."""
        if self.is_hull(mesh):
            files = self._description.surfaces[mesh.file].files
            triangles: Floats = np.concatenate(list(map(read_triangles, files))) * mesh.scale
            return triangles[:, ::-1] if np.prod(mesh.scale) < 0 else triangles
        model = self._model
        index = model.mesh(mesh.name).id
        faces = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
        turn = np.empty(9)
        mujoco.mju_quat2Mat(turn, model.mesh_quat[index])
        centred = model.mesh_vert[model.mesh_vertadr[index] + faces].astype(float)
        return np.asarray(centred @ turn.reshape(3, 3).T + model.mesh_pos[index])


def is_convex(triangles: Floats, slack: float) -> bool:
    """True only if it is closed, and no corner lies more than `slack` before a face."""
    if len(triangles) > _CONVEX_TRIANGLES:
        return False
    corners, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    faces = faces.reshape(-1, 3)
    following = np.roll(faces, -1, axis=1)
    forth, back = faces * len(corners) + following, following * len(corners) + faces
    if not np.array_equal(np.sort(forth, axis=None), np.sort(back, axis=None)):
        return False
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    heights = (normals @ corners.T).max(axis=1) - (normals * triangles[:, 0]).sum(axis=1)
    return bool((heights <= slack * np.linalg.norm(normals, axis=1)).all())
