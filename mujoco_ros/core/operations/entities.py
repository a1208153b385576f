"""Questions about entities and named poses, and moving an entity."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.core.operations.spawning import checked_pose
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import RequestError
from mujoco_ros.sim.edits import bodies, entities
from mujoco_ros.sim.edits.poses import Pose, finite
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import Floats


class UnsupportedError(RequestError):
    """It is a feature of the standard that this simulator lacks."""


@dataclass(frozen=True)
class Filter:
    """Which entities to list. One passes if its box comes within `radius` of the box `corners`."""

    pattern: str = ""  # POSIX extended; it may match any part of the name.
    categories: Sequence[int] = ()
    corners: Sequence[Sequence[float]] = ()
    radius: float = 0.0


def _compile(pattern: str) -> Any:
    """With RE2, because Python's own engine can take for ever over a plain-looking pattern."""
    import re2

    limits.check_size("length of the filter", len(pattern), limits.FILTER_LENGTH)
    options = re2.Options()
    options.log_errors, options.max_mem = False, 1 << 18  # It keeps the last 128 that it compiled.
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = os.fsdecode(error.args[0]).encode("ascii", "replace").decode()
        raise RequestError(f"the filter is not a regular expression: {reason}") from None


def _matching(sim: Simulation, wanted: Filter) -> dict[str, int]:
    pattern = _compile(wanted.pattern)
    corners = np.array([finite("a corner of the bounds", corner, 3) for corner in wanted.corners])
    if not wanted.radius >= 0:
        raise RequestError("the radius of the bounds must not be negative")

    def passes(name: str, body: int) -> bool:
        if wanted.categories and entities.category(sim.world.model, body) not in wanted.categories:
            return False
        if len(corners):
            low, high = entities.bounds(sim, body, local=False)
            gap = np.maximum(0, np.maximum(low - corners.max(axis=0), corners.min(axis=0) - high))
            if np.linalg.norm(gap) > wanted.radius:
                return False
        return bool(pattern.search(name))

    return {name: body for name, body in entities.entities(sim.world).items() if passes(name, body)}


@operation(Access.GROUND_TRUTH)
def get_entities(server: Server, wanted: Filter) -> list[str]:
    return list(_matching(server.loader.current().sim, wanted))


@operation(Access.GROUND_TRUTH)
def get_entities_states(server: Server, wanted: Filter) -> dict[str, entities.EntityState]:
    sim = server.loader.current().sim
    return {name: entities.state(sim, body) for name, body in _matching(sim, wanted).items()}


@operation(Access.GROUND_TRUTH)
def get_entity_state(server: Server, name: str) -> entities.EntityState:
    sim = server.loader.current().sim
    return entities.state(sim, entities.find(sim.world, name))


@operation(Access.GROUND_TRUTH)
def get_entity_category(server: Server, name: str) -> entities.Category:
    world = server.loader.current().sim.world
    return entities.category(world.model, entities.find(world, name))


@operation(Access.CHANGE)
def set_entity_info(server: Server) -> None:
    raise UnsupportedError("an entity's category follows from its joints, and it has no tags")


@operation(Access.GROUND_TRUTH)
def get_entity_bounds(server: Server, name: str) -> tuple[Floats, Floats]:
    sim = server.loader.current().sim
    return entities.bounds(sim, entities.find(sim.world, name), local=True)


@operation(Access.CHANGE)
def set_entity_state(
    server: Server, name: str, pose: Pose | None, twist: Sequence[float] | None, accelerates: bool
) -> None:
    """A zero twist is accepted for any entity. An acceleration is not state, and is ignored."""
    scene = server.loader.editable()
    body = entities.find(scene.sim.world, name)
    category = entities.category(scene.sim.world.model, body)
    if accelerates and category is entities.Category.STATIC_OBJECT:
        raise RequestError(f"entity '{name}' is static, so it cannot have an acceleration")
    if pose is not None:
        checked_pose(scene.sim, f"entity '{name}'", pose)
    if twist is not None and not any(twist) and not bodies.is_free(scene.sim.world.model, body):
        twist = None
    with scene.editor.changing() as change:
        bodies.write(scene.sim, body, bodies.BodyChange(pose, twist))
        change.stamp_anyway()


@operation(Access.GROUND_TRUTH)
def get_named_poses(server: Server) -> dict[str, Pose]:
    """The named sites, in the world's frame."""
    sim, poses = server.loader.current().sim, {}
    sim.require(Stage.MOTION)
    for name, site in sim.world.names.ids("site").items():
        mujoco.mju_mat2Quat(quaternion := np.empty(4), sim.world.data.site_xmat[site])
        poses[name] = Pose(sim.world.data.site_xpos[site].tolist(), quaternion.tolist())
    return poses


@operation(Access.GROUND_TRUTH)
def get_named_pose_bounds(server: Server, name: str) -> tuple[Floats, Floats]:
    """The box round the site's shape, in the site's frame."""
    world = server.loader.current().sim.world
    site, kinds = world.names.find("site", name), mujoco.mjtGeom
    x, y, z = world.model.site_size[site]
    halves = {
        kinds.mjGEOM_SPHERE: (x, x, x),
        kinds.mjGEOM_CYLINDER: (x, x, y),
        kinds.mjGEOM_CAPSULE: (x, x, x + y),
    }
    half = np.array(halves.get(kinds(world.model.site_type[site]), (x, y, z)))
    return -half, half
