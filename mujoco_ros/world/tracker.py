"""Finds out which arrays were written to, whoever wrote to them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.native import stepper

Arrays = Mapping[str, NDArray[Any]]


class Tracker:
    """Live arrays by name, each with a copy in `before` of what it held at the last `accept`."""

    def __init__(self, arrays: Arrays, bulky: tuple[str, ...] = ()) -> None:
        """A quick look leaves out the arrays whose names start with one of `bulky`."""
        self.live = arrays
        self.before = {name: array.copy() for name, array in arrays.items()}
        self._names = sorted(arrays, key=lambda name: name.startswith(bulky))
        self._quick_count = sum(not name.startswith(bulky) for name in arrays)
        self._watch = stepper.Watch()
        for name in self._names:
            self._watch.add(arrays[name], self.before[name])

    def edited(self, quickly: bool = False) -> set[str]:
        count = self._quick_count if quickly else len(self._names)
        return {self._names[index] for index in self._watch.differing(count)}

    def edited_rows(self, *names: str) -> NDArray[np.intp]:
        """The indices of the elements that differ in any of these arrays."""
        rows = np.empty(0, np.intp)
        for name in filter(self.live.__contains__, names):
            differs = (self.live[name] != self.before[name]).reshape(len(self.live[name]), -1)
            rows = np.union1d(rows, differs.any(axis=1).nonzero()[0])
        return rows

    def accept(self) -> None:
        self._watch.keep()

    def undo(self) -> None:
        self._watch.put_back()
