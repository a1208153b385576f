"""`ros2_control`: the user's controllers, in a real controller manager that physics waits for."""

from mujoco_ros_plugins.ros2_control.plugin import Ros2Control

__all__ = ["Ros2Control"]
