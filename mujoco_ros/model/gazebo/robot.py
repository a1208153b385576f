"""What the translation of one tag may need to know of the rest of the robot."""

import itertools
import re
from collections.abc import Collection, Container, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from mujoco_ros.errors import nearest
from mujoco_ros.model.gazebo.tag import TagError
from mujoco_ros.model.gazebo.tags import Tags

# `names` is a key of MujocoPlugins, and `sensors` a plugin that no tag stands for.
_RESERVED = ("names", "sensors", "joint_control")
_LONGEST_NAME = 100
# What a node has before any tag.
_TOPICS = {
    "joint_states": "JointState",
    "tf": "TFMessage",
    "tf_static": "TFMessage",
    "clock": "Clock",
    "rosout": "Log",
    "diagnostics": "DiagnosticArray",
    "parameter_events": "ParameterEvent",
    "cmd_vel": "Twist",
}


def _free_name(wanted: str, taken: Container[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_]", "_", wanted)[:_LONGEST_NAME]
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)


class Robot:
    """Its links and joints by name, and what its earlier tags have become.

    `taken` are the names of cameras and sensors that come from elsewhere.
    """

    def __init__(
        self, element: Element, taken: Collection[str], folder: Path, packages: Sequence[Path]
    ) -> None:
        self.element = element
        self.folder = folder  # Of its file.
        self.packages = packages  # As model.package_paths.
        self.name = element.get("name", "")
        self.links = {link.get("name", ""): link for link in element.findall("link")}
        self.joints = {joint.get("name", ""): joint for joint in element.findall("joint")}
        self.tags = Tags()
        self.topics = dict(_TOPICS)  # The message type of each.
        self.camera_pixels: list[int] = []
        in_mujoco_block = (part.get("name", "") for part in element.iterfind("mujoco//*"))
        self._sensor_names = {*taken, *in_mujoco_block}
        self._frames = {"world", "odom", "map", *self.links}
        self._named_topics = {(topic.text or "").strip("/ \n") for topic in element.iter("topic")}
        self._joints_above = {
            child.get("link", ""): joint
            for joint in self.joints.values()
            for child in joint.findall("child")
        }

    def link(self, name: str) -> Element:
        if name not in self.links:
            raise TagError(f"no such link '{name}'; the robot has {nearest(name, self.links)}")
        return self.links[name]

    def joint(self, name: str) -> Element:
        if name not in self.joints:
            raise TagError(f"no such joint '{name}'; the robot has {nearest(name, self.joints)}")
        return self.joints[name]

    def plugin_name(self, wanted: str) -> str:
        """As `diff_drive`, or `diff_drive_2` if an earlier tag has that."""
        return _free_name(wanted, {*_RESERVED, *self.tags.plugins})

    def sensor_name(self, wanted: str) -> str:
        """One that no other sensor has, and that can stand in a setting's key."""
        name = _free_name(wanted, self._sensor_names)
        self._sensor_names.add(name)
        return name

    def joint_above(self, link: str) -> Element | None:
        return self._joints_above.get(link)

    def names_topic(self, topic: str) -> bool:
        """Whether any tag asks for it, even a later one."""
        return topic in self._named_topics

    def free_frame(self, wanted: str) -> str:
        return _free_name(wanted, self._frames)

    def claim_frame(self, frame: str) -> bool:
        """Whether it is the caller's to send: it is no link, and no earlier tag sends it."""
        is_free = frame not in self._frames
        self._frames.add(frame)
        return is_free
