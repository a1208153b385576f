"""The plugins by which both Gazebos start ros2_control."""

import re

from mujoco_ros.config import paths
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

_NAME = "ros2_control"


def _path(file: str, robot: Robot) -> str:
    """A package is looked for as for the robot's meshes. A URDF may leave `$(find)` to xacro."""
    if found := re.fullmatch(r"(?:\$\(find (\w+)\)|package://(\w+))/(.*)", file):
        package = paths.package_near(found[1] or found[2], robot.folder, robot.packages)
        return str(package / found[3])
    return file


def _ros2_control(plugin: Tag, robot: Robot) -> Outcome:
    if _NAME in robot.tags.plugins:
        raise TagError("an earlier tag starts the robot's controller manager; keep one of them")
    if robot.element.find("ros2_control") is None:
        raise TagError("the robot has no <ros2_control> block; add one")
    if not (files := plugin.texts("parameters")):
        raise TagError("it has no <parameters>; name the controllers' YAML file there")
    # The description comes from the file itself, and from no node.
    plugin.ignore("robot_param", "robot_param_node", "robot_sim_type")
    remappings = plugin.texts("ros/remapping")
    if name := plugin.text("controller_manager_name"):
        remappings.append(f"controller_manager:__node:={name}")
    settings = {
        "type": _NAME,
        "parameters": [_path(file, robot) for file in files],
        "namespace": plugin.text("ros/namespace").strip("/"),
        "remappings": remappings,
    }
    given = {key: value for key, value in settings.items() if value}
    return Outcome(f"the plugin `{_NAME}`", plugins={_NAME: given})


def _ros_control(plugin: Tag, robot: Robot) -> Outcome:
    raise TagError("it is for ROS 1; use the plugin `ros2_control`, or `joint_trajectory`")


CONTROL_PLUGINS = {
    "gz_ros2_control-system": _ros2_control,
    "ign_ros2_control-system": _ros2_control,
    "gazebo_ros2_control": _ros2_control,
    "gazebo_ros_control": _ros_control,
}
