"""A URDF's moving joints: their limits, the couplings of <mimic>, and where they start."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.document import numbers, stated_number

_SCALAR_TYPES = ("revolute", "continuous", "prismatic")


class Mimic(NamedTuple):
    """A follower's position is `offset + multiplier * that of its leader`."""

    leader: str
    offset: float
    multiplier: float


def scalar_joints(robot: Element) -> dict[str, Element]:
    joints = (joint for joint in robot.findall("joint") if joint.get("type") in _SCALAR_TYPES)
    return {joint.get("name", ""): joint for joint in joints}


def limit_of(joint: Element, quantity: str) -> float:
    """Of `effort` or `velocity`. Both 0 and -1 are written for a joint without a limit."""
    return max(0.0, float(numbers(joint.find("limit"), quantity, 0)[0])) or math.inf


def _free_follower(description: Description, name: str, mimic: Mimic) -> None:
    """Its own range must not hold its leader back."""
    own, reach = description.spec.joint(name), description.spec.joint(mimic.leader).range
    low, high = sorted(mimic.offset + mimic.multiplier * reach)
    if own.range[0] < own.range[1] and (low < own.range[0] - 1e-3 or high > own.range[1] + 1e-3):
        own.range = low, high
        description.warnings.append(
            f"joint '{name}': following '{mimic.leader}' takes it beyond its range;"
            f" it gets {low:g} to {high:g}"
        )


def _initial_values(robot: Element, warnings: list[str]) -> dict[str, float]:
    """The positions that <ros2_control> gives its joints at start."""
    path = "state_interface[@name='position']/param[@name='initial_value']"
    initial = {}
    for joint in robot.findall("ros2_control/joint"):
        name = joint.get("name", "")
        for parameter in joint.findall(path):
            if (value := stated_number(parameter, f"joint '{name}'", warnings)) is not None:
                initial[name] = value
    return initial


def _set_rest_positions(description: Description, robot: Element, mimics: dict[str, Mimic]) -> None:
    initial, rest = _initial_values(robot, description.warnings), {}
    for name in scalar_joints(robot):
        low, high = description.spec.joint(name).range
        wanted = initial.get(name, 0.0)
        rest[name] = float(np.clip(wanted, low, high)) if low < high else wanted
    for _ in mimics:  # A follower may lead others.
        followed = {
            name: mimic.offset + mimic.multiplier * rest[mimic.leader]
            for name, mimic in mimics.items()
        }
        if followed.items() <= rest.items():
            break
        rest |= followed
    description.rest_positions = {name: position for name, position in rest.items() if position}


def couple(description: Description, robot: Element) -> dict[str, Mimic]:
    """Adds the equalities and sets the rest positions. Returns the followers."""
    joints, mimics = scalar_joints(robot), {}
    for name, joint in joints.items():
        if (tag := joint.find("mimic")) is None:
            continue
        if (leader := tag.get("joint", "")) not in joints or leader == name:
            description.warnings.append(
                f"joint '{name}': it mimics '{leader}', which is no moving joint;"
                " it gets a drive of its own"
            )
            continue
        mimic = Mimic(leader, numbers(tag, "offset", 0)[0], numbers(tag, "multiplier", 1)[0])
        mimics[name] = mimic
        _free_follower(description, name, mimic)
        equality = description.spec.add_equality(
            name=f"{name}_mimic", type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=leader
        )
        equality.data[:5] = (mimic.offset, mimic.multiplier, 0, 0, 0)
        equality.solref[:] = (0.005, 1)
        equality.solimp[:2] = (0.99, 0.999)
    _set_rest_positions(description, robot, mimics)
    return mimics


def warn_of_sagging(
    description: Description, model: mujoco.MjModel, data: mujoco.MjData, name: str, effort: float
) -> None:
    if (load := abs(data.qfrc_bias[model.joint(name).dofadr[0]])) > effort:
        description.warnings.append(
            f"joint '{name}': holding its pose takes {load:.3g},"
            f" above its effort limit of {effort:g}; it will sag"
        )
