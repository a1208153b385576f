"""`model.joints`: settings by a joint's name or a glob, which override the file in any format."""

import dataclasses
import fnmatch
from collections.abc import Mapping
from typing import Any

import mujoco

from mujoco_ros.config.settings import JointSettings
from mujoco_ros.errors import UnknownNameError, nearest
from mujoco_ros.model.description import Description
from mujoco_ros.model.joint_drive import JointDrive, add_motor, set_effort_limit

_SCALAR = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
_ON_JOINT = (mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT)


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatch.fnmatchcase(name, pattern)


def settings_of(name: str, given: Mapping[str, JointSettings]) -> JointSettings:
    """Of the globs that match, a later one wins. The joint's own name wins over them all."""
    patterns = sorted((pattern for pattern in given if _matches(name, pattern)), key=name.__eq__)
    values: dict[str, Any] = {}
    for pattern in patterns:
        values |= given[pattern].model_dump(exclude_none=True)
    return JointSettings.model_construct(**values)


def _actuators_on(spec: mujoco.MjSpec, joint: str) -> list[mujoco.MjsActuator]:
    return [one for one in spec.actuators if one.target == joint and one.trntype in _ON_JOINT]


def _set_passive(description: Description, joint: mujoco.MjsJoint, passive: bool) -> None:
    """For MJCF. Its actuators stay, without force, so that `ctrl` and keyframes keep their size."""
    actuators = _actuators_on(description.spec, joint.name)
    if not (passive or actuators):
        add_motor(description.spec, joint)
        description.drives[joint.name] = JointDrive(has_motor=True)
    for actuator in actuators if passive else ():
        actuator.gaintype = mujoco.mjtGain.mjGAIN_FIXED
        actuator.biastype = mujoco.mjtBias.mjBIAS_NONE
        actuator.gainprm[:] = 0
        actuator.inheritrange = 0


def _override(description: Description, joint: mujoco.MjsJoint, own: JointSettings) -> None:
    if own.passive is not None and not description.is_urdf:  # A URDF's reader has seen to it.
        _set_passive(description, joint, own.passive)
    if own.effort is not None:
        set_effort_limit(joint, own.effort)
        for actuator in _actuators_on(description.spec, joint.name):
            if actuator.forcerange[0] < actuator.forcerange[1] and actuator.gear[0]:
                actuator.forcerange = joint.actfrcrange / abs(actuator.gear[0])
    if own.damping is not None:
        joint.damping[0] = own.damping
    if own.friction is not None:
        joint.frictionloss = own.friction
    if own.armature is not None:
        joint.armature = own.armature
    given = {"speed": own.velocity, "delay": own.delay, "interpolate": own.interpolate}
    timing: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
    if timing:
        drive = description.drives.get(joint.name, JointDrive())
        description.drives[joint.name] = dataclasses.replace(drive, **timing)


def override_joints(
    description: Description, given: Mapping[str, JointSettings], lenient: bool
) -> None:
    if not given:
        return
    spec = description.spec
    joints = {joint.name: joint for joint in spec.joints if joint.name and joint.type in _SCALAR}
    for pattern in given:
        if not any(_matches(name, pattern) for name in joints):
            problem = f"model.joints.{pattern}: no such hinge or slide joint"
            if not lenient:
                raise UnknownNameError(f"{problem}; the model has {nearest(pattern, joints)}")
            description.skipped.append(problem)
    for name, joint in joints.items():
        _override(description, joint, settings_of(name, given))
