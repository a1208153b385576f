"""Adds the actuators, sensors, equalities, tendons and contacts of <mujoco> to a URDF's spec.

MuJoCo reads them only in MJCF. So they are read and checked there, around a stand-in that has the
robot's names, and then copied.
"""

import re
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mujoco

from mujoco_ros.errors import ModelError
from mujoco_ros.model import library, trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.mujoco_block import MujocoBlock

_JOINT_TYPES = ("free", "ball", "slide", "hinge")  # In the order of mjtJoint.
_SITE_ATTRIBUTES = ("site", "site1", "site2", "refsite", "sidesite", "cranksite", "slidersite")
_OF_ITS_SPEC = ("id", "info", "signature", "compiler", "classname", "default", "plugin", "path")
_HIDDEN_GROUP = 4
_LINE = re.compile(r",? line \d+")  # Of the stand-in, which the user never sees.


def _add_sites(spec: mujoco.MjSpec, sections: list[Element]) -> None:
    """A URDF has no sites, so a link's name stands for one at its origin."""
    wanted = set()
    for entry in (entry for section in sections for entry in section.iter()):
        wanted |= {entry.get(attribute) for attribute in _SITE_ATTRIBUTES}
        for role in ("obj", "ref"):
            if entry.get(f"{role}type") == "site":
                wanted.add(entry.get(f"{role}name"))
    for body in spec.bodies:
        if body.name in wanted:
            body.add_site(name=body.name, group=_HIDDEN_GROUP)


def _stand_in(spec: mujoco.MjSpec, block: MujocoBlock) -> str:
    """The block as MJCF, with all of the robot's bodies side by side."""
    model = Element("mujoco")
    SubElement(model, "compiler", angle="radian")
    world = SubElement(model, "worldbody")
    for body in spec.bodies:
        twin = world
        if body.name != "world":
            twin = SubElement(world, "body", name=body.name)
            SubElement(twin, "inertial", pos="0 0 0", mass="1", diaginertia="1 1 1")
        for joint in body.joints:
            kind, reach = _JOINT_TYPES[int(joint.type)], " ".join(map(str, joint.range))
            SubElement(twin, "joint", name=joint.name, type=kind, range=reach)
        for geom in body.geoms:
            SubElement(twin, "geom", name=geom.name, size="1", contype="0", conaffinity="0")
        for site in body.sites:
            SubElement(twin, "site", name=site.name)
    model.extend(block.sections)
    return ElementTree.tostring(model, encoding="unicode")


def _copy(original: Any, target: Any) -> None:
    for name in dir(original):
        if name.startswith("_") or name in _OF_ITS_SPEC:
            continue
        if not callable(value := getattr(original, name)):
            setattr(target, name, value)


def _wrap(tendon: mujoco.MjsTendon, path: Iterable[Element]) -> None:
    for step in path:
        if step.tag == "joint":
            tendon.wrap_joint(step.get("joint", ""), float(step.get("coef", "1")))
        elif step.tag == "site":
            tendon.wrap_site(step.get("site", ""))
        elif step.tag == "geom":
            tendon.wrap_geom(step.get("geom", ""), step.get("sidesite", ""))
        else:
            tendon.wrap_pulley(float(step.get("divisor", "1")))


def _apply_joint_defaults(spec: mujoco.MjSpec, robot: Element, default: mujoco.MjsJoint) -> None:
    """What a joint's <dynamics> states wins."""
    damped = {joint.get("name") for joint in robot.findall("joint/dynamics[@damping]/..")}
    rubbing = {joint.get("name") for joint in robot.findall("joint/dynamics[@friction]/..")}
    for joint in spec.joints:
        if joint.type == mujoco.mjtJoint.mjJNT_FREE:
            continue
        joint.armature = default.armature
        if joint.name not in damped:
            joint.damping = default.damping
        if joint.name not in rubbing:
            joint.frictionloss = default.frictionloss


def _transfer(read: mujoco.MjSpec, sections: list[Element], spec: mujoco.MjSpec) -> None:
    for pair in read.pairs:
        _copy(pair, spec.add_pair())
    for exclude in read.excludes:
        _copy(exclude, spec.add_exclude())
    for equality in read.equalities:
        _copy(equality, spec.add_equality())
    paths = [path for section in sections if section.tag == "tendon" for path in section]
    for tendon, path in zip(read.tendons, paths, strict=True):
        _copy(tendon, added := spec.add_tendon())
        _wrap(added, path)
    for actuator in read.actuators:
        _copy(actuator, spec.add_actuator())
    for sensor in read.sensors:
        _copy(sensor, spec.add_sensor())


def add_elements(
    source: ModelSource,
    robot: Element,
    block: MujocoBlock,
    spec: mujoco.MjSpec,
    containment: Containment,
) -> list[str]:
    """`spec` has its bodies, joints and geoms. A faulty block gives a warning: ROS ignores it."""
    if not block.sections:
        return []
    _add_sites(spec, block.sections)
    text = _stand_in(spec, block)
    trial.try_text(source, text.encode(), containment)
    try:
        with source.blamed("in <mujoco>"):
            library.quietly(mujoco.MjSpec.from_string(text).compile)
    except ModelError as error:
        return [
            f"{_LINE.sub('', str(error))}; the block's elements are left out until that is mended"
        ]
    read = mujoco.MjSpec.from_string(text)  # Anew, since compiling changes what was read.
    _transfer(read, block.sections, spec)
    if robot.find("mujoco/default/joint") is not None:
        _apply_joint_defaults(spec, robot, read.default.joint)
    return []
