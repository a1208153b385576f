"""Position servos for a URDF's joints, and the couplings of its <mimic> joints."""

import math
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.document import numbers, stated_number

# A servo gives its full effort at this error.
_FULL_EFFORT_ERROR = {"revolute": 0.02, "continuous": 0.02, "prismatic": 0.002}
# Rotor inertia is added so that no servo rings faster than this, in radians a step.
_FASTEST = 0.5
# Stated efforts are often placeholders, so stiffness goes by at most this many robot weights.
_WEIGHTS = 3 * 9.81


def _effort(joint: Element) -> float:
    """Both 0 and -1 are written for a joint without a limit."""
    return max(0.0, float(numbers(joint.find("limit"), "effort", 0)[0])) or math.inf


def _is_passive(joint: Element, declared: set[str | None]) -> bool:
    """A continuous joint without an effort, if it is a caster or others have a transmission."""
    name = joint.get("name", "")
    idle = joint.get("type") == "continuous" and _effort(joint) == math.inf and name not in declared
    return idle and (bool(declared) or "caster" in name.lower())


def _free_follower(
    description: Description, name: str, leader: str, law: tuple[float, float]
) -> None:
    """Its own range must not hold its leader back."""
    own, reach = description.spec.joint(name), description.spec.joint(leader).range
    low, high = sorted(law[0] + law[1] * reach)
    if own.range[0] < own.range[1] and (low < own.range[0] - 1e-3 or high > own.range[1] + 1e-3):
        own.range = low, high
        description.warnings.append(
            f"joint '{name}': following '{leader}' takes it beyond its range;"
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


def _couple(
    description: Description, joints: dict[str, Element], initial: dict[str, float]
) -> dict[str, str]:
    """Adds the equalities and sets the rest positions. Returns each follower's leader."""
    spec, leaders, laws = description.spec, {}, {}
    for name, joint in joints.items():
        if (mimic := joint.find("mimic")) is None:
            continue
        if (leader := mimic.get("joint", "")) not in joints or leader == name:
            description.warnings.append(
                f"joint '{name}': it mimics '{leader}', which is no moving joint;"
                " it gets a drive of its own"
            )
            continue
        leaders[name], laws[name] = (
            leader,
            (numbers(mimic, "offset", 0)[0], numbers(mimic, "multiplier", 1)[0]),
        )
        _free_follower(description, name, leader, laws[name])
        equality = spec.add_equality(
            name=f"{name}_mimic", type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=leader
        )
        equality.data[:5], equality.solref[:] = (*laws[name], 0, 0, 0), (0.005, 1)
        equality.solimp[:2] = 0.99, 0.999
    rest = {}
    for name in joints:
        low, high = spec.joint(name).range
        wanted = initial.get(name, 0.0)
        rest[name] = float(np.clip(wanted, low, high)) if low < high else wanted
    for _ in leaders:  # A follower may lead others.
        followed = {
            name: laws[name][0] + laws[name][1] * rest[leader] for name, leader in leaders.items()
        }
        if followed.items() <= rest.items():
            break
        rest |= followed
    description.rest_positions = {name: position for name, position in rest.items() if position}
    return leaders


def _stiffness(model: mujoco.MjModel, data: mujoco.MjData, joint: Element) -> float:
    index, kind = model.joint(joint.get("name")).id, joint.get("type", "")
    body = model.jnt_bodyid[index]
    reach = float(np.linalg.norm(data.subtree_com[body] - data.xanchor[index]))
    lever = 1.0 if kind == "prismatic" else max(reach, 0.05)
    load = _WEIGHTS * float(model.body_subtreemass[0]) * lever
    return min(_effort(joint), load) / _FULL_EFFORT_ERROR[kind]


def add_drives(description: Description, robot: Element) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Returns the robot in its rest pose, as it was compiled on the way."""
    spec, timestep = description.spec, description.spec.option.timestep
    joints = {
        element.get("name", ""): element
        for element in robot.findall("joint")
        if element.get("type") in _FULL_EFFORT_ERROR
    }
    declared = {
        element.get("name")
        for path in ("transmission/joint", "ros2_control/joint[command_interface]")
        for element in robot.findall(path)
    }
    leaders = _couple(description, joints, _initial_values(robot, description.warnings))
    model, data = description.probe()
    stiffness = {
        name: _stiffness(model, data, element)
        for name, element in joints.items()
        if not _is_passive(element, declared)
    }
    for name, kp in stiffness.items():
        joint, effort = spec.joint(name), _effort(joints[name])
        joint.armature = stiffness.get(leaders.get(name, name), kp) * (timestep / _FASTEST) ** 2
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_AUTO
        joint.actfrcrange = (-effort, effort) if effort < math.inf else (0, 0)
        if name in leaders:
            continue
        dof = model.joint(name).dofadr[0]
        if (load := abs(data.qfrc_bias[dof])) > effort:
            description.warnings.append(
                f"joint '{name}': holding its pose takes {load:.3g},"
                f" above its effort limit of {effort:g}; it will sag"
            )
        most, least = (
            inertia + joint.armature
            for inertia in (model.dof_M0[dof], 1 / model.dof_invweight0[dof])
        )
        # Critically damped, as far as an explicit integrator could bear it.
        kv = min(2 * math.sqrt(kp * most), 0.8 * least / timestep)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.biastype, servo.forcerange = mujoco.mjtBias.mjBIAS_AFFINE, joint.actfrcrange
        servo.gainprm[0], servo.biasprm[:3] = kp, (0, -kp, -kv)
        if joint.range[0] < joint.range[1]:
            servo.inheritrange = 1
    return model, data
