"""Interpolation between trajectory points."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Knot(NamedTuple):
    """One point of a trajectory."""

    time: float  # Seconds of episode time.
    derivatives: list[list[float]]  # Positions, then velocities and accelerations if given.
    effort: list[float] | None = None


def _coefficients(start: Knot, end: Knot) -> Floats:
    """Of the lowest-degree polynomial in (t - start) / duration that meets both knots."""
    order = min(len(start.derivatives), len(end.derivatives))
    scales = (end.time - start.time) ** np.arange(order)[:, None]
    wanted = [np.array(knot.derivatives[:order]) * scales for knot in (start, end)]
    conditions = [_basis(fraction, 2 * order)[:order] for fraction in (0.0, 1.0)]
    solution: Floats = np.linalg.solve(np.vstack(conditions), np.vstack(wanted)).astype(float)
    return solution


def _basis(fraction: float, size: int) -> Floats:
    """The powers of `fraction`, and their first and second derivatives."""
    n = np.arange(size)
    powers = fraction ** np.maximum(n - np.arange(3)[:, None], 0)
    basis: Floats = powers * np.array([np.ones(size), n, n * (n - 1)])
    return basis


class Spline:
    """Linear between positions, cubic with velocities, and quintic with accelerations too."""

    def __init__(self, knots: Sequence[Knot]) -> None:
        self.knots = list(knots)
        self.end = knots[-1].time
        self._times = [knot.time for knot in knots]
        self._segment = -1

    def sample(self, time: float) -> Floats:
        """Positions, velocities and accelerations, shape (3, joints). Outside, it stands still."""
        segment = bisect.bisect_right(self._times, time) - 1
        if not 0 <= segment < len(self.knots) - 1:
            positions = np.array(self.knots[max(segment, 0)].derivatives[0])
            return np.array([positions, 0 * positions, 0 * positions])
        start, end = self.knots[segment : segment + 2]
        if segment != self._segment:
            self._segment = segment
            self._polynomial = _coefficients(start, end)
        duration = end.time - start.time
        values = _basis((time - start.time) / duration, len(self._polynomial)) @ self._polynomial
        sample: Floats = values / duration ** np.arange(3)[:, None]
        return sample

    def effort(self, time: float) -> list[float] | None:
        """Linear between two knots, of which one without efforts counts as 0. None if both are."""
        segment = bisect.bisect_right(self._times, time) - 1
        if not 0 <= segment < len(self.knots) - 1:
            return self.knots[max(segment, 0)].effort
        start, end = self.knots[segment : segment + 2]
        if start.effort is None and end.effort is None:
            return None
        fraction = (time - start.time) / (end.time - start.time)
        before = np.array(start.effort or 0.0)
        effort: list[float] = (before + fraction * (np.array(end.effort or 0.0) - before)).tolist()
        return effort
