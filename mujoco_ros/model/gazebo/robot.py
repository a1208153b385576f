"""What the translation of one tag may need to know of the rest of the robot."""

import itertools
import re
from collections.abc import Container
from xml.etree.ElementTree import Element

from mujoco_ros.errors import nearest
from mujoco_ros.model.gazebo.tag import TagError
from mujoco_ros.model.gazebo.tags import Tags

# `names` is a key of MujocoPlugins, and `sensors` a plugin that no tag stands for.
_RESERVED = ("names", "sensors", "joint_control")
_LONGEST_NAME = 100


def _free_name(wanted: str, taken: Container[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_]", "_", wanted)[:_LONGEST_NAME]
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)


class Robot:
    """Its links and joints by name, and what its earlier tags have become."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self.name = element.get("name", "")
        self.links = {link.get("name", ""): link for link in element.findall("link")}
        self.joints = {joint.get("name", ""): joint for joint in element.findall("joint")}
        self.tags = Tags()
        self.topics: dict[str, str] = {}  # The message type of each.
        self.sensor_names: set[str] = set()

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
        name = _free_name(wanted, self.sensor_names)
        self.sensor_names.add(name)
        return name
