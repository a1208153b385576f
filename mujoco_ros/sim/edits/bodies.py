"""The pose, twist and mass of a body."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from mujoco_ros.errors import RequestError
from mujoco_ros.model.names import JOINT_POSITIONS, JOINT_VELOCITIES
from mujoco_ros.sim.edits.poses import Pose, compose, finite, in_world, inverse
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.bounds import rotation
from mujoco_ros.world.initial_state import set_positions
from mujoco_ros.world.world import Floats, World


@dataclass(frozen=True)
class BodyState:
    """A body's pose, twist and mass in the world's frame. The velocities are its origin's."""

    name: str
    time_ns: int
    pose: Pose
    linear_velocity: tuple[float, ...]
    angular_velocity: tuple[float, ...]
    mass: float


@dataclass(frozen=True)
class BodyChange:
    """What to set of a body; None keeps it."""

    pose: Pose | None = None
    twist: Sequence[float] | None = None  # Linear, then angular.
    mass: float | None = None
    reset_qpos: bool = False

    @property
    def is_empty(self) -> bool:
        return (
            all(part is None for part in (self.pose, self.twist, self.mass)) and not self.reset_qpos
        )


def read(sim: Simulation, body: int) -> BodyState:
    model, data = sim.world.model, sim.world.data
    name = sim.world.names.label("body", body)
    sim.require(Stage.MOTION)
    twist = np.empty(6)
    mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, 0)
    pose = Pose(tuple(data.xpos[body].tolist()), tuple(data.xquat[body].tolist()))
    linear, angular = tuple(twist[3:].tolist()), tuple(twist[:3].tolist())
    return BodyState(name, sim.clock.time_ns, pose, linear, angular, float(model.body_mass[body]))


def set_mass(model: mujoco.MjModel, body: int, mass: float) -> None:
    """The inertia scales with it."""
    if body == 0:
        raise RequestError("the world has no mass")
    if not finite("mass", [mass], 1)[0] > 1e-12:
        raise RequestError(f"mass must be above 0, not {mass}")
    if model.body_mass[body] > 0:
        model.body_inertia[body] *= mass / model.body_mass[body]
    model.body_mass[body] = mass


def _joints(model: mujoco.MjModel, body: int) -> range:
    return range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])


def is_free(model: mujoco.MjModel, body: int) -> bool:
    return [JOINT_POSITIONS[model.jnt_type[joint]] for joint in _joints(model, body)] == [7]


def _reset_joints(world: World, body: int) -> None:
    model = world.model
    for joint in _joints(model, body):
        qpos, dof, kind = model.jnt_qposadr[joint], model.jnt_dofadr[joint], model.jnt_type[joint]
        set_positions(world, {joint: model.qpos0[qpos : qpos + JOINT_POSITIONS[kind]]})
        world.data.qvel[dof : dof + JOINT_VELOCITIES[kind]] = 0


def _move_free(
    world: World, body: int, pose: tuple[Floats, Floats] | None, twist: Floats | None
) -> None:
    joint = world.model.body_jntadr[body]
    qpos = world.data.qpos[world.model.jnt_qposadr[joint] :][:7]
    qvel = world.data.qvel[world.model.jnt_dofadr[joint] :][:6]
    if twist is None:  # It keeps its twist in the world's frame, however it is turned.
        twist = np.concatenate([qvel[:3], rotation(qpos[3:]) @ qvel[3:]])
    if pose is not None:
        qpos[:3], qpos[3:] = pose
    qvel[:3], qvel[3:] = twist[:3], rotation(qpos[3:]).T @ twist[3:]


def write(sim: Simulation, body: int, change: BodyChange) -> None:
    """Within a change of the world, which undoes it if it raises."""
    world, what = sim.world, f"body '{sim.world.names.label('body', body)}'"
    model, data = world.model, world.data
    free, mocap = is_free(model, body), model.body_mocapid[body]
    pose = None if change.pose is None else in_world(sim, what, change.pose)
    twist = None if change.twist is None else finite(f"{what}: the twist", change.twist, 6)
    if twist is not None and not free:
        raise RequestError(f"{what} has no free joint, so its twist cannot be set")
    if pose is not None and not free and (body == 0 or model.body_jntnum[body]):
        raise RequestError(f"{what} is the world, or held by joints, so its pose cannot be set")
    if pose is not None and not free and mocap < 0:
        sim.require(Stage.MOTION)
        parent = model.body_parentid[body]
        local = compose(inverse((data.xpos[parent], data.xquat[parent])), pose)
        model.body_pos[body], model.body_quat[body] = local
    if change.mass is not None:
        set_mass(model, body, change.mass)
    if change.reset_qpos:
        _reset_joints(world, body)
    if free and (pose is not None or twist is not None):
        _move_free(world, body, pose, twist)
    elif mocap >= 0 and pose is not None:
        data.mocap_pos[mocap], data.mocap_quat[mocap] = pose
