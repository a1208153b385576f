"""Measures YAML against the limits, before any value is built from it."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from mujoco_ros import limits
from mujoco_ros.errors import ConfigError

_FAST_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


@dataclass(frozen=True)
class Size:
    """How much a piece of YAML holds, with each alias written out."""

    values: int = 0
    characters: int = 0


@dataclass
class _Collection:
    """A list or a mapping that has begun, with the counts at its start."""

    anchor: str | None
    values: int
    characters: int
    is_mapping: bool
    children: int = 0


class _Meter:
    """Adds up one file's events, and refuses at the first that is past a limit."""

    def __init__(self, path: Path, earlier: Size) -> None:
        self._path = path
        self._values = earlier.values
        self._characters = earlier.characters
        self._open: list[_Collection] = []
        self._anchors: dict[str | None, Size] = {}

    def measure(self, content: bytes, loader: type) -> Size:
        for event in yaml.parse(content, loader):
            if isinstance(event, yaml.NodeEvent):
                self._begin(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = self._open.pop()
                self._anchors[ended.anchor] = Size(
                    self._values - ended.values, self._characters - ended.characters
                )
        return Size(self._values, self._characters)

    def _begin(self, event: yaml.NodeEvent) -> None:
        is_key = False
        if self._open:
            parent = self._open[-1]
            is_key = parent.is_mapping and parent.children % 2 == 0
            parent.children += 1
        if len(self._open) > limits.CONFIG_DEPTH:
            raise ConfigError(f"{self._path}: nested more than {limits.CONFIG_DEPTH} deep")
        if isinstance(event, yaml.ScalarEvent):
            if event.anchor:
                self._anchors[event.anchor] = Size(1, len(event.value))
            self._add(0 if is_key else 1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            if any(collection.anchor == event.anchor for collection in self._open):
                raise ConfigError(
                    f"{self._path}: nested more than {limits.CONFIG_DEPTH} deep:"
                    " an alias lies within its own anchor"
                )
            size = self._anchors.get(event.anchor, Size(1))  # Reading refuses an unknown one.
            self._add(size.values, size.characters)
        else:
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self._open.append(_Collection(event.anchor, self._values, self._characters, is_mapping))
            self._add(1, 0)

    def _add(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > limits.CONFIG_VALUES:
            raise ConfigError(f"{self._path}: more than {limits.CONFIG_VALUES} values")
        if self._characters > limits.CONFIG_BYTES:
            raise ConfigError(
                f"{self._path}: larger than {limits.CONFIG_BYTES} bytes,"
                " with its aliases written out and the files that name it"
            )


def measure(path: Path, content: bytes, earlier: Size) -> Size:
    """The size of the file and of what was read earlier. Raises ConfigError or YAMLError."""
    try:
        return _Meter(path, earlier).measure(content, _FAST_LOADER)
    except yaml.YAMLError:  # libyaml refuses a few spellings that PyYAML reads, such as `{a:[1]}`.
        return _Meter(path, earlier).measure(content, yaml.SafeLoader)
