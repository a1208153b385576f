"""The plugins of both Gazebos that publish joint states and true odometry."""

from mujoco_ros.model.gazebo.bases import Settings, frame, rate
from mujoco_ros.model.gazebo.odometry_sharing import OdometrySharing
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ClassicNode, ros_topic
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

_USUAL_TOPIC = "joint_states"
_SCALAR = ("revolute", "continuous", "prismatic")


def _joint_states(plugin: Tag, robot: Robot, topic: str, publish_rate: float) -> Outcome:
    """On the usual topic it takes the place of the default plugin. There it also has the joints of
    <ros2_control>, which Gazebo's users get from a broadcaster."""
    scalar = [name for name, joint in robot.joints.items() if joint.get("type") in _SCALAR]
    named = plugin.texts("joint_name")
    joints = [name for name in named if name in scalar]
    if named and not joints:
        raise TagError("none of its <joint_name> is a joint that turns or slides; correct them")
    name = robot.plugin_name("joint_states" if topic == _USUAL_TOPIC else "more_joint_states")
    if joints and name == _USUAL_TOPIC:
        controlled = {joint.get("name") for joint in robot.element.findall("ros2_control/joint")}
        joints += [joint for joint in scalar if joint in controlled]
    joints = list(dict.fromkeys(joints))
    settings = {"type": "joint_states", "topic": topic, "rate": publish_rate, "joints": joints}
    often = f"at {publish_rate:g} Hz" if publish_rate else "at every step"
    return Outcome(
        f"the plugin `{name}`: {len(joints) or 'all'} joints on {topic} {often}",
        plugins={name: settings},
        topics={topic: "JointState"},
        left_out=[
            f"its <joint_name> '{name[:80]}', which is no joint that turns or slides"
            for name in named
            if name not in scalar
        ],
    )


def joint_state_system(plugin: Tag, robot: Robot) -> Outcome:
    topic = ros_topic(plugin.text("topic", default=_USUAL_TOPIC))
    outcome = _joint_states(plugin, robot, topic, rate(plugin, "update_rate", 0))
    if not plugin.text("topic"):
        outcome.summary += "; that is ROS's usual name, without the world's and the model's"
    return outcome


def classic_joint_states(plugin: Tag, robot: Robot) -> Outcome:
    if not plugin.texts("joint_name"):
        raise TagError("it has no <joint_name>; name its joints there")
    topic = ClassicNode(plugin).topic(_USUAL_TOPIC)
    return _joint_states(plugin, robot, topic, rate(plugin, "update_rate", 100))


def _true_odometry(plugin: Tag, robot: Robot, own: Settings, publish_rate: float) -> Outcome:
    name = robot.plugin_name("true_odometry")
    own["twist_std"] = plugin.number("gaussian_noise", default=0)
    settings = {"type": "ground_truth", "rate": publish_rate, "publish_tf": False}
    settings |= {f"true_odometry.base.{key}": value for key, value in own.items()}
    summary = f"the plugin `{name}`: the true pose of '{own['body']}' on {own['topic']}"
    if own.get("publish_tf"):
        summary += f", TF {own['frame_id']} -> {own['child_frame_id']}"
    outcome = Outcome(summary, plugins={name: settings}, topics={own["topic"]: "Odometry"})
    for path in ("xyz_offset", "rpy_offset"):
        if any(plugin.numbers(path, f"{path}s", counts=(3,)) or ()):
            outcome.left_out.append(f"its <{path}>")
    return outcome


def _root_link(robot: Robot) -> str:
    children = {child.get("link") for child in robot.element.findall("joint/child")}
    if (root := next((link for link in robot.links if link not in children), None)) is None:
        raise TagError("the robot has no root link")
    return root


def odometry_publisher(plugin: Tag, robot: Robot) -> Outcome:
    if (dimensions := plugin.number("dimensions", default=2)) not in (2, 3):
        raise plugin.error(("dimensions",), "needs 2 or 3")
    plugin.ignore("tf_topic")  # The bridge makes /tf of it.
    sharing = OdometrySharing(robot)
    settings = {
        "body": _root_link(robot),
        "topic": sharing.publisher_topic(plugin),
        "frame_id": frame(plugin, "odom_frame", "odom"),
        "child_frame_id": frame(plugin, "robot_base_frame", "base_footprint"),
        "publish_tf": sharing.publisher_sends_tf(),
        "planar": dimensions == 2,
    }
    outcome = _true_odometry(plugin, robot, settings, rate(plugin, "odom_publish_frequency", 50))
    if not all(map(plugin.text, ("odom_topic", "odom_frame", "robot_base_frame"))):
        outcome.summary += "; the names that it does not give are without the model's name"
    return outcome


def p3d(plugin: Tag, robot: Robot) -> Outcome:
    """A <frame_name> that is no link only renames the world."""
    if not (body := plugin.text("body_name")):
        raise TagError("it has no <body_name>; name a link there")
    robot.link(body)
    world = frame(plugin, "frame_name", "world")
    if world in robot.links and world not in ("world", "map"):
        raise TagError(f"its <frame_name> is the link '{world}'; take that pose from TF instead")
    settings = {
        "body": body,
        "topic": ClassicNode(plugin).topic("odom"),
        "frame_id": world,
        "twist_in_world": True,
    }
    return _true_odometry(plugin, robot, settings, rate(plugin, "update_rate", 0))
