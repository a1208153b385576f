"""Which of the node's topics go into a recording, and what it says of their types."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mujoco_ros.errors import nearest
from mujoco_ros.recording.format import DEFINITION_SEPARATOR, OWN_CHANNELS, Channel
from mujoco_ros.ros.endpoints.port_registry import PortRegistry, interface
from mujoco_ros.ros.endpoints.ports import PublisherPort

Sink = Callable[[Channel, bytes], None]

# As IDL names them, and as a .msg file does.
_PRIMITIVES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}
_SEQUENCE = re.compile(r"sequence<(.+?)(?:, (\d+))?>")
_ITEM = re.compile(r"([\w/]+)(?:<(\d+)>)?(.*)")


def _as_in_msg_file(declared: str) -> tuple[str, str]:
    """A field's type, and the type of its items."""
    if sequence := _SEQUENCE.fullmatch(declared):
        declared = f"{sequence[1]}[{'<=' + sequence[2] if sequence[2] else ''}]"
    parts = _ITEM.fullmatch(declared)
    assert parts is not None
    item = _PRIMITIVES.get(parts[1], parts[1])
    return f"{item}{'<=' + parts[2] if parts[2] else ''}{parts[3]}", item


def definition(kind: Any) -> str:
    """As in a .msg file, followed by that of each type that it uses. Classes know no constants."""
    texts, waiting, seen = [], [("", kind)], set()
    for name, each in waiting:
        text = f"MSG: {name}\n" if name else ""
        for field, declared in each.get_fields_and_field_types().items():
            whole, item = _as_in_msg_file(declared)
            text += f"{whole} {field}\n"
            if "/" in item and item not in seen:
                seen.add(item)
                waiting.append((item, interface(item.replace("/", "/msg/"))))
        texts.append(text)
    return DEFINITION_SEPARATOR.join(texts)


class RecordedTopics:
    """Hands the messages of the topics that match some globs to a sink. A glob is resolved as a
    topic's name is, unless it starts with `*`."""

    def __init__(self, registry: PortRegistry, globs: Sequence[str], sink: Sink) -> None:
        self._registry = registry
        self._sink = sink
        self._globs = {glob: self._resolve(glob) for glob in globs}
        self._unchecked = list(self._globs)

    def _resolve(self, glob: str) -> str:
        node = self._registry.host.node
        if glob.startswith("~"):
            return f"{node.get_fully_qualified_name()}{glob[1:]}"
        return glob if glob.startswith(("/", "*")) else f"{node.get_namespace().rstrip('/')}/{glob}"

    def tap_for(self, port: PublisherPort) -> Callable[[bytes], None] | None:
        matches = any(fnmatch.fnmatchcase(port.name, glob) for glob in self._globs.values())
        if not matches or port.name in OWN_CHANNELS:
            return None
        name = "/".join([*port.kind.__module__.split(".")[:2], port.kind.__name__])
        channel = Channel(port.name, name, definition(port.kind), port.qos == "latched")
        return partial(self._sink, channel)

    def check(self) -> None:
        """Warns, once, of each glob that matches nothing."""
        names = [port.name for port in self._registry.ports() if isinstance(port, PublisherPort)]
        unchecked, self._unchecked = self._unchecked, []
        for glob in unchecked:
            if not fnmatch.filter(names, self._globs[glob]):
                self._registry.host.log.warning(
                    "'%s' matches no topic that can be recorded so far; there are %s",
                    glob,
                    nearest(glob, names),
                )
