"""The systems of the present Gazebo that drive a base.

Their default topics and frames start with the model's name, and a bridge gives them their usual
names in ROS. Those are the defaults here.
"""

import math

from mujoco_ros.model.gazebo.bases import Settings, as_plugin, frame, hinges, rate
from mujoco_ros.model.gazebo.odometry_sharing import OdometrySharing
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ros_topic
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

_WHEEL_RADIUS = 0.2
_NAMED_BY_US = "the names that it does not give are ROS's usual ones, without the model's name"


def _limits(plugin: Tag, by_kind: bool) -> Settings:
    """<max_velocity> bounds both kinds of motion. With `by_kind`, <max_linear_velocity> wins."""
    settings = {}
    for kind in ("linear", "angular"):
        for quantity in ("velocity", "acceleration"):
            for end in ("min", "max"):
                own = [f"{end}_{kind}_{quantity}"] if by_kind else []
                if (value := plugin.optional_number(*own, f"{end}_{quantity}")) is not None:
                    settings[f"{kind}.{end}_{quantity}"] = value
    return settings


def _wheeled(kind: str, plugin: Tag, robot: Robot, own: Settings, *remarks: str) -> Outcome:
    sharing = OdometrySharing(robot)
    plugin.ignore("tf_topic")  # The bridge makes /tf of it.
    settings = {
        "cmd_vel_topic": ros_topic(plugin.text("topic", default="cmd_vel")),
        "odom_topic": sharing.drive_topic(plugin),
        "publish_rate": rate(plugin, "odom_publish_frequency", 50),
        "odom_frame_id": frame(plugin, "frame_id", "odom"),
        "base_frame_id": frame(plugin, "child_frame_id", ""),
        "enable_odom_tf": not sharing.publisher_sends_tf(),
        "wheel_radius": plugin.number("wheel_radius", default=_WHEEL_RADIUS),
        **own,
    }
    if not all(map(plugin.text, ("topic", "odom_topic", "frame_id", "child_frame_id"))):
        remarks += (_NAMED_BY_US,)
    return as_plugin(kind, robot, settings, *remarks)


def _sides(plugin: Tag, robot: Robot) -> Settings:
    sides = ("left", "right")
    return {f"{side}_wheel_names": hinges(plugin, robot, f"{side}_joint") for side in sides}


def diff_drive(plugin: Tag, robot: Robot) -> Outcome:
    settings = _sides(plugin, robot) | _limits(plugin, by_kind=True)
    settings["wheel_separation"] = plugin.number("wheel_separation", default=1.0)
    return _wheeled("diff_drive", plugin, robot, settings)


def ackermann_steering(plugin: Tag, robot: Robot) -> Outcome:
    for path in ("steering_only", "use_actuator_msg"):
        if plugin.flag(path, default=False):
            raise TagError(
                f"with <{path}> it takes an angle; command the joints by `joint_control`"
            )
    plugin.ignore("wheel_base", "wheel_separation", "kingpin_width", "steer_p_gain")
    settings = _sides(plugin, robot) | _limits(plugin, by_kind=False)
    settings["steering_joint_names"] = [
        *hinges(plugin, robot, "left_steering_joint"),
        *hinges(plugin, robot, "right_steering_joint"),
    ]
    # Its tightest turn has the wheelbase over the sine of the limit as its radius, not the tangent.
    limit = plugin.number("steering_limit", default=0.5)
    settings["max_steering_angle"] = round(math.atan(math.sin(limit)), 6)
    settings["cmd_vel_topic"] = ros_topic(plugin.text("topic", "sub_topic", default="cmd_vel"))
    remark = "its wheelbase and track are measured in the model, and motors steer"
    return _wheeled("ackermann_drive", plugin, robot, settings, remark)


def mecanum_drive(plugin: Tag, robot: Robot) -> Outcome:
    plugin.ignore("wheelbase", "wheel_separation")
    corners = ("front_left", "front_right", "back_left", "back_right")
    wheels = [name for corner in corners for name in hinges(plugin, robot, f"{corner}_joint")]
    settings = {"mecanum_wheel_names": wheels} | _limits(plugin, by_kind=False)
    remark = "the base is pushed, and its wheels turn along"
    return _wheeled("planar_move", plugin, robot, settings, remark)


def velocity_control(plugin: Tag, robot: Robot) -> Outcome:
    settings = {
        "cmd_vel_topic": ros_topic(plugin.text("topic", default="cmd_vel")),
        "enable_odom": False,
        "enable_odom_tf": False,
    }
    remarks = [] if plugin.text("topic") else [_NAMED_BY_US]
    outcome = as_plugin("planar_move", robot, settings, *remarks)
    outcome.left_out.append("its commands out of the plane: linear.z, angular.x and angular.y")
    return outcome
