"""What a robot's Gazebo tags have become."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Raises ConfigError unless these settings, with their `type`, are right for a plugin of this name.
PluginCheck = Callable[[str, Mapping[str, Any]], None]


class Note(NamedTuple):
    """Something said about a tag, which is named as in `sensor 'lidar' of 'laser_link'`."""

    tag: str
    text: str


@dataclass
class Outcome:
    """What one tag becomes.

    `summary` completes "it became ...". `settings` has dotted keys, and `plugins` has each
    plugin's settings by its name, with its `type`. `topics` has the message type of each topic that
    it publishes, as in `{"odom": "Odometry"}`. `left_out` says what of the tag is not honoured.
    """

    summary: str
    settings: dict[str, Any] = field(default_factory=dict)
    plugins: dict[str, dict[str, Any]] = field(default_factory=dict)
    topics: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


@dataclass
class Tags:
    """The outcomes of all of a robot's tags. `settings` and `plugins` are as in `Outcome`."""

    settings: dict[str, Any] = field(default_factory=dict)
    plugins: dict[str, dict[str, Any]] = field(default_factory=dict)
    became: list[Note] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [f"left out: {note.tag}: {note.text}" for note in self.left_out]
