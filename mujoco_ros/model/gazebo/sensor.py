"""What all kinds of <sensor> share: a mount, a frame, a rate, topics and noise."""

from typing import Any

from mujoco_ros.config.settings import IDENTITY
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ClassicNode, ros_topic
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

_NO_TOPIC = ("", "__default__", "__default_topic__")
# These change nothing in what a ROS user gets.
_NEEDLESS = ("always_on", "alwaysOn", "visualize", "enable_metrics", "pose")
_NEEDLESS_IN_PLUGIN = ("always_on", "alwaysOn", "ros/qos")
# Of ROS 1, which the plugins for ROS 2 do not read.
_OF_ROS_1 = ("updateRate", "updateRateHZ", "topicName", "bodyName", "frameName")
_FRAMES = ("gz_frame_id", "ignition_frame_id", "frame_id")


class Sensor:
    """One sensor on its way to an `outcome`. It is for Gazebo Classic if it has a ROS `plugin`."""

    def __init__(self, tag: Tag, robot: Robot) -> None:
        self.tag = tag
        self.robot = robot
        self.outcome = Outcome("")
        self.plugin: Tag | None = None
        self._find_plugin()
        self.name = robot.sensor_name(tag.name or tag.element.get("type", "sensor"))
        self.link = tag.reference
        self.pose = tag.pose()
        self._remarks: list[str] = []
        tag.ignore(*_NEEDLESS)

    def _find_plugin(self) -> None:
        for plugin in self.tag.children("plugin"):
            if self.plugin is None and plugin.file.startswith("gazebo_ros"):
                self.plugin = plugin
                plugin.ignore(*_NEEDLESS_IN_PLUGIN, *_OF_ROS_1)
            else:
                self.leave_out_plugin(plugin)

    def leave_out_plugin(self, plugin: Tag) -> None:
        """The sensor then publishes as it would without."""
        plugin.ignore(".", "*")
        self.outcome.left_out.append(f"its plugin '{plugin.file[:80]}'")
        if plugin is self.plugin:
            self.plugin = None

    def mount(self) -> dict[str, Any]:
        """Its `body` and `pose`, as settings."""
        if not self.link:
            raise TagError("it is on no link; give its <gazebo> block a `reference`")
        self.robot.link(self.link)
        pose = self.tag.element.find("pose")
        if pose is not None and pose.get("relative_to", "") not in ("", self.link):
            raise TagError(f"its <pose> has a `relative_to`; give it in the link '{self.link}'")
        return {"body": self.link} | ({"pose": list(self.pose)} if self.pose != IDENTITY else {})

    def rate(self, default: float) -> float:
        """In Gazebo, one without a rate runs as fast as it can."""
        rate = self.tag.number("update_rate", "updateRate", default=0)
        if rate == 0:
            self._remarks.append("rate")
        return rate or default

    def named_frame(self) -> str:
        """Empty if the file names none. A Classic plugin's is its link, unless it says another."""
        frame = self.tag.text(*_FRAMES)
        if self.plugin:
            frame = self.plugin.text("frame_name", "frameName", default=self.link)
        return frame.strip("/")

    def frame(self, named: str) -> dict[str, Any]:
        """Its `frame_id` and `publish_tf`. Links are robot_state_publisher's to send."""
        if not named:
            self._remarks.append("frame")
        own = self.link if self.pose == IDENTITY else self.robot.free_frame(f"{self.name}_frame")
        frame = named or own
        return {"frame_id": frame, "publish_tf": self.robot.claim_frame(frame)}

    def choose_frame(self) -> None:
        self._remarks.append("frame")

    def classic_topic(self, name: str, *of_ros_1: str) -> str:
        """`of_ros_1` are the elements that name it in a plugin which has no <ros>."""
        assert self.plugin is not None
        self.tag.ignore("topic", "*/topic")  # Those are Gazebo's own, and not on ROS.
        old_name = self.plugin.text(*of_ros_1) if self.plugin.child("ros") is None else ""
        return ClassicNode(self.plugin).topic(old_name or name)

    def named_topic(self, *paths: str) -> str:
        text = self.tag.text(*paths)
        return "" if text in _NO_TOPIC else ros_topic(text)

    def topic(self, leaf: str, usual: str = "", paths: tuple[str, ...] = ("topic",)) -> str:
        """The file's. Else the `usual` one if nobody else has it, or else `<name>/<leaf>`."""
        if named := self.named_topic(*paths):
            return named
        self._remarks.append("topic")
        is_free = usual and usual not in self.robot.topics and not self.robot.names_topic(usual)
        return usual if is_free else ros_topic(self.name, leaf)

    def publish(self, topic: str, kind: str, may_share: bool = False) -> str:
        """Returns the topic, or another in its place if an earlier tag has it."""
        taken = self.robot.topics | self.outcome.topics
        wanted = topic
        while topic in taken and not (may_share and taken[topic] == kind):
            topic = ros_topic(self.name, topic)
        if topic != wanted:
            self.outcome.left_out.append(f"its topic {wanted}, which is taken; it has {topic}")
        self.outcome.topics[topic] = kind
        return topic

    def finish(self, what: str, frame: str, rate: float) -> Outcome:
        topics = ", ".join(f"{kind} on {topic}" for topic, kind in self.outcome.topics.items())
        summary = f"{what}: {topics}, in frame {frame}, at {rate:g} Hz"
        if self._remarks:
            summary += f" (chosen here, as the file names none: {', '.join(self._remarks)})"
        self.outcome.summary = summary
        return self.outcome


def gaussian(noise: Tag | None) -> tuple[float, float]:
    """The mean and the deviation of a <noise>. A bias counts with its mean alone."""
    if noise is None:
        return 0.0, 0.0
    kind = noise.text("type") or noise.element.get("type", "gaussian")
    if kind == "none":
        noise.ignore(".", "*")
        return 0.0, 0.0
    if not kind.startswith("gaussian"):
        raise TagError(f"its noise is of type '{kind[:40]}'; write gaussian or none")
    noise.ignore("dynamic_bias_correlation_time")
    noise.ignore_zeros("bias_stddev", "dynamic_bias_stddev", "precision")
    mean = noise.number("mean", default=0) + noise.number("bias_mean", default=0)
    return mean, noise.number("stddev", default=0)
