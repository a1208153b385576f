"""`drives: motor`: a motor for each driven joint, and stops, mimics and contacts to bear it."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import mujoco

from mujoco_ros.config.settings import JointSettings
from mujoco_ros.model.description import Description
from mujoco_ros.model.joint_drive import JointDrive, add_motor, set_effort_limit
from mujoco_ros.model.joint_overrides import settings_of
from mujoco_ros.model.urdf.joints import couple, limit_of, scalar_joints, warn_of_sagging
from mujoco_ros.model.urdf.roles import Roles
from mujoco_ros.model.urdf.wheels import fit_wheels

# MuJoCo's stiffest: it acts within two steps of the default length, and gives a ten-thousandth.
_RIGID_SOLREF = (0.004, 1.0)
_RIGID_SOLIMP = (0.9999, 0.9999)
# Contacts are as stiff, but their impedance grows from 0.99 to 0.9999 over half a millimetre: a
# contact that gave less at first would keep breaking. MuJoCo averages two geoms' values, unless one
# has a priority, which would also decide the friction. But a direct stiffness and damping win, and
# this impedance gives the wanted one with the other geom's default.
_CONTACT_SOLREF = (-62500.0, -500.0)
_CONTACT_SOLIMP = (1.08, 1.0498, 0.0)
_IMPRATIO = 10.0  # Friction is this much firmer still, or a held thing would creep.


def set_options(option: mujoco.MjOption) -> None:
    """Those of a world that is to bear motors."""
    option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.impratio = _IMPRATIO


def stiffen_equality(equality: mujoco.MjsEquality) -> None:
    equality.solref[:] = _RIGID_SOLREF
    equality.solimp[:2] = _RIGID_SOLIMP


def _stiffen(description: Description, robot: Element, followers: list[str]) -> None:
    spec = description.spec
    for geom in spec.geoms:
        if description.drives and (geom.contype or geom.conaffinity):
            geom.solref[:] = _CONTACT_SOLREF
            geom.solimp[:3] = _CONTACT_SOLIMP
    for joint in map(spec.joint, scalar_joints(robot)):
        joint.solref_limit[:] = joint.solref_friction[:] = _RIGID_SOLREF
        joint.solimp_limit[:2] = joint.solimp_friction[:2] = _RIGID_SOLIMP
    for name in followers:
        stiffen_equality(spec.equality(f"{name}_mimic"))
    if robot.find("mujoco/option[@cone]") is None:
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    if robot.find("mujoco/option[@impratio]") is None:
        spec.option.impratio = _IMPRATIO


def add_motors(
    description: Description, robot: Element, given: Mapping[str, JointSettings]
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Returns the robot in its rest pose, as it was compiled on the way."""
    spec = description.spec
    mimics = couple(description, robot)
    model, data = description.probe()
    description.roles = Roles(robot, model, data).of_all(given)
    for name, element in scalar_joints(robot).items():
        effort = settings_of(name, given).effort or limit_of(element, "effort")
        set_effort_limit(spec.joint(name), effort)
        if description.roles[name].kind == "driven":
            add_motor(spec, spec.joint(name))
            description.drives[name] = JointDrive(True, limit_of(element, "velocity"))
            warn_of_sagging(description, model, data, name, effort)
    _stiffen(description, robot, list(mimics))
    fit_wheels(spec, model, data, description.drives)
    return model, data
