"""Turns a robot's sensors and plugins into settings."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.config import layers
from mujoco_ros.config.config import Config
from mujoco_ros.errors import ConfigError, some_of
from mujoco_ros.model.gazebo.plugin_table import find_row
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.sensor_table import translate_sensor
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Note, Outcome, PluginCheck, Tags

_UNREAD_SHOWN = 12


def _walk(robot: Element) -> Iterator[Tag]:
    """The oldest Gazebo wrote <sensor:camera> and <controller:...>."""
    for block in robot.findall("gazebo"):
        for child in block:
            if child.tag.partition(":")[0] in ("sensor", "plugin", "controller"):
                yield Tag(child, block.get("reference", "").strip())


def _is_sensor(tag: Tag) -> bool:
    return tag.element.tag.startswith("sensor")


def _label(tag: Tag) -> str:
    if not _is_sensor(tag):
        return f"plugin '{(tag.element.get('filename') or tag.name)[:80]}'"
    return f"sensor '{tag.name[:80]}'" + (f" of '{tag.reference[:80]}'" if tag.reference else "")


def _translate(tag: Tag, robot: Robot) -> Outcome:
    if _is_sensor(tag):
        return translate_sensor(tag, robot)
    return find_row(tag)(tag, robot)


def _check(outcome: Outcome, robot: Robot, check_plugin: PluginCheck) -> None:
    """Raises if its settings would fail a load."""
    Config.of(layers.flatten(outcome.settings))
    for name, settings in outcome.plugins.items():
        check_plugin(name, settings)
    for topic, kind in outcome.topics.items():
        if (other := robot.topics.get(topic, kind)) != kind:
            raise TagError(f"an earlier tag publishes {other} on its topic {topic}; rename one")


def _add(tag: Tag, robot: Robot, check_plugin: PluginCheck) -> None:
    tags, label = robot.tags, _label(tag)
    try:
        outcome = _translate(tag, robot)
        _check(outcome, robot, check_plugin)
    except (TagError, ConfigError, ArithmeticError) as error:
        tags.left_out.append(Note(label, str(error)))
        return
    robot.topics |= outcome.topics
    tags.settings |= outcome.settings
    for name, settings in outcome.plugins.items():
        tags.plugins.setdefault(name, {}).update(settings)
    tags.became.append(Note(label, outcome.summary))
    if unread := tag.unread():
        outcome.left_out.append(f"its {some_of(unread, _UNREAD_SHOWN)}")
    tags.left_out += [Note(label, text) for text in outcome.left_out]


def translate(
    element: Element,
    check_plugin: PluginCheck,
    taken: Collection[str],
    folder: Path,
    packages: Sequence[Path],
) -> Tags:
    """A tag that is faulty or unknown gives no settings, and is listed as left out."""
    robot, found = Robot(element, taken, folder, packages), list(_walk(element))
    for tag in found[: limits.GAZEBO_TAGS]:
        _add(tag, robot, check_plugin)
    if rest := found[limits.GAZEBO_TAGS :]:
        reason = f"a robot may have {limits.GAZEBO_TAGS} sensors and plugins"
        robot.tags.left_out.append(Note(some_of(map(_label, rest)), reason))
    return robot.tags


def leave_out(element: Element, reason: str) -> Tags:
    """For tags that are not honoured: one note for them all."""
    labels = some_of(map(_label, _walk(element)), _UNREAD_SHOWN)
    return Tags(left_out=[Note(labels, reason)] if labels else [])
