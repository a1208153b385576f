"""`joint_control`: joint and actuator commands, and ros2_control's topic-based hardware."""

from mujoco_ros_plugins.joint_control.plugin import JointControl

__all__ = ["JointControl"]
