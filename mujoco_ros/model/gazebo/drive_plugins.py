"""The rows of the plugin table for drives, joint states and odometry."""

from collections.abc import Callable

from mujoco_ros.model.gazebo import classic_drives, drive_systems, state_plugins
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.tag import Tag
from mujoco_ros.model.gazebo.tags import Outcome

DRIVE_PLUGINS: dict[str, Callable[[Tag, Robot], Outcome]] = {
    "gz-sim-diff-drive-system": drive_systems.diff_drive,
    "gz-sim-ackermann-steering-system": drive_systems.ackermann_steering,
    "gz-sim-mecanum-drive-system": drive_systems.mecanum_drive,
    "gz-sim-velocity-control-system": drive_systems.velocity_control,
    "gz-sim-odometry-publisher-system": state_plugins.odometry_publisher,
    "gz-sim-joint-state-publisher-system": state_plugins.joint_state_system,
    "gazebo_ros_diff_drive": classic_drives.diff_drive,
    "gazebo_ros_ackermann_drive": classic_drives.ackermann_drive,
    "gazebo_ros_planar_move": classic_drives.planar_move,
    "gazebo_ros_joint_state_publisher": state_plugins.classic_joint_states,
    "gazebo_ros_p3d": state_plugins.p3d,
}
