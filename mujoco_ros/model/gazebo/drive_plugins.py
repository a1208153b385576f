"""The rows of the plugin table for drives, joint states and odometry."""

from collections.abc import Callable

from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.tag import Tag
from mujoco_ros.model.gazebo.tags import Outcome

DRIVE_PLUGINS: dict[str, Callable[[Tag, Robot], Outcome]] = {}
