"""Whether two geoms meet as the file has them, where MuJoCo takes a mesh for its convex hull."""

import itertools
import struct
from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model import library
from mujoco_ros.model.urdf.mesh_cache import VisualPart

Floats = NDArray[np.float64]
MeshFiles = Mapping[str, Sequence[VisualPart]]  # The triangles of each hull, by its mesh's name.

_MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
_EDGES = 2000  # The most of one mesh that count. Long ones are preferred.
_RAYS = 100_000  # The most for one robot.
_TRIANGLES = 60_000  # The most for one robot. Further meshes count as their hulls.
_CONVEX = 0.01  # A mesh is convex if its volume is that of its hull, to this share.
_SPOKES = np.array([way for way in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(way)])
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_ORIGIN, _UNTURNED = np.zeros(3), np.eye(3).ravel()


def volume(triangles: Floats) -> float:
    """It is negative if they face inward. Triangles are (n, 3 corners, 3)."""
    return float((np.cross(triangles[:, 0], triangles[:, 1]) * triangles[:, 2]).sum() / 6)


def read_triangles(content: bytes) -> Floats:
    """From MuJoCo's binary mesh format, which has the vertices first and the faces last."""
    vertex_count, _, _, face_count = struct.unpack_from("<4i", content)
    vertices = np.frombuffer(content, "<f4", 3 * vertex_count, offset=16).reshape(-1, 3)
    faces = np.frombuffer(content, "<i4", offset=len(content) - 12 * face_count).reshape(-1, 3)
    return np.array(vertices[faces], dtype=float)


class _Primitive:
    """A shape in its geom's frame. Lines from its centre to its surface stand in for edges."""

    def __init__(self, model: mujoco.MjModel, geom: int) -> None:
        self._size = model.geom_size[geom]
        self._kind = model.geom_type[geom]
        ways = _SPOKES * model.geom_aabb[geom, 3:]
        self.edges = np.array([(_ORIGIN, way * self.cast(_ORIGIN, way)) for way in ways])

    def cast(self, start: Floats, way: Floats) -> float:
        """The multiple of `way` at which a ray hits, or -1."""
        return float(mujoco.mju_rayGeom(_ORIGIN, _UNTURNED, self._size, start, way, self._kind))


class _Mesh:
    """Triangles in their geom's frame, in a model of their own, at which MuJoCo casts rays."""

    def __init__(self, triangles: Floats) -> None:
        spec = mujoco.MjSpec()
        spec.add_mesh(
            name="surface",
            uservert=triangles.ravel().tolist(),
            userface=list(range(3 * len(triangles))),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname="surface", contype=0, conaffinity=0
        )
        self._model = library.quietly(spec.compile)
        self._data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, self._data)
        edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2, 3)
        edges = edges[(edges[:, 1] - edges[:, 0]) @ (1, np.e, np.pi) > 0]  # Each is there twice.
        lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)
        chances = lengths / np.random.default_rng(0).exponential(size=len(edges))
        self.edges = edges[np.argsort(-chances)[:_EDGES]]

    def cast(self, start: Floats, way: Floats) -> float:
        """The multiple of `way` at which a ray hits, or -1."""
        return float(mujoco.mj_rayMesh(self._model, self._data, 0, start, way))


class Surfaces:
    """The true shapes of a robot's geoms, in the pose that `data` has at the time."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, files: MeshFiles) -> None:
        self._model = model
        self._data = data
        self._files = files
        self._concave: dict[int, Floats | None] = {}  # By mesh.
        self._shapes: dict[int, _Primitive | _Mesh] = {}  # By geom.
        self._rays_left = _RAYS
        self._triangles_left = _TRIANGLES

    def concave_triangles(self, geom: int) -> Floats | None:
        """In the geom's frame. None if it collides as the shape that it has."""
        if self._model.geom_type[geom] != _MESH:
            return None
        if (mesh := int(self._model.geom_dataid[geom])) not in self._concave:
            self._concave[mesh] = self._read(mesh)
        return self._concave[mesh]

    def meet(self, one: int, other: int) -> bool:
        """Of two geoms whose hulls overlap. Once the rays are used up, that has the last word."""
        if self.concave_triangles(one) is None and self.concave_triangles(other) is None:
            return True
        return self._rays_left <= 0 or self._enters(one, other) or self._enters(other, one)

    def _hull(self, mesh: int) -> Floats:
        model = self._model
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        return np.array(model.mesh_vert[model.mesh_vertadr[mesh] + faces], dtype=float)

    def _read(self, mesh: int) -> Floats | None:
        model = self._model
        if not (parts := self._files.get(model.mesh(mesh).name)):
            return None
        triangles = np.concatenate([read_triangles(part.mesh.content) for part in parts])
        if not 4 <= len(triangles) <= self._triangles_left:
            return None
        self._triangles_left -= len(triangles)
        turn = np.empty(9)
        mujoco.mju_quat2Mat(turn, model.mesh_quat[mesh])
        triangles = (triangles * model.mesh_scale[mesh] - model.mesh_pos[mesh]) @ turn.reshape(3, 3)
        own, whole = abs(volume(triangles)), abs(volume(self._hull(mesh)))
        return triangles if abs(own - whole) > _CONVEX * whole else None

    def _shape(self, geom: int) -> _Primitive | _Mesh:
        if geom not in self._shapes:
            if (triangles := self.concave_triangles(geom)) is not None:
                self._shapes[geom] = _Mesh(triangles)
            elif self._model.geom_type[geom] == _MESH:
                self._shapes[geom] = _Mesh(self._hull(self._model.geom_dataid[geom]))
            else:
                self._shapes[geom] = _Primitive(self._model, geom)
        return self._shapes[geom]

    def _enters(self, own: int, other: int) -> bool:
        """Whether an edge of one geom pierces the other, or lies within it."""
        data, target = self._data, self._shape(other)
        to_target = data.geom_xmat[other].reshape(3, 3)
        turn = data.geom_xmat[own].reshape(3, 3).T @ to_target
        shift = (data.geom_xpos[own] - data.geom_xpos[other]) @ to_target
        ends = self._shape(own).edges.reshape(-1, 3) @ turn + shift
        starts, stops = ends[::2], ends[1::2]
        centre, half = self._model.geom_aabb[other].reshape(2, 3)
        is_near = (np.abs(starts + stops - 2 * centre) <= 2 * half + np.abs(stops - starts)).all(1)
        for start, way in zip(starts[is_near], (stops - starts)[is_near], strict=True):
            self._rays_left -= 1
            if 0 <= target.cast(start, way) <= 1:
                return True
        # Without a crossing, it is all inside or all outside.
        return bool(is_near.all()) and all(target.cast(starts[0], way) >= 0 for way in _AXES)
