"""The joints and actuators that a scenario's `action` stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import mujoco

from mujoco_ros.config.scenario import ActionSettings, EndEffectorSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.scenario.checks import find_thing
from mujoco_ros.world.actuators import joint_actuators
from mujoco_ros.world.world import World


@dataclass(frozen=True)
class ActionNames:
    """`joints` are those of `agent_pos`. For an end effector, the gripper's come last."""

    joints: tuple[str, ...]
    actuators: tuple[str, ...] = ()
    frame: str = ""
    gripper: tuple[str, ...] = ()


def joints_above(model: mujoco.MjModel, body: int) -> Iterator[int]:
    """Those that move a body, from the root down."""
    chain = []
    while body:
        chain.append(body)
        body = model.body_parentid[body]
    for link in reversed(chain):
        yield from range(model.body_jntadr[link], model.body_jntadr[link] + model.body_jntnum[link])


def _check_joints(world: World, names: Sequence[str], place: str) -> None:
    for name in names:
        world.names.find_scalar_joint(name, place)


def _of_end_effector(world: World, hand: EndEffectorSettings, place: str) -> ActionNames:
    body = find_thing(world, hand.frame, f"{place}.frame").body
    _check_joints(world, hand.joints, f"{place}.joints")
    _check_joints(world, hand.gripper, f"{place}.gripper")
    scalar = {joint: name for name, joint in world.names.scalar_joints().items()}
    carrying = {
        scalar[joint]: joint for joint in joints_above(world.model, body) if joint in scalar
    }
    for name in hand.joints:
        if name not in carrying:
            valid = ", ".join(carrying) or "none"
            raise ConfigError(f"{place}.joints: '{name}' does not move '{hand.frame}'; {valid} do")
    driven = [name for name in carrying if joint_actuators(world.model, carrying[name]).every]
    arm = hand.joints or tuple(name for name in driven if name not in hand.gripper)
    if not arm:
        raise ConfigError(f"{place}.frame: no driven joint moves '{hand.frame}'; name a hand")
    return ActionNames((*arm, *hand.gripper), frame=hand.frame, gripper=hand.gripper)


def _of_actuators(world: World, actuators: tuple[str, ...], place: str) -> ActionNames:
    by_joint = {
        name: joint_actuators(world.model, joint).every
        for name, joint in world.names.scalar_joints().items()
    }
    ids = [world.names.find("actuator", name, place) for name in actuators]
    joints = [name for actuator in ids for name in by_joint if actuator in by_joint[name]]
    return ActionNames(tuple(dict.fromkeys(joints)), actuators)


def find_action(world: World, action: ActionSettings, place: str) -> ActionNames:
    if action.end_effector is not None:
        return _of_end_effector(world, action.end_effector, f"{place}.end_effector")
    if action.actuators:
        return _of_actuators(world, action.actuators, f"{place}.actuators")
    _check_joints(world, action.joints, f"{place}.joints")
    return ActionNames(action.joints)
