"""Poses as `x y z qw qx qy qz`, and how a robot's links are turned with its joints at zero."""

import mujoco
import numpy as np

from mujoco_ros.config.settings import IDENTITY
from mujoco_ros.model.gazebo.robot import Robot

Pose = tuple[float, ...]
_AHEAD = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
_NEARLY_PARALLEL = 0.9  # A cosine.


def compose(outer: Pose, inner: Pose) -> Pose:
    position, quaternion = np.empty(3), np.empty(4)
    parts = (outer[:3], outer[3:], inner[:3], inner[3:])
    mujoco.mju_mulPose(position, quaternion, *map(np.array, parts))
    return (*position.tolist(), *quaternion.tolist())


def turn_in_parent(robot: Robot, link: str) -> Pose:
    """Without the position. A faulty <origin> is for the reader of the URDF to report."""
    joint = robot.joint_above(link)
    origin = None if joint is None else joint.find("origin")
    if origin is None:
        return IDENTITY
    quaternion = np.empty(4)
    try:
        if "rpy" not in origin.attrib and "quat_xyzw" in origin.attrib:
            quaternion[[1, 2, 3, 0]] = origin.attrib["quat_xyzw"].split()
            mujoco.mju_normalize4(quaternion)
        else:
            mujoco.mju_euler2Quat(quaternion, np.array(origin.get("rpy", "").split(), float), "XYZ")
    except (ValueError, TypeError):
        return IDENTITY
    return (0.0, 0.0, 0.0, *quaternion.tolist())


def _x_axis(robot: Robot, link: str, pose: Pose) -> Pose:
    """Of a pose in that link, in the axes of the root."""
    ahead, seen = compose((0.0, 0.0, 0.0, *pose[3:]), _AHEAD), set()
    while link not in seen and (joint := robot.joint_above(link)) is not None:
        seen.add(link)
        ahead = compose(turn_in_parent(robot, link), ahead)
        link = next((parent.get("link", "") for parent in joint.findall("parent")), "")
    return ahead[:3]


def shares_x_axis(robot: Robot, link: str, pose: Pose, other_link: str) -> bool:
    axes = _x_axis(robot, link, pose), _x_axis(robot, other_link, IDENTITY)
    return bool(np.dot(*axes) > _NEARLY_PARALLEL)
