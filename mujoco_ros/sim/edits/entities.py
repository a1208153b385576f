"""Entities: the top-level bodies, each with its subtree."""

import enum
import itertools
from dataclasses import dataclass

import mujoco
import numpy as np

from mujoco_ros.errors import UnknownNameError, nearest
from mujoco_ros.sim.edits import bodies
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import Floats, World

_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class Category(enum.IntEnum):
    """What kind of thing an entity is, with the numbers of simulation_interfaces."""

    ROBOT = 1  # It has joints other than a free one.
    DYNAMIC_OBJECT = 4
    STATIC_OBJECT = 5


@dataclass(frozen=True)
class EntityState:
    """The state of an entity's top body."""

    body: bodies.BodyState
    acceleration: Floats  # Linear, then angular; in the world's frame.


def entities(world: World) -> dict[str, int]:
    tops = (world.model.body_parentid == 0).nonzero()[0][1:]
    return {world.names.label("body", body): int(body) for body in tops}


def find(world: World, name: str) -> int:
    known = entities(world)
    if name not in known:
        raise UnknownNameError(
            f"no such entity '{name[:200]}'; the world has {nearest(name, known)}"
        )
    return known[name]


def category(model: mujoco.MjModel, body: int) -> Category:
    types = model.jnt_type[model.body_rootid[model.jnt_bodyid] == body]
    if (types != int(mujoco.mjtJoint.mjJNT_FREE)).any():
        return Category.ROBOT
    return (
        Category.DYNAMIC_OBJECT
        if len(types) or model.body_mocapid[body] >= 0
        else Category.STATIC_OBJECT
    )


def bounds(sim: Simulation, body: int, local: bool) -> tuple[Floats, Floats]:
    """The lowest and the highest corner of a box round its geoms, in its frame or the world's."""
    sim.require(Stage.MOTION)
    model, data = sim.world.model, sim.world.data
    geoms = model.body_rootid[model.geom_bodyid] == body
    boxes = model.geom_aabb[geoms, None]
    corners = (boxes[..., :3] + _CORNERS * boxes[..., 3:]) @ data.geom_xmat[geoms].reshape(
        -1, 3, 3
    ).transpose(0, 2, 1)
    points = (
        (corners + data.geom_xpos[geoms, None]).reshape(-1, 3) if geoms.any() else data.xpos[[body]]
    )
    if local:
        points = (points - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
    return points.min(axis=0), points.max(axis=0)


def state(sim: Simulation, body: int) -> EntityState:
    model, data, acceleration = sim.world.model, sim.world.data, np.zeros(6)
    if model.body_weldid[body] and sim.diverged is None and sim.refresh(Stage.FORCES):
        mujoco.mj_rnePostConstraint(model, data)
        mujoco.mj_objectAcceleration(model, data, mujoco.mjtObj.mjOBJ_XBODY, body, acceleration, 0)
        acceleration[3:] -= data.cacc[0, 3:]  # MuJoCo accelerates the world upward for gravity.
    return EntityState(bodies.read(sim, body), np.roll(acceleration, 3))
