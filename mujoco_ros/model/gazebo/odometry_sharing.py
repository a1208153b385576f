"""Which of a drive and an OdometryPublisher gets `odom` and the TF, in a robot that has both.

In Gazebo the bridge's settings decide that. Here the drive does, unless only the other asks for it.
"""

from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ros_topic
from mujoco_ros.model.gazebo.tag import Tag

_DRIVES = ("diff-drive", "ackermann-steering", "mecanum-drive")


def _system(robot: Robot, *systems: str) -> Tag | None:
    files = [f"gz-sim-{system}-system" for system in systems]
    plugins = map(Tag, robot.element.findall("gazebo/plugin"))
    return next((plugin for plugin in plugins if plugin.file in files), None)


def _wish_for_tf(plugin: Tag) -> tuple[bool, bool]:
    """The greater wins."""
    topic = plugin.text("tf_topic")
    return topic.strip("/") == "tf", bool(topic)


def _topic(plugin: Tag, rival: Tag | None, rival_default: str, aside: str) -> str:
    if stated := plugin.text("odom_topic"):
        return ros_topic(stated)
    is_taken = rival and rival.text("odom_topic", default=rival_default).strip("/") == "odom"
    return aside if is_taken else "odom"


class OdometrySharing:
    """It goes by the tags themselves, so that their order does not matter."""

    def __init__(self, robot: Robot) -> None:
        self._drive = _system(robot, *_DRIVES)
        self._publisher = _system(robot, "odometry-publisher")

    def drive_topic(self, drive: Tag) -> str:
        return _topic(drive, self._publisher, "", "odom/wheels")

    def publisher_topic(self, publisher: Tag) -> str:
        return _topic(publisher, self._drive, "odom", "odom/true")

    def publisher_sends_tf(self) -> bool:
        if self._publisher is None or self._drive is None:
            return self._publisher is not None
        return _wish_for_tf(self._publisher) > _wish_for_tf(self._drive)
