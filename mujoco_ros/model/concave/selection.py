"""`model.decompose`: globs for the links and meshes that collide as convex parts."""

import fnmatch
from collections.abc import Sequence
from pathlib import PurePath

import mujoco

from mujoco_ros.errors import UnknownNameError, nearest
from mujoco_ros.model.concave.geoms import decompose
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description


def _names(description: Description, geom: mujoco.MjsGeom) -> set[str]:
    """Of its body, and of its mesh: as the model has it, and as a file with and without suffix."""
    mesh = description.spec.mesh(geom.meshname)
    if mesh.file in description.surfaces:
        file = PurePath(description.surfaces[mesh.file].name)
    else:
        file = PurePath(PurePath(mesh.file).name.split("~", 1)[-1])  # As `assets.Holder` has it.
    return {geom.parent.name, mesh.name, file.name, file.stem} - {""}


def _is_meant(description: Description, geom: mujoco.MjsGeom) -> bool:
    """A mesh that collides, or that would if it were not in parts already."""
    if geom.type != mujoco.mjtGeom.mjGEOM_MESH or not geom.meshname:
        return False
    is_hull = description.spec.mesh(geom.meshname).file in description.surfaces
    return is_hull or bool(geom.contype or geom.conaffinity)


def decompose_matching(
    description: Description, patterns: Sequence[str], lenient: bool, containment: Containment
) -> None:
    description.compile()  # Which names the meshes that have only a file.
    geoms = [geom for geom in description.spec.geoms if _is_meant(description, geom)]
    names = [_names(description, geom) for geom in geoms]
    valid = set[str]().union(*names)
    matched = set()
    for pattern in patterns:
        found = {name for name in valid if name == pattern or fnmatch.fnmatchcase(name, pattern)}
        if not found:
            problem = f"model.decompose: '{pattern}' is no colliding mesh, nor a link that has one"
            if not lenient:
                raise UnknownNameError(
                    f"{problem}; the model has {nearest(pattern, sorted(valid))}"
                )
            description.skipped.append(problem)
        matched |= found
    chosen = [geom for geom, own in zip(geoms, names, strict=True) if own & matched]
    decompose("model.decompose", description, chosen, containment)
