"""Reads the values of a <sensor> or a <plugin>, and knows which of them nobody has asked for."""

import contextlib
import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config import values
from mujoco_ros.config.settings import IDENTITY


class TagError(ValueError):
    """Why a tag is left out, as `problem; way out`."""


def _text(element: Element) -> str:
    return (element.text or element.get("value") or "").strip()


class Tag:
    """`reference` is the link or joint of its <gazebo> block, if that has one.

    Readers take paths such as `range/min`. Of several spellings, the first that is there counts.
    An empty element is as good as none. A wrong value raises TagError.
    """

    def __init__(self, element: Element, reference: str = "") -> None:
        self.element = element
        self.reference = reference
        self.name = element.get("name", "").strip()
        self._read: set[Element] = set()

    @property
    def file(self) -> str:
        """A plugin's file without `lib`, `.so` and a version, and with Ignition spelt as Gazebo."""
        file = self.element.get("filename", "").strip().rpartition("/")[2]
        stem = re.sub(r"\.(so[.\d]*|dylib|dll)$", "", file).removeprefix("lib")
        return re.sub(r"^(ignition-gazebo|ign-gazebo|gz-sim)\d*-", "gz-sim-", stem)

    def child(self, *paths: str) -> "Tag | None":
        """A part of it. What is read there counts as read here."""
        return next((child for path in paths for child in self.children(path)), None)

    def children(self, path: str) -> list["Tag"]:
        children = [Tag(element, self.reference) for element in self.element.findall(path)]
        for child in children:
            child._read = self._read
        return children

    def ignore(self, *paths: str) -> None:
        """For what makes no difference here, and so needs no warning."""
        for path in paths:
            self._read.update(self.element.findall(path))

    def ignore_zeros(self, *paths: str) -> None:
        """For what makes no difference as long as it is zero, or all but."""
        for path in paths:
            for element in self.element.findall(path):
                with contextlib.suppress(ValueError):
                    if all(abs(float(part)) < 1e-6 for part in _text(element).split()):
                        self._read.add(element)

    def texts(self, *paths: str) -> list[str]:
        """Of an element that may be repeated."""
        self.ignore(*paths)
        found = [_text(element) for path in paths for element in self.element.findall(path)]
        return [text for text in found if text]

    def text(self, *paths: str, default: str = "") -> str:
        return next(iter(self.texts(*paths)), default)

    def numbers(self, *paths: str, counts: tuple[int, ...]) -> tuple[float, ...] | None:
        """There must be as many as one of `counts`."""
        if not (text := self.text(*paths)):
            return None
        try:
            numbers = tuple(float(part) for part in text.split())
        except ValueError:
            numbers = ()
        if len(numbers) in counts and all(map(math.isfinite, numbers)):
            return numbers
        needed = " or ".join(map(str, counts))
        advice = "; write a decimal point, and spaces between numbers" if "," in text else ""
        raise self.error(paths, f"needs {needed} finite number(s){advice}")

    def optional_number(self, *paths: str) -> float | None:
        numbers = self.numbers(*paths, counts=(1,))
        return numbers[0] if numbers else None

    def number(self, *paths: str, default: float) -> float:
        number = self.optional_number(*paths)
        return default if number is None else number

    def count(self, *paths: str, default: int) -> int:
        number = self.number(*paths, default=default)
        if number < 1 or number != int(number):
            raise self.error(paths, "needs a whole number above 0")
        return int(number)

    def flag(self, *paths: str, default: bool) -> bool:
        try:
            return values.as_bool(self.text(*paths) or default)
        except ValueError:
            raise self.error(paths, "needs true or false") from None

    def pose(self, path: str = "pose") -> tuple[float, ...]:
        """As `x y z qw qx qy qz`. Its `relative_to` is for the caller to read."""
        element, numbers = self.element.find(path), self.numbers(path, counts=(6, 7))
        if element is None or numbers is None:
            return IDENTITY
        is_quaternion = element.get("rotation_format") == "quat_xyzw"
        if is_quaternion != (len(numbers) == 7):
            raise self.error((path,), 'needs 6 numbers, or 7 with rotation_format="quat_xyzw"')
        if is_quaternion:
            if (length := math.hypot(*numbers[3:])) < 1e-10:
                raise self.error((path,), "has a zero quaternion; write 0 0 0 1 for no rotation")
            return (*numbers[:3], *(numbers[index] / length for index in (6, 3, 4, 5)))
        in_degrees = element.get("degrees", "").strip().lower() in ("true", "1")
        angles = np.radians(numbers[3:]) if in_degrees else np.array(numbers[3:])
        quaternion = np.empty(4)
        mujoco.mju_euler2Quat(quaternion, angles, "XYZ")
        return (*numbers[:3], *quaternion.tolist())

    def error(self, paths: tuple[str, ...], problem: str) -> TagError:
        """About the value at the first of these paths that has one."""
        path = next((path for path in paths if self.texts(path)), paths[0])
        return TagError(f"<{path}> is {values.show(self.text(path))}, but {problem}")

    def unread(self) -> list[str]:
        """The paths of the values that were neither read nor ignored."""
        return list(dict.fromkeys(self._unread_below(self.element, "")))

    def _unread_below(self, parent: Element, prefix: str) -> Iterator[str]:
        for element in parent:
            if element in self._read:
                continue
            if len(element):
                yield from self._unread_below(element, f"{prefix}{element.tag}/")
            elif _text(element):
                yield f"<{prefix}{element.tag}>"
