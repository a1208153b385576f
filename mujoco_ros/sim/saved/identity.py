"""Tells one model from another, wherever its file lies and however it has been edited since."""

import hashlib
from collections.abc import Iterable

import numpy as np

from mujoco_ros.world.world import World

# Saved states hold digests of these, so the lists and the recipe must stay as they are.
_NAMED = ("body", "joint", "geom", "actuator", "sensor", "equality")
_AUTHORED = (
    *("body_parentid", "body_pos", "body_mass", "jnt_type", "jnt_bodyid", "jnt_axis", "qpos0"),
    *("geom_bodyid", "geom_type", "geom_friction", "dof_damping", "dof_armature"),
)


def _digest(world: World, fields: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for kind in _NAMED:
        digest.update(("\0".join(world.names.ids(kind)) + "\1").encode())
    for field in fields:
        if field in world.pristine:  # Rounded, and without -0, so that compilers may differ.
            digest.update((np.round(world.pristine[field].astype(float), 6) + 0.0).tobytes())
    return digest.hexdigest()


def structure(world: World) -> str:
    """Covers what every MuJoCo release compiles alike."""
    return _digest(world, _AUTHORED)


def details(world: World) -> str:
    """Covers all but bulk asset data. It is comparable within one MuJoCo release only."""
    placed = [name for name in world.pristine if name.endswith("pathadr") or name == "plugin"]
    return _digest(world, sorted(world.pristine.keys() - placed))
