"""Interpolation between trajectory points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import PluginContext

Floats = NDArray[np.float64]


class Knot(NamedTuple):
    """One point of a trajectory."""

    time: float  # Seconds of episode time.
    derivatives: list[list[float]]  # Positions, then velocities and accelerations if given.
    effort: list[float] | None = None


class Spline:
    """Linear between positions, cubic with velocities, and quintic with accelerations too.
    Efforts are linear between two knots, of which one without efforts counts as 0."""

    def __init__(self, context: PluginContext, knots: Sequence[Knot]) -> None:
        self.knots = list(knots)
        self.end = knots[-1].time
        self.native = context._shortcuts.Spline(self.knots)

    def sample(self, time: float) -> tuple[Floats, list[float] | None]:
        """Positions, velocities and accelerations, shape (3, joints), and the efforts if there are
        any. Outside its knots it stands still."""
        *motion, effort = self.native.at(time)
        return np.array(motion), None if math.isnan(effort[0]) else effort
