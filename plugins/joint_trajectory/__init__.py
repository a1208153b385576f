"""`joint_trajectory`: control_msgs/FollowJointTrajectory, in simulated time."""

from mujoco_ros_plugins.joint_trajectory.controller import JointTrajectory

__all__ = ["JointTrajectory"]
