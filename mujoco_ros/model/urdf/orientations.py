"""`quat_xyzw`, which may stand for `rpy` in any <origin> from URDF 1.1 on."""

import math
from xml.etree.ElementTree import Element

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.document import about, numbers


def roll_pitch_yaw(turn: NDArray[np.float64]) -> tuple[float, float, float]:
    """Roll goes by what is left after the yaw, so a pitch of 90 degrees loses no precision."""
    yaw = math.atan2(turn[1, 0], turn[0, 0])
    ahead = math.cos(yaw) * turn[0] + math.sin(yaw) * turn[1]
    left = math.cos(yaw) * turn[1] - math.sin(yaw) * turn[0]
    return math.atan2(-left[2], left[1]), math.atan2(-turn[2, 0], ahead[0]), yaw


def _roll_pitch_yaw(origin: Element) -> tuple[float, float, float]:
    quaternion = np.roll(numbers(origin, "quat_xyzw", 0, 0, 0, 1), 1)
    if not (length := math.hypot(*quaternion)):
        raise ValueError(
            f'<origin quat_xyzw="{origin.get("quat_xyzw")}"> is no rotation; write 0 0 0 1 for none'
        )
    turn = np.empty((3, 3))
    mujoco.mju_quat2Mat(turn.reshape(9), quaternion / length)
    return roll_pitch_yaw(turn)


def quaternions_to_angles(source: ModelSource, robot: Element) -> None:
    """Rewrites the origins, so that all later steps read `rpy`. One with both stays as it is."""
    for part in (*robot.findall("link"), *robot.findall("joint")):
        with about(source, part):
            for origin in part.findall(".//origin[@quat_xyzw]"):
                if "rpy" not in origin.attrib:
                    origin.set("rpy", " ".join(map(repr, _roll_pitch_yaw(origin))))
                    del origin.attrib["quat_xyzw"]
