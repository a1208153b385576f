"""What the drives of both Gazebos share on their way to a plugin for a mobile base."""

from typing import Any

from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

Settings = dict[str, Any]


def hinges(plugin: Tag, robot: Robot, path: str, default: str = "") -> list[str]:
    """The joints that an element names, which may be repeated."""
    names = list(dict.fromkeys(plugin.texts(path))) or [default]
    if names == [""]:
        raise TagError(f"it has no <{path}>; name the joint there")
    for name in names:
        if (kind := robot.joint(name).get("type")) not in ("revolute", "continuous"):
            raise TagError(f"its <{path}> '{name}' is {kind}; make it revolute or continuous")
    return names


def frame(plugin: Tag, path: str, default: str) -> str:
    """TF refuses a leading slash."""
    return plugin.text(path).strip("/") or default


def rate(plugin: Tag, path: str, default: float) -> float:
    """For both Gazebos, as for us, 0 is every step. So is less."""
    return max(plugin.number(path, default=default), 0.0)


def as_plugin(kind: str, robot: Robot, settings: Settings, *remarks: str) -> Outcome:
    """Neither Gazebo times a command out."""
    name = robot.plugin_name(kind)
    parts = [f"commands on {settings['cmd_vel_topic']}, without a timeout"]
    topics = {}
    if settings.get("enable_odom", True):
        parts.append(f"odometry on {settings['odom_topic']}")
        topics[settings["odom_topic"]] = "Odometry"
    if settings.get("enable_odom_tf", True):
        base = settings.get("base_frame_id") or "the root link"
        parts.append(f"TF {settings['odom_frame_id']} -> {base}")
    summary = "; ".join([f"the plugin `{name}`: {', '.join(parts)}", *remarks])
    plugin = {"type": kind, "cmd_vel_timeout": 0.0, **settings}
    return Outcome(summary, plugins={name: plugin}, topics=topics)
