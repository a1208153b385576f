"""The values in SDF's elements. An element that is missing or empty has its default."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.config.values import show
from mujoco_ros.errors import MujocoRosError

Floats = NDArray[np.float64]

_LARGEST = 1e30  # Products of larger numbers would overflow.
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


@contextlib.contextmanager
def within(element: Element) -> Iterator[None]:
    """Puts the element before the message of a ValueError."""
    try:
        yield
    except MujocoRosError:
        raise
    except ValueError as error:
        name = element.get("name") or text(element, "name") or text(element, "uri")
        label = f"{element.tag} '{name[:200]}'" if name else f"<{element.tag}>"
        raise ValueError(f"{label}: {error}") from None


def text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def name_of(element: Element) -> str:
    if not (name := element.get("name", "").strip()):
        raise ValueError(f"a <{element.tag}> has no name; give it one")
    return name


def parse_numbers(written: str, tag: str, counts: Iterable[int], most: float = _LARGEST) -> Floats:
    """`counts` has how many there may be."""
    try:
        values = [float(part) for part in written.split()]
    except ValueError:
        values = []
    if len(values) not in counts or not all(abs(value) <= most for value in values):
        wanted = " or ".join(map(str, counts))
        advice = "; write a decimal point, no comma, and spaces between numbers"
        raise ValueError(
            f"<{tag}> is {show(written)}, but needs {wanted} finite number(s)"
            + (advice if "," in written else "")
        )
    return np.array(values)


def numbers(element: Element, path: str, *default: float) -> Floats:
    """As many as `default` has."""
    if not (written := text(element, path)):
        return np.array(default, dtype=float)
    return parse_numbers(written, path.rpartition("/")[2], [len(default)])


def number(element: Element, path: str, default: float) -> float:
    return float(numbers(element, path, default)[0])


def bound(element: Element, path: str, default: float) -> float:
    """A number that may be infinite."""
    if not (written := text(element, path)):
        return default
    return float(parse_numbers(written, path.rpartition("/")[2], [1], math.inf)[0])


def colour(element: Element, path: str, *default: float) -> Floats:
    """Red, green, blue and opacity, from 0 to 1. Gazebo also takes them from 0 to 255."""
    written = text(element, path)
    values = parse_numbers(written, path, [3, 4]) if written else np.array(default, dtype=float)
    values = np.append(values, 1.0)[:4]
    values[:3] = np.where(values[:3] > 1, values[:3] / 255, values[:3])
    return values.clip(0, 1)


def truth(written: str | None, what: str, default: bool = False) -> bool:
    if not (word := (written or "").strip().lower()):
        return default
    if word not in _TRUTHS:
        raise ValueError(f"{what} is {show(written)}; write true or false")
    return _TRUTHS[word]


def flag(element: Element, path: str, default: bool = False) -> bool:
    return truth(element.findtext(path), f"<{path.rpartition('/')[2]}>", default)


def spelled(values: Iterable[float]) -> str:
    """For an attribute or an element, without loss."""
    return " ".join(repr(float(value)) for value in values)
