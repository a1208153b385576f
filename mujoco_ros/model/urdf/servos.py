"""`drives: servo`: stiff position servos, with rotor inertia that keeps them stable.

Saved states go by the model that this gives, to the last bit, so it must stay as it is.
"""

import math
from collections.abc import Mapping
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.settings import JointSettings
from mujoco_ros.model.description import Description, Role
from mujoco_ros.model.joint_drive import add_position_servo, set_effort_limit
from mujoco_ros.model.joint_overrides import settings_of
from mujoco_ros.model.urdf.joints import couple, limit_of, scalar_joints, warn_of_sagging

# A servo gives its full effort at this error.
_FULL_EFFORT_ERROR = {"revolute": 0.02, "continuous": 0.02, "prismatic": 0.002}
# Rotor inertia is added so that no servo rings faster than this, in radians a step.
_FASTEST = 0.5
# Stated efforts are often placeholders, so stiffness goes by at most this many robot weights.
_WEIGHTS = 3 * 9.81


def _is_passive(joint: Element, declared: set[str | None], given: bool | None) -> bool:
    """A continuous joint without an effort, if it is a caster or others have a transmission."""
    name = joint.get("name", "")
    if given is not None:
        return given
    if joint.get("type") != "continuous" or limit_of(joint, "effort") < math.inf:
        return False
    return name not in declared and (bool(declared) or "caster" in name.lower())


def _stiffness(model: mujoco.MjModel, data: mujoco.MjData, joint: Element) -> float:
    index, kind = model.joint(joint.get("name")).id, joint.get("type", "")
    body = model.jnt_bodyid[index]
    reach = float(np.linalg.norm(data.subtree_com[body] - data.xanchor[index]))
    lever = 1.0 if kind == "prismatic" else max(reach, 0.05)
    load = _WEIGHTS * float(model.body_subtreemass[0]) * lever
    return min(limit_of(joint, "effort"), load) / _FULL_EFFORT_ERROR[kind]


def add_servos(
    description: Description, robot: Element, given: Mapping[str, JointSettings]
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Returns the robot in its rest pose, as it was compiled on the way."""
    spec, timestep = description.spec, description.spec.option.timestep
    joints = scalar_joints(robot)
    declared = {
        element.get("name")
        for path in ("transmission/joint", "ros2_control/joint[command_interface]")
        for element in robot.findall(path)
    }
    mimics = couple(description, robot)
    model, data = description.probe()
    stiffness = {
        name: _stiffness(model, data, element)
        for name, element in joints.items()
        if not _is_passive(element, declared, settings_of(name, given).passive)
    }
    description.roles = dict.fromkeys(joints, Role("passive", "nothing is meant to drive it"))
    for name, kp in stiffness.items():
        joint, effort = spec.joint(name), limit_of(joints[name], "effort")
        leader = mimics[name].leader if name in mimics else name
        joint.armature = stiffness.get(leader, kp) * (timestep / _FASTEST) ** 2
        set_effort_limit(joint, effort)
        if name in mimics:
            description.roles[name] = Role("mimic", f"it follows '{leader}'")
            continue
        description.roles[name] = Role("driven", "model.drives gives it a servo")
        warn_of_sagging(description, model, data, name, effort)
        dof = model.joint(name).dofadr[0]
        most = model.dof_M0[dof] + joint.armature
        least = 1 / model.dof_invweight0[dof] + joint.armature
        # Critically damped, as far as an explicit integrator could bear it.
        kv = min(2 * math.sqrt(kp * most), 0.8 * least / timestep)
        add_position_servo(spec, joint, kp, kv)
    return model, data
