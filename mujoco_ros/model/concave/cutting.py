"""Cuts a surface along its own planes until the hull of each piece fits, and joins what it can.

That is exact for walls, floors and furniture, and needs no closed surface.
"""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mujoco_ros.model.concave.gauge import GRAIN, THICKNESS, Gauge
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.triangles import Floats, beyond, components, normals_and_areas

_GOOD_PLANE = 30  # In square tolerances. A smaller plane is a facet of something curved.
_PARTNERS = 12  # The most neighbours with which a hull is tried.


@dataclass(order=True)
class _Piece:
    """Part of a surface. The largest comes first."""

    rank: tuple[float, int]
    triangles: Floats = field(compare=False)
    hull: Hull = field(compare=False)


def _halves(triangles: Floats, foot: Floats, normal: Floats, tolerance: float) -> list[Floats]:
    """What lies in the plane goes behind it, with the solid whose face it is."""
    heights = (triangles - foot) @ normal
    heights[np.abs(heights) < THICKNESS * tolerance / 4] = 0
    in_plane = triangles[~heights.any(axis=1)]
    front, back = beyond(triangles, heights), beyond(triangles, -heights)
    is_facing = normals_and_areas(in_plane)[0] @ normal > 0
    if not len(back):
        halves = [front, in_plane]
    elif not len(front):
        halves = [back, in_plane]
    else:
        halves = [np.vstack([front, in_plane[~is_facing]]), np.vstack([back, in_plane[is_facing]])]
    return [half for half in halves if len(half)]


def _split(piece: _Piece, probe: int | None, gauge: Gauge) -> list[Floats]:
    """Where it falls apart, else along the plane below the probe, else across its middle."""
    triangles, tolerance = piece.triangles, gauge.tolerance
    if probe is not None and gauge.merits[probe] > _GOOD_PLANE:
        halves = _halves(triangles, gauge.feet[probe], gauge.directions[probe], tolerance)
        if len(halves) == 2:
            return halves
    groups = components(triangles, GRAIN * tolerance)
    if len(groups) > 1:
        return [triangles[group] for group in groups]
    axis = piece.hull.longest_axis
    reach = piece.hull.points @ axis
    return _halves(triangles, axis * (reach.min() + reach.max()) / 2, axis, tolerance)


def cut(triangles: Floats, gauge: Gauge, most: int) -> list[Hull] | None:
    """Hulls that hold all of the surface. None if that takes more than `most`."""
    numbers = itertools.count()
    waiting: list[_Piece] = []
    done: list[Hull] = []
    new = [triangles]
    while len(done) + len(waiting) + len(new) <= most:
        for each in new:
            hull = gauge.hull(each.reshape(-1, 3))
            heapq.heappush(waiting, _Piece((-hull.size, next(numbers)), each, hull))
        if not waiting:
            return done
        piece, new = heapq.heappop(waiting), []
        probe = gauge.buried_probe(piece.hull)
        is_tiny = piece.hull.size < 2 * gauge.tolerance
        if is_tiny or (probe is None and not gauge.spans_free_space(piece.hull)):
            done.append(piece.hull)
        else:
            new = _split(piece, probe, gauge)
    return None


def _neighbours(boxes: Floats, own: int, is_left: np.ndarray, reach: float) -> Iterator[int]:
    """Those whose boxes touch its own. First come those that would add the least to the two."""
    low, high = boxes[own]
    touches = ((boxes[:, 0] <= high + reach) & (boxes[:, 1] >= low - reach)).all(axis=1)
    others = np.flatnonzero(touches & is_left)
    lows, highs = boxes[others, 0], boxes[others, 1]
    together = (np.maximum(highs, high) - np.minimum(lows, low) + reach).prod(axis=1)
    apart = (highs - lows + reach).prod(axis=1) + (high - low + reach).prod()
    yield from others[np.argsort(together / apart, kind="stable")[:_PARTNERS]].tolist()


def _joined(one: Hull, other: Hull, gauge: Gauge) -> Hull | None:
    if gauge.is_free((one.points.mean(axis=0) + other.points.mean(axis=0)) / 2):
        return None
    both = one.joined(other)
    return both if gauge.fits(both) else None


def join(hulls: list[Hull], gauge: Gauge) -> list[Hull]:
    """From the largest down, each takes in its neighbours for as long as it still fits."""
    hulls = sorted(hulls, key=lambda hull: -hull.size)
    boxes = np.array([(hull.low, hull.high) for hull in hulls])
    is_left = np.ones(len(hulls), bool)
    joined = []
    for own, hull in enumerate(hulls):
        if not is_left[own]:
            continue
        is_left[own] = False
        is_untried = is_left.copy()
        has_grown = True
        while has_grown:
            has_grown = False
            for other in _neighbours(boxes, own, is_untried, gauge.tolerance):
                is_untried[other] = False
                if both := _joined(hull, hulls[other], gauge):
                    hull, has_grown, is_left[other] = both, True, False
                    boxes[own] = hull.low, hull.high
        joined.append(hull)
    return joined
