"""Poses, as 4x4 matrices that take a point from the inner frame to the outer one."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.values import show
from mujoco_ros.model.sdf.values import Floats, parse_numbers, spelled, truth
from mujoco_ros.model.urdf.orientations import roll_pitch_yaw

Pose = Floats
ORIGIN: Pose = np.eye(4)
ORIGIN.flags.writeable = False


class Placed(NamedTuple):
    """A pose as a file has it: in the frame of that name, or else in the element's usual one."""

    pose: Pose = ORIGIN
    relative_to: str = ""


def pose_of(position: Floats, quaternion: Floats) -> Pose:
    pose, turn = np.eye(4), np.empty(9)
    mujoco.mju_quat2Mat(turn, quaternion)
    pose[:3, :3] = turn.reshape(3, 3)
    pose[:3, 3] = position
    return pose


def inverse(pose: Pose) -> Pose:
    inverted = np.eye(4)
    inverted[:3, :3] = pose[:3, :3].T
    inverted[:3, 3] = -pose[:3, 3] @ pose[:3, :3]
    return inverted


def position_of(pose: Pose) -> Floats:
    return pose[:3, 3].copy()


def quaternion_of(pose: Pose) -> Floats:
    """As w x y z."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].ravel())
    return quaternion


def angles_of(pose: Pose) -> tuple[float, float, float]:
    return roll_pitch_yaw(pose[:3, :3])


def origin_element(pose: Pose) -> Element:
    """URDF's <origin>."""
    return Element("origin", xyz=spelled(position_of(pose)), rpy=spelled(angles_of(pose)))


def _read(element: Element, written: str) -> Pose:
    form = element.get("rotation_format", "euler_rpy").strip()
    if form == "quat_xyzw":
        values = parse_numbers(written, "pose", [7])
        if (length := math.hypot(*values[3:])) < 1e-12:
            raise ValueError(f"<pose> is {show(written)}, which has no rotation; end it on 0 0 0 1")
        return pose_of(values[:3], np.roll(values[3:], 1) / length)
    if form != "euler_rpy":
        raise ValueError(f"rotation_format is {show(form)}; write euler_rpy or quat_xyzw")
    values, quaternion = parse_numbers(written, "pose", [6]), np.empty(4)
    in_degrees = truth(element.get("degrees"), "`degrees` of <pose>")
    mujoco.mju_euler2Quat(quaternion, np.radians(values[3:]) if in_degrees else values[3:], "XYZ")
    return pose_of(values[:3], quaternion)


def read_pose(owner: Element) -> Placed:
    """Of its <pose>. Before version 1.7, `relative_to` was called `frame`."""
    if (element := owner.find("pose")) is None:
        return Placed()
    written = (element.text or "").strip()
    frame = element.get("relative_to") or element.get("frame") or ""
    return Placed(_read(element, written) if written else ORIGIN, frame.strip())
