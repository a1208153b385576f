"""Reads a <joint>."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from mujoco_ros.config.values import show
from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.files import File
from mujoco_ros.model.sdf.frames import MODEL, WORLD, Frames
from mujoco_ros.model.sdf.links import with_plain_pose
from mujoco_ros.model.sdf.parts import Axis, Joint
from mujoco_ros.model.sdf.poses import Placed, Pose, read_pose
from mujoco_ros.model.sdf.values import Floats, bound, flag, name_of, number, numbers, text, within

# How many axes each type has.
_TYPES = {
    "fixed": 0,
    "ball": 0,
    "gearbox": 0,
    "revolute": 1,
    "continuous": 1,
    "prismatic": 1,
    "screw": 1,
    "universal": 2,
    "revolute2": 2,
}
_ENDLESS = 1e15  # Gazebo writes 1e16 for no limit.


def placement_of(joint: Element) -> Placed:
    """Its pose is relative to its child, unless it says otherwise."""
    placed, child = read_pose(joint), text(joint, "child")
    return Placed(placed.pose, placed.relative_to or (MODEL if child == WORLD else child))


def _direction(axis: Element, joint: Pose, frames: Frames, file: File) -> Floats:
    """In the joint's frame. Up to version 1.4, a file has it in the model's."""
    direction = numbers(axis, "xyz", 0, 0, 1)
    if (length := math.hypot(*direction)) < 1e-12:
        raise ValueError(f"<xyz> is {show(text(axis, 'xyz'))}, which points nowhere")
    frame = next((xyz.get("expressed_in", "").strip() for xyz in axis.findall("xyz")), "")
    if not frame and flag(axis, "use_parent_model_frame", file.version <= (1, 4)):
        frame = MODEL
    if frame:
        direction = joint[:3, :3].T @ frames.pose(frame)[:3, :3] @ direction
    return np.array(direction / length)


def _most(axis: Element, path: str) -> float:
    value = bound(axis, path, math.inf)
    return value if 0 <= value < _ENDLESS else math.inf


def _axis(axis: Element, direction: Floats, is_endless: bool) -> Axis:
    lower, upper = bound(axis, "limit/lower", -math.inf), bound(axis, "limit/upper", math.inf)
    mimic = next(iter(axis.findall("mimic")), Element("mimic"))
    multiplier = number(mimic, "multiplier", 1)
    return Axis(
        direction,
        lower=-math.inf if is_endless or abs(lower) > _ENDLESS else lower,
        upper=math.inf if is_endless or abs(upper) > _ENDLESS else upper,
        effort=_most(axis, "limit/effort"),
        velocity=_most(axis, "limit/velocity"),
        damping=number(axis, "dynamics/damping", 0),
        friction=number(axis, "dynamics/friction", 0),
        stiffness=number(axis, "dynamics/spring_stiffness", 0),
        spring_reference=number(axis, "dynamics/spring_reference", 0),
        leader=mimic.get("joint", "").strip(),
        multiplier=multiplier,
        offset=number(mimic, "offset", 0) - multiplier * number(mimic, "reference", 0),
    )


def read_joint(element: Element, frames: Frames, file: File) -> Joint:
    if (kind := element.get("type", "").strip()) not in _TYPES:
        raise ValueError(f"its type {show(kind)} is none of {', '.join(_TYPES)}")
    for end in ("parent", "child"):
        if not text(element, end):
            raise ValueError(f"it has no <{end}>; name a link")
    parent, child = frames.link(text(element, "parent")), frames.link(text(element, "child"))
    if parent == child:
        raise ValueError(f"its parent and its child are both '{child}'; name two links")
    pose = frames.resolve(placement_of(element))
    axes = []
    for tag in ("axis", "axis2")[: _TYPES[kind]]:
        axis = next(iter(element.findall(tag)), Element(tag))
        with within(axis):
            axes.append(_axis(axis, _direction(axis, pose, frames, file), kind == "continuous"))
    to_child = poses.inverse(frames.pose(MODEL if child == WORLD else child))
    sensors = []
    for sensor in element.findall("sensor"):
        with within(sensor):
            in_model = frames.resolve(read_pose(sensor), pose)
            sensors.append(with_plain_pose(sensor, to_child @ in_model))
    return Joint(name_of(element), kind, parent, child, pose, tuple(axes), tuple(sensors))
