"""Finds the convex parts of one mesh. Its imports are the `concave` extra."""

from collections.abc import Callable

import numpy as np

from mujoco_ros import limits
from mujoco_ros.model.concave import cutting
from mujoco_ros.model.concave.gauge import GRAIN, THICKNESS, Gauge
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.store import Decomposition, tolerance_for
from mujoco_ros.model.concave.triangles import Floats, components, tidied

_PIECES = 2 * limits.CONVEX_PARTS  # Before they are joined.


def _of_component(triangles: Floats, tolerance: float, most: int) -> list[Hull] | None:
    whole = Hull(triangles.reshape(-1, 3), THICKNESS * tolerance)
    if len(triangles) == 1 or whole.size < 2 * tolerance:
        return [whole]
    gauge = Gauge(triangles, tolerance)
    hulls = cutting.cut(triangles, gauge, most)
    return hulls and cutting.join(hulls, gauge)


def _within(
    triangles: Floats, tolerance: float, report: Callable[[float], None]
) -> list[Hull] | None:
    """None if it takes too many."""
    triangles = tidied(triangles, GRAIN * tolerance)
    hulls: list[Hull] = []
    done = 0
    for group in components(triangles, GRAIN * tolerance):
        found = _of_component(triangles[group], tolerance, _PIECES - len(hulls))
        if found is None or len(hulls) + len(found) > limits.CONVEX_PARTS:
            return None
        hulls += found
        done += len(group)
        report(done / len(triangles))
    return hulls


def decompose(triangles: Floats, report: Callable[[float], None]) -> Decomposition:
    """`report` is told the share that is done. With too many parts, it starts again coarser."""
    tolerance = tolerance_for(triangles)
    centre = (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2
    while (hulls := _within(triangles - centre, tolerance, report)) is None:
        tolerance *= 3
    return Decomposition([np.asarray(hull.corners + centre) for hull in hulls], tolerance)
