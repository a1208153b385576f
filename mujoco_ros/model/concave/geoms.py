"""Makes mesh geoms collide as convex parts.

The geom stays for its looks and its mass, without contacts. The parts are massless, in a group that
cameras and lasers do not see.
"""

from collections.abc import Iterable

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.model.concave.meshes import Meshes, is_convex
from mujoco_ros.model.concave.store import Decomposition, key_of, tolerance_for
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf import mesh_store
from mujoco_ros.model.urdf.geometry import COLLISION_GROUP
from mujoco_ros.model.urdf.surfaces import Floats

_MESH = mujoco.mjtGeom.mjGEOM_MESH
_SHELL = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
_INHERITED = (
    *("pos", "quat", "rgba", "contype", "conaffinity", "condim", "priority"),
    *("friction", "solref", "solimp", "margin", "gap"),
)
_ORIENTATION = ("type", "axisangle", "xyaxes", "zaxis", "euler")
_DEFAULT_SOLREF = (0.02, 1.0)
_STIFF_SOLREF = (0.002, 1.0)  # Averaged with the default, it gives half as far.
_CONTAINER = 3.0  # In m. A larger mesh may be a floor, on which casters must stay soft.
_CONVEX = 0.01  # In tolerances. A mesh with no deeper dent is not looked into.


def collides_as_hull(geom: mujoco.MjsGeom) -> bool:
    return geom.type == _MESH and bool(geom.meshname and (geom.contype or geom.conaffinity))


def _decompositions(
    subject: object, meshes: dict[str, Floats], containment: Containment
) -> dict[str, Decomposition]:
    """By each mesh's name. One child process makes all that the cache lacks."""
    keys = {name: key_of(triangles) for name, triangles in meshes.items()}
    entries = {key: entry for key in set(keys.values()) if (entry := mesh_store.look_up(key))}
    missing = {
        key: (name, meshes[name].tobytes()) for name, key in keys.items() if key not in entries
    }
    if missing:
        job = Job("decomposition", (missing,), "finding convex parts", limits.LOAD_MEMORY_BYTES)
        entries |= containment.run(subject, job)
    return {name: Decomposition.of(key, entries[key]) for name, key in keys.items()}


def _add_part(whole: mujoco.MjsGeom, number: int, mesh: str) -> None:
    part = whole.parent.add_geom(type=_MESH, meshname=mesh, group=COLLISION_GROUP, mass=0)
    part.name = f"{whole.name}_convex_{number}" if whole.name else ""
    for field in _INHERITED:
        setattr(part, field, getattr(whole, field))
    for field in _ORIENTATION:
        setattr(part.alt, field, getattr(whole.alt, field))
    if whole.frame is not None:
        part.set_frame(whole.frame)


def _stiffen(geom: mujoco.MjsGeom) -> None:
    """MuJoCo's default contacts give by centimetres, so a falling thing would pass a thin wall."""
    if tuple(geom.solref) == _DEFAULT_SOLREF:
        geom.solref = _STIFF_SOLREF


def _show_surface(spec: mujoco.MjSpec, geoms: list[mujoco.MjsGeom], triangles: Floats) -> None:
    """For massless geoms whose mesh is only a hull."""
    if seen := [geom for geom in geoms if geom.group < COLLISION_GROUP]:
        mesh = spec.add_mesh(name=f"{seen[0].meshname}_surface", inertia=_SHELL)
        mesh.uservert = triangles.ravel().tolist()
        mesh.userface = list(range(3 * len(triangles)))
        for geom in seen:
            geom.meshname = mesh.name


def _replace(spec: mujoco.MjSpec, geoms: list[mujoco.MjsGeom], parts: list[Floats]) -> None:
    """They all have the same mesh."""
    for number, corners in enumerate(parts):
        mesh = spec.add_mesh(name=f"{geoms[0].meshname}_convex_{number}", inertia=_SHELL)
        mesh.uservert = corners.ravel().tolist()
        mesh.scale = (1, 1, 1)  # Whatever the model's default is.
        for geom in geoms:
            _add_part(geom, number, mesh.name)
    for geom in geoms:
        geom.contype = geom.conaffinity = 0
    spec.compiler.discardvisual = False


def decompose(
    subject: object,
    description: Description,
    geoms: Iterable[mujoco.MjsGeom],
    containment: Containment,
) -> None:
    """Passes over geoms that are no meshes, do not collide or are convex. Errors name `subject`.

    Call it once their contacts are set, as the parts copy those.
    """
    spec, meshes = description.spec, Meshes(description)
    users: dict[str, list[mujoco.MjsGeom]] = {}
    for geom in filter(collides_as_hull, geoms):
        users.setdefault(geom.meshname, []).append(geom)
    concave = {}
    for name in users:
        containment.check()
        triangles = meshes.triangles(spec.mesh(name))
        if not is_convex(triangles, _CONVEX * tolerance_for(triangles)):
            concave[name] = triangles
    for name, (parts, tolerance) in _decompositions(subject, concave, containment).items():
        containment.check()
        if tolerance > tolerance_for(concave[name]):
            description.warnings.append(
                f"mesh '{name}' is too intricate for {limits.CONVEX_PARTS} convex parts, so it"
                f" collides to within {100 * tolerance:.2g} cm only; split or simplify it"
            )
        if np.linalg.norm(np.ptp(concave[name], axis=(0, 1))) < _CONTAINER:
            for geom in users[name]:
                _stiffen(geom)
        _replace(spec, users[name], parts)
        if meshes.is_hull(spec.mesh(name)):
            _show_surface(spec, users[name], concave[name])
