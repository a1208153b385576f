"""`gripper`: control_msgs/GripperCommand, or ParallelGripperCommand."""

from mujoco_ros_plugins.gripper.controller import Gripper, GripperSettings

__all__ = ["Gripper", "GripperSettings"]
