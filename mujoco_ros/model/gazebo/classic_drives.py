"""The plugins of Gazebo Classic for ROS 2 that drive a base."""

from mujoco_ros.model.gazebo.bases import Settings, as_plugin, frame, hinges, rate
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ClassicNode
from mujoco_ros.model.gazebo.tag import Tag
from mujoco_ros.model.gazebo.tags import Outcome

_UNKNOWN = 1e12  # The variance of what does not change in a plane.
_ENCODERS = 0  # As an <odometry_source>. The default is the true pose.
_FROM_ZERO = "its odometry starts at zero, and is not the true pose that `ground_truth` has"


def _shared(plugin: Tag, publishes_unasked: bool, publish_rate: float) -> Settings:
    node = ClassicNode(plugin)
    variances = [
        plugin.number("covariance_x", default=1e-5),
        plugin.number("covariance_y", default=1e-5),
        *[_UNKNOWN] * 3,
        plugin.number("covariance_yaw", default=1e-3),
    ]
    return {
        "cmd_vel_topic": node.topic("cmd_vel"),
        "odom_topic": node.topic("odom"),
        "enable_odom": plugin.flag("publish_odom", default=publishes_unasked),
        "enable_odom_tf": plugin.flag("publish_odom_tf", default=publishes_unasked),
        "publish_rate": publish_rate,
        "odom_frame_id": frame(plugin, "odometry_frame", "odom"),
        "base_frame_id": frame(plugin, "robot_base_frame", "base_footprint"),
        "pose_covariance_diagonal": variances,
        "twist_covariance_diagonal": list(variances),
    }


def _wheel_frames(plugin: Tag) -> list[str]:
    if plugin.flag("publish_wheel_tf", default=False):
        return ["robot_state_publisher makes the wheels' TF of `joint_states`"]
    return []


def _limit_torque(outcome: Outcome, wheels: list[str], torque: float) -> None:
    for wheel in wheels:
        if "." in wheel:  # It could not stand in a setting's key.
            outcome.left_out.append(f"its <max_wheel_torque> for '{wheel}', whose name has a dot")
        else:
            outcome.settings[f"model.joints.{wheel}.effort"] = torque


def diff_drive(plugin: Tag, robot: Robot) -> Outcome:
    """Each pair of wheels has a separation and a diameter. The first pair's count for all."""
    plugin.ignore("num_wheel_pairs")
    left, right = hinges(plugin, robot, "left_joint"), hinges(plugin, robot, "right_joint")
    settings = _shared(plugin, False, rate(plugin, "update_rate", 100)) | {
        "left_wheel_names": left,
        "right_wheel_names": right,
        "wheel_separation": plugin.number("wheel_separation", default=0.34),
        "wheel_radius": plugin.number("wheel_diameter", default=0.15) / 2,
    }
    if acceleration := plugin.number("max_wheel_acceleration", default=0):
        settings["max_wheel_acceleration"] = acceleration
    remarks = _wheel_frames(plugin)
    if plugin.number("odometry_source", default=1) != _ENCODERS:
        remarks.append(_FROM_ZERO)
    outcome = as_plugin("diff_drive", robot, settings, *remarks)
    _limit_torque(outcome, [*left, *right], plugin.number("max_wheel_torque", default=5))
    for path in ("wheel_separation", "wheel_diameter"):
        if len(set(plugin.texts(path))) > 1:
            outcome.left_out.append(f"its later <{path}>; the first counts for all wheels")
    return outcome


def ackermann_drive(plugin: Tag, robot: Robot) -> Outcome:
    """It drives the rear wheels, and the front ones roll freely."""
    plugin.ignore("front_left_joint", "front_right_joint")
    for part in ("left_steering", "right_steering", "linear_velocity"):
        plugin.ignore(f"{part}_pid_gain", f"{part}_i_range")
    paths = ("rear_left_joint", "rear_right_joint", "left_steering_joint", "right_steering_joint")
    left, right, *steering = (hinges(plugin, robot, path, default=path) for path in paths)
    speed = plugin.number("max_speed", default=20)
    settings = _shared(plugin, False, rate(plugin, "update_rate", 100)) | {
        "left_wheel_names": left,
        "right_wheel_names": right,
        "steering_joint_names": [*steering[0], *steering[1]],
        "max_steering_angle": plugin.number("max_steer", default=0.6),
        "angular_is_steering": True,
        "linear.min_velocity": -speed,
        "linear.max_velocity": speed,
    }
    remarks = ("angular.z is the steering angle", "motors stand for its PID gains", _FROM_ZERO)
    outcome = as_plugin("ackermann_drive", robot, settings, *remarks, *_wheel_frames(plugin))
    for topic in ("distance", "steerangle"):
        if plugin.flag(f"publish_{topic}", default=False):
            outcome.left_out.append(f"its topic `{topic}`")
    return outcome


def planar_move(plugin: Tag, robot: Robot) -> Outcome:
    plugin.ignore("update_rate")  # How often it sets the velocity.
    settings = _shared(plugin, True, rate(plugin, "publish_rate", 20))
    return as_plugin("planar_move", robot, settings, _FROM_ZERO)
