"""The topics of both Gazebos as ROS names.

All come out relative, so that a robot's namespace goes before them. Without one, `scan` is `/scan`.
"""

import re

from mujoco_ros.model.gazebo.tag import Tag, TagError

_LONGEST_TOPIC = 200  # Characters. DDS takes 255, with its own prefix and our namespaces.


def ros_topic(*parts: str) -> str:
    """The parts, joined. What ROS forbids becomes `_`, and a leading digit gets an `n`."""
    tokens = [token for part in parts for token in part.split("/") if token not in ("", "~")]
    tokens = [re.sub(r"[^A-Za-z0-9_]", "_", token) for token in tokens]
    topic = "/".join(f"n{token}" if token[0].isdigit() else token for token in tokens)
    if not 0 < len(topic) <= _LONGEST_TOPIC:
        raise TagError(f"its topic '{topic[:40]}' must have 1 to {_LONGEST_TOPIC} characters")
    return topic


class ClassicNode:
    """The ROS node of a Gazebo Classic plugin, as its <ros> element sets it up."""

    def __init__(self, plugin: Tag) -> None:
        self.name = plugin.name
        self.namespace = plugin.text("ros/namespace", "robotNamespace").strip("/")
        self._remappings: dict[str, str] = {}
        for rule in plugin.texts("ros/remapping", "ros/argument"):
            old, separator, new = (part.strip() for part in rule.partition(":="))
            if not separator and rule.startswith("-"):
                continue  # As `--ros-args` or `-r`.
            if not (old and new):
                raise TagError(f"the remapping '{rule[:80]}' is not of the form old:=new")
            old = old.split()[-1].rpartition(":")[2].removeprefix("//")
            if old == "__ns":
                self.namespace = new.strip("/")
            elif old in ("__node", "__name"):
                self.name = new
            else:
                self._remappings.setdefault(old, new)

    def topic(self, name: str) -> str:
        """Where the plugin's own name for a topic, such as `odom` or `~/out`, ends up."""
        full = self._expand(name)
        for old, new in self._remappings.items():
            if self._expand(old) == full:
                return self._expand(new)
        return full

    def _expand(self, name: str) -> str:
        if name.startswith("/"):
            return ros_topic(name)
        if name.startswith("~"):
            return ros_topic(self.namespace, self.name, name[1:])
        return ros_topic(self.namespace, name)
