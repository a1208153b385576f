"""The `randomize` section: which values of which things are drawn anew for each episode."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from mujoco_ros import limits
from mujoco_ros.config import values
from mujoco_ros.config.layers import Layer, below
from mujoco_ros.errors import ConfigError, nearest

RANDOMIZE = "randomize"
POSITION = ("x", "y", "z")
ORIENTATION = ("roll", "pitch", "yaw")
CHANNELS = ("red", "green", "blue", "alpha")
# What can be drawn for each kind of thing.
PROPERTIES = {
    "body": (*POSITION, *ORIENTATION, "mass"),
    "geom": ("friction", "rgba"),
    "joint": ("position", "damping"),
    "light": (*POSITION, "diffuse", "ambient"),
    "camera": (*POSITION, *ORIENTATION, "fovy"),
    "option": (*POSITION, "value"),
}
_LARGEST = 1e10
_BOUNDS = {
    "mass": (1e-9, _LARGEST),
    "fovy": (1.0, 179.0),
    **dict.fromkeys(("friction", "damping"), (0.0, _LARGEST)),
    **dict.fromkeys(("diffuse", "ambient", "rgba"), (0.0, 1.0)),
}
_EXAMPLE = "{body: cube, x: [0.4, 0.5]}"


class Range(NamedTuple):
    """A uniform distribution. Its ends may be equal."""

    low: float
    high: float


@dataclass(frozen=True)
class Term:
    """One entry of the list. `pattern` is a name or a glob; a colour has a range a channel."""

    kind: str
    pattern: str
    ranges: dict[str, Range]
    place: str


def _range(value: Any, key: str) -> Range:
    values.refuse_decimal_commas(value, may_be_one_number=True)
    ends = [values.as_float(end) for end in values.as_list(value, values.BETWEEN_NUMBERS)]
    if len(ends) not in (1, 2) or not all(map(math.isfinite, ends)):
        raise ValueError(f"needs a range [low, high] or one number, not {values.show(value)}")
    low, high = ends[0], ends[-1]
    if low > high:
        raise ValueError(f"has its ends the wrong way round; write [{high:g}, {low:g}]")
    least, most = _BOUNDS.get(key, (-_LARGEST, _LARGEST))
    if low < least or high > most:
        raise ValueError(f"must lie from {least:g} to {most:g}, not {values.show(value)}")
    return Range(low, high)


def _colour(value: Any) -> dict[str, Range]:
    if value == "any":
        return dict.fromkeys(CHANNELS[:3], Range(0.0, 1.0))
    channels = values.as_list(value)
    if len(channels) not in (3, 4):
        raise ValueError(
            "needs `any`, or a number or a range for each of red, green, blue and perhaps alpha,"
            f" not {values.show(value)}"
        )
    return {name: _range(each, "rgba") for name, each in zip(CHANNELS, channels, strict=False)}


def _term(item: Any, place: str) -> Term:
    kinds = [key for key in item if key in PROPERTIES] if isinstance(item, Mapping) else []
    if len(kinds) != 1:
        raise ConfigError(
            f"{place}: must name one of {', '.join(PROPERTIES)}, as in {_EXAMPLE};"
            f" it is {values.show(item)}"
        )
    kind, valid = kinds[0], PROPERTIES[kinds[0]]
    pattern = ""
    ranges: dict[str, Range] = {}
    for key, value in item.items():
        try:
            if key == kind:
                pattern = values.as_text(value)
            elif key not in valid:
                raise ValueError(f"no such value of a {kind}; it has {nearest(str(key), valid)}")
            else:
                ranges |= _colour(value) if key == "rgba" else {key: _range(value, key)}
        except ValueError as error:
            raise ConfigError(f"{place}: {key}: {error}") from None
    if not ranges:
        raise ConfigError(f"{place}: has nothing to draw; add any of {', '.join(valid)}")
    return Term(kind, pattern, ranges, place)


def read_terms(layer: Layer) -> tuple[Term, ...]:
    """`off` stands for an empty list, which a command line can say too."""
    for entry in below(layer, RANDOMIZE).values():
        raise ConfigError(f"{entry.place(RANDOMIZE)}: must be a list; write - {_EXAMPLE}")
    given = layer.get(RANDOMIZE)
    if given is None or given.value in (None, False, "off", "false", "[]"):
        return ()
    place = given.place(RANDOMIZE)
    if not isinstance(given.value, list | tuple):
        raise ConfigError(f"{place}: must be `off`, or a list of entries such as {_EXAMPLE}")
    if len(given.value) > limits.RANDOMIZED_VALUES:
        raise ConfigError(f"{place}: more than {limits.RANDOMIZED_VALUES} entries")
    numbered = enumerate(given.value, start=1)
    return tuple(_term(item, f"{place}, entry {number}") for number, item in numbered)
