"""The conditions under `scenario.success` and `scenario.failure`, as they are written."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.config import values
from mujoco_ros.errors import ConfigError, nearest

HOLD = "hold"
_COMBINING = ("all", "any", "not")
# What each test takes. Those in _NUMBERS are numbers, and the others names.
_ARGUMENTS = {
    "near": ("a", "b", "metres"),
    "inside": ("a", "b"),
    "touching": ("a", "b"),
    "above": ("a", "z"),
    "below": ("a", "z"),
    "at_rest": ("a",),
    "joint": ("name", "low", "high"),
    "python": ("module:function",),
}
_NUMBERS = ("metres", "z", "low", "high")
KINDS = (*_ARGUMENTS, *_COMBINING)


@dataclass(frozen=True)
class Condition:
    """A test with its `arguments`, or a combination of `parts`. It counts once it has been true
    for `hold` seconds. `path` tells it from the others, and `folder` is that of its file."""

    kind: str
    arguments: tuple[Any, ...]
    parts: tuple["Condition", ...]
    hold: float
    path: str
    place: str
    folder: Path

    def walk(self) -> Iterator["Condition"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def _number(value: object) -> float:
    if math.isnan(number := values.as_float(value)):
        raise ValueError(f"needs a number, not {values.show(value)}")
    return number


def _arguments(kind: str, value: Any) -> tuple[Any, ...]:
    wanted = _ARGUMENTS[kind]
    separators = r"[,\s]+" if len(wanted) > 1 else values.BETWEEN_NAMES
    given = [] if value is None else values.as_list(value, separators)
    if len(given) != len(wanted):
        form = f"[{', '.join(wanted)}]" if len(wanted) > 1 else wanted[0]
        raise ValueError(f"needs {form}, not {values.show(value)}")
    read = tuple(
        _number(each) if name in _NUMBERS else values.as_text(each)
        for name, each in zip(wanted, given, strict=True)
    )
    if kind == "near" and float(read[2]) < 0:
        raise ValueError(f"needs a distance of 0 or more, not {read[2]}")
    if kind == "joint" and float(read[1]) > float(read[2]):
        raise ValueError(f"has its ends the wrong way round; write {read[2]}, {read[1]}")
    if wanted[:2] == ("a", "b") and read[0] == read[1]:
        raise ValueError(f"needs two different things, not '{read[0]}' twice")
    return read


def _hold(value: Any) -> float:
    if not 0 <= (seconds := _number(value)) <= limits.TIME_SECONDS:
        raise ValueError(f"must be 0 or more seconds, not {values.show(value)}")
    return seconds


def _kind_of(tree: Any, place: str) -> str:
    if not isinstance(tree, Mapping):
        raise ConfigError(
            f"{place}: must be a condition such as {{near: [a, b, 0.05]}}, not {values.show(tree)}"
        )
    for key in tree:
        if key not in (*KINDS, HOLD):
            valid = nearest(str(key), (*KINDS, HOLD), 12)
            raise ConfigError(f"{place}.{key}: no such condition; there are {valid}")
    kinds = [str(key) for key in tree if key != HOLD]
    if len(kinds) != 1:
        found = f"has {' and '.join(kinds)}; list them under `all` or `any`"
        raise ConfigError(f"{place}: {found if kinds else 'has no condition; add one'}")
    return kinds[0]


def _read(reader: Callable[..., Any], place: str, *arguments: Any) -> Any:
    try:
        return reader(*arguments)
    except ValueError as error:
        raise ConfigError(f"{place}: {error}") from None


def read_condition(tree: Any, path: str, origin: str, folder: Path) -> Condition:
    """`origin` is what stands before `path` in a message."""
    if path.count(".") > limits.CONFIG_DEPTH:
        raise ConfigError(f"{origin}{path[:80]}...: nested more than {limits.CONFIG_DEPTH} deep")
    kind = _kind_of(tree, origin + path)
    hold = _read(_hold, f"{origin}{path}.{HOLD}", tree.get(HOLD, 0))
    path, value = f"{path}.{kind}", tree[kind]
    arguments: tuple[Any, ...] = ()
    parts: tuple[Condition, ...] = ()
    if kind == "not":
        parts = (read_condition(value, path, origin, folder),)
    elif kind not in _COMBINING:
        arguments = _read(_arguments, origin + path, kind, value)
    elif isinstance(value, list | tuple) and 0 < len(value) <= limits.CONDITIONS:
        numbered = enumerate(value, start=1)
        parts = tuple(read_condition(part, f"{path}.{n}", origin, folder) for n, part in numbered)
    else:
        raise ConfigError(
            f"{origin}{path}: needs a list of 1 to {limits.CONDITIONS} conditions,"
            f" not {values.show(value)}"
        )
    return Condition(kind, arguments, parts, hold, path, origin + path, folder)
