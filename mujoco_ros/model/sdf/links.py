"""Reads a <link>: its inertia, shapes, sensors and lights."""

import copy
import dataclasses
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.files import File, Files
from mujoco_ros.model.sdf.frames import Frames
from mujoco_ros.model.sdf.looks import read_look
from mujoco_ros.model.sdf.parts import Light, Link, Shape
from mujoco_ros.model.sdf.poses import Pose, read_pose
from mujoco_ros.model.sdf.values import (
    Floats,
    bound,
    flag,
    name_of,
    number,
    numbers,
    spelled,
    text,
    truth,
    within,
)

_MOMENTS = {"ixx": 1, "ixy": 0, "ixz": 0, "iyy": 1, "iyz": 0, "izz": 1}  # With their defaults.
_WATER = 1000.0


def _size(geometry: Element) -> Floats | None:
    """None for a kind that is not read."""
    if geometry.tag == "box":
        return numbers(geometry, "size", 1, 1, 1)
    if geometry.tag == "mesh":
        return numbers(geometry, "scale", 1, 1, 1)
    if geometry.tag == "plane":
        return np.append(numbers(geometry, "size", 1, 1), 0)
    if geometry.tag == "ellipsoid":
        return 2 * numbers(geometry, "radii", 1, 1, 1)
    if geometry.tag == "sphere":
        return np.full(3, 2 * number(geometry, "radius", 1))
    if geometry.tag in ("cylinder", "capsule", "cone"):
        width = 2 * number(geometry, "radius", 0.5 if geometry.tag == "capsule" else 1)
        return np.array([width, width, number(geometry, "length", 1)])
    return None


def _facing(normal: Floats) -> Pose:
    quaternion = np.empty(4)
    mujoco.mju_quatZ2Vec(quaternion, normal)
    return poses.pose_of(np.zeros(3), quaternion)


def _friction(collision: Element) -> float:
    """MuJoCo has one for both directions, so the larger counts."""
    paths = ("ode/mu", "ode/mu2", "bullet/friction", "bullet/friction2")
    stated = [bound(collision, f"surface/friction/{path}", -1) for path in paths]
    return next((most for most in (max(stated[:2]), max(stated[2:])) if most >= 0), 1.0)


def _moment(inertial: Element, key: str) -> float:
    """Gazebo saves NaN for a link that was resized. As 0, it is mended later, with a warning."""
    if text(inertial, f"inertia/{key}").lower() in ("nan", "-nan"):
        return 0.0
    return number(inertial, f"inertia/{key}", _MOMENTS[key])


def with_plain_pose(sensor: Element, pose: Pose) -> Element:
    """A copy, which shares the other children."""
    placed = copy.copy(sensor)
    placed[:] = [child for child in sensor if child.tag != "pose"]
    SubElement(placed, "pose").text = spelled([*poses.position_of(pose), *poses.angles_of(pose)])
    return placed


class LinkReader:
    """Reads the links of one model, whose frames are all known."""

    def __init__(self, frames: Frames, file: File, files: Files) -> None:
        self._frames = frames
        self._file = file
        self._files = files

    def read(self, element: Element, self_collides: bool) -> Link:
        """`self_collides` is what its model says."""
        name = name_of(element)
        pose = self._frames.pose(name)
        self._files.count(len(element) + 1)
        shapes, sensors, lights = [], [], []
        for child in element:
            with within(child):
                if child.tag in ("collision", "visual") and (shape := self._shape(child, pose)):
                    shapes.append(shape)
                elif child.tag == "sensor":
                    sensors.append(with_plain_pose(child, self._in_link(child, pose)))
                elif child.tag == "light":
                    lights.append(Light(self._in_link(child, pose), child))
        inertial = next(iter(element.findall("inertial")), Element("inertial"))
        with within(inertial):
            is_automatic = truth(inertial.get("auto"), "`auto`")
            density = number(inertial, "density", _WATER) if is_automatic else 0.0
            stated = None if is_automatic else self._inertial(inertial, pose)
        return Link(
            name,
            pose,
            stated,
            tuple(
                dataclasses.replace(shape, density=density and (shape.density or density))
                for shape in shapes
            ),
            tuple(sensors),
            tuple(lights),
            is_static=flag(element, "kinematic"),
            has_gravity=flag(element, "gravity", True),
            self_collides=flag(element, "self_collide") or self_collides,
        )

    def _in_link(self, element: Element, link: Pose) -> Pose:
        placed = read_pose(element)
        if not placed.relative_to:
            return placed.pose
        return poses.inverse(link) @ self._frames.resolve(placed)

    def _inertial(self, element: Element, link: Pose) -> Element:
        """Unlike in URDF, a link that says nothing has 1 kg, and 1 kg m^2 about each axis."""
        inertial = Element("inertial")
        inertial.append(poses.origin_element(self._in_link(element, link)))
        SubElement(inertial, "mass", value=repr(number(element, "mass", 1)))
        moments = {key: repr(_moment(element, key)) for key in _MOMENTS}
        SubElement(inertial, "inertia", moments)
        return inertial

    def _shape(self, element: Element, link: Pose) -> Shape | None:
        geometry = element.find("geometry/*")
        if geometry is None or geometry.tag == "empty":
            return None
        if (size := _size(geometry)) is None:
            self._files.left_out.note(f"<{geometry.tag[:80]}> shapes", element.get("name", ""))
            return None
        pose, path = self._in_link(element, link), None
        if geometry.tag == "plane":
            pose = pose @ _facing(numbers(geometry, "normal", 0, 0, 1))
        if geometry.tag == "mesh":
            if not (uri := text(geometry, "uri")):
                raise ValueError(f"its <{geometry.tag}> has no <uri>; name a file")
            path = self._files.require(uri, self._file)
        if element.tag == "visual":
            look = read_look(element, self._file, self._files)
            return Shape("visual", geometry.tag, pose, size, geometry, path, look)
        if not self._collides(element):
            return None
        return Shape(
            "collision",
            geometry.tag,
            pose,
            size,
            geometry,
            path,
            friction=_friction(element),
            density=number(element, "density", 0),
        )

    def _collides(self, collision: Element) -> bool:
        mask = text(collision, "surface/contact/collide_bitmask").lower() or "1"
        if mask not in ("1", "0x01", "0x1", "65535", "0xffff") and mask.strip("0x"):
            self._files.left_out.note("<collide_bitmask>", collision.get("name", ""))
        is_ghost = flag(collision, "surface/contact/collide_without_contact")
        return bool(mask.strip("0x")) and not is_ghost
