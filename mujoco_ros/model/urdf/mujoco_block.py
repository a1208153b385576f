"""Sorts a URDF's <mujoco> blocks into what is read and what is left out."""

import copy
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mujoco

from mujoco_ros import limits
from mujoco_ros.errors import some_of

_SETTINGS = ("compiler", "option", "size")  # MuJoCo's URDF parser reads these, and no more.
_SECTIONS = ("default", "contact", "equality", "tendon", "actuator", "sensor")
_OVERRULED = ("fusestatic", "discardvisual")  # Every link stays a body, with its visuals.
_NEEDING_MORE = ("include", "plugin", "flex", "flexvert", "flexstrain", "tactile")
_DEFAULTS_OF_ABSENT = ("geom", "site", "camera", "light", "mesh", "material", "texture")
_JOINT_DEFAULTS = ("armature", "damping", "frictionloss")

_JOINT_SENSORS = {
    "actuatorpos": "jointpos",
    "actuatorvel": "jointvel",
    "actuatorfrc": "jointactuatorfrc",
}


@dataclass
class MujocoBlock:
    """All of a robot's <mujoco> blocks as one."""

    settings: Element  # A <mujoco>, for the URDF parser.
    sections: list[Element] = field(default_factory=list)  # MJCF, for the other parser.
    warnings: list[str] = field(default_factory=list)


def _label(element: Element) -> str:
    name = element.get("name")
    return f"<{element.tag}> '{name}'" if name else f"<{element.tag}>"


def _is_known(path: list[str], attribute: str, value: str) -> bool:
    """The URDF parser skips what it does not know, but the one for MJCF tells."""
    root = inner = Element("mujoco")
    for tag in path:
        inner = ElementTree.SubElement(inner, tag)
    inner.set(attribute, value)
    try:
        mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
    except ValueError as error:
        return "Schema violation" not in str(error)
    return True


def _merge(setting: Element, into: Element, path: list[str], skipped: list[str]) -> None:
    """As in MJCF, a later value wins."""
    if (merged := into.find(setting.tag)) is None:
        merged = ElementTree.SubElement(into, setting.tag)
    merged.attrib.update(setting.attrib)
    for name, value in setting.attrib.items():
        is_overruled = name in _OVERRULED and value == "true"
        is_known = setting.tag == "size" or _is_known(path, name, value)  # Sizes take memory.
        if is_overruled or not is_known:
            skipped.append(f"<{setting.tag} {name}>")
    for child in setting:
        if (setting.tag, child.tag) in (("option", "flag"), ("compiler", "lengthrange")):
            _merge(child, merged, [*path, child.tag], skipped)
        else:
            skipped.append(_label(child))


def _prune_defaults(default: Element, is_main: bool, skipped: list[str]) -> None:
    """A URDF's shapes and joints have no class, and its shapes are made without defaults."""
    for child in list(default):
        if child.tag == "default":
            _prune_defaults(child, False, skipped)
        elif child.tag == "joint" and is_main:
            for name in [name for name in child.attrib if name not in _JOINT_DEFAULTS]:
                skipped.append(f"<joint {name}> in <default>")
                del child.attrib[name]
        elif child.tag in ("joint", *_DEFAULTS_OF_ABSENT, *_NEEDING_MORE):
            skipped.append(f"<{child.tag}> in <default>")
            default.remove(child)


def _prune(section: Element, lacking: set[str], skipped: list[str]) -> None:
    """Of entries that need what is left out. Their own names join `lacking`."""
    kept = []
    for entry in section:
        needs = {
            value
            for part in entry.iter()
            for name, value in part.attrib.items()
            if value and name not in ("name", "class", "objtype", "reftype")
        }
        if needs & lacking or any(part.tag in _NEEDING_MORE for part in entry.iter()):
            skipped.append(f"{_label(entry)} in <{section.tag}>")
            lacking.add(entry.get("name", ""))
        else:
            kept.append(entry)
    section[:] = kept


def _sense_motors_by_their_joints(robot: Element, sections: list[Element]) -> None:
    """A motor's actuator, which has its joint's name, is added only after the block is read."""
    motors = {joint.get("name") for joint in robot.findall("joint")}
    motors -= {actuator.get("name") for actuator in robot.findall("mujoco/actuator/*")}
    for sensor in (entry for section in sections for entry in section):
        if sensor.tag in _JOINT_SENSORS and sensor.get("actuator") in motors:
            sensor.tag = _JOINT_SENSORS[sensor.tag]
            sensor.set("joint", sensor.attrib.pop("actuator"))


def read_block(robot: Element) -> MujocoBlock:
    block = MujocoBlock(Element("mujoco"))
    skipped: list[str] = []
    lacking = set()
    for child in robot.findall("mujoco/*"):
        if child.tag in _SETTINGS:
            _merge(child, block.settings, [child.tag], skipped)
        elif child.tag in _SECTIONS:
            block.sections.append(copy.deepcopy(child))
        else:
            skipped.append(_label(child))
            lacking |= {part.get("name", "") for part in child.iter()}
    lacking -= {part.get("name") for part in robot if part.tag in ("link", "joint")}
    _sense_motors_by_their_joints(robot, block.sections)
    for tag in _SECTIONS:  # Each may refer to those before it.
        for section in (section for section in block.sections if section.tag == tag):
            if tag == "default":
                _prune_defaults(section, True, skipped)
            else:
                _prune(section, lacking, skipped)
    if skipped:
        block.warnings.append(f"left out of <mujoco>: {some_of(skipped, limits.LEFT_OUT_KINDS)}")
    return block


def read_block_for_servos(robot: Element) -> MujocoBlock:
    """Under `drives: servo`, only the settings of the first block count."""
    first, *later = robot.findall("mujoco") or [Element("mujoco")]
    skipped = [child for child in first if child.tag not in _SETTINGS]
    skipped += [child for other in later for child in other]
    block = MujocoBlock(copy.deepcopy(first))
    if skipped:
        block.warnings.append(
            f"left out of <mujoco>: {some_of(map(_label, skipped))};"
            " `model.drives: motor` reads actuators, sensors and equalities"
        )
    return block
