"""Cuts a surface along its own planes until the hull of each piece fits, and joins what it can.

That is exact for walls, floors and furniture, and needs no closed surface.
"""

import heapq
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mujoco_ros.model.concave.gauge import GRAIN, THICKNESS, Gauge, areas_of_planes
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.triangles import (
    Floats,
    beyond,
    components,
    normals_and_areas,
    open_edges,
)

_GOOD_PLANE = 30  # In square tolerances. A smaller plane is a facet of something curved.
_EDGES = 200  # The most along which a cut is tried.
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


def _along_an_edge(triangles: Floats, tolerance: float) -> list[Floats]:
    """Cuts a flat piece along the longest of its edges that has much of it on both sides."""
    middles, outward, lengths = open_edges(triangles, GRAIN * tolerance)
    for edge in np.argsort(-lengths, kind="stable")[:_EDGES]:
        heights = (triangles - middles[edge]) @ outward[edge]
        if min(heights.max(), -heights.min()) > tolerance and lengths[edge] > 2 * tolerance:
            return _halves(triangles, middles[edge], outward[edge], tolerance)
    return []


def _along_a_face(triangles: Floats, tolerance: float) -> list[Floats]:
    """Cuts along its largest plane. If all else lies on one side, that peels the plane off."""
    areas = areas_of_planes(triangles, tolerance)
    if areas.max() < _GOOD_PLANE * tolerance**2:
        return []
    normals, own_areas = normals_and_areas(triangles)
    face = np.where(areas == areas.max(), own_areas, 0).argmax()
    return _halves(triangles, triangles[face, 0], normals[face], tolerance)


def _ways_to_split(piece: _Piece, probe: int | None, gauge: Gauge) -> Iterator[list[Floats]]:
    """The best comes first. Only the last is sure to give two pieces."""
    triangles, tolerance = piece.triangles, gauge.tolerance
    is_curved = probe is not None and gauge.merits[probe] < _GOOD_PLANE
    if probe is not None and not is_curved and not piece.hull.is_flat:
        yield _halves(triangles, gauge.feet[probe], gauge.directions[probe], tolerance)
    yield [triangles[group] for group in components(triangles, GRAIN * tolerance)]
    if piece.hull.is_flat:
        yield _along_an_edge(triangles, tolerance)
    elif not is_curved:
        yield _along_a_face(triangles, tolerance)
    axis = piece.hull.longest_axis
    reach = piece.hull.points @ axis
    yield _halves(triangles, axis * (reach.min() + reach.max()) / 2, axis, tolerance)


def _split(piece: _Piece, probe: int | None, gauge: Gauge) -> list[Floats]:
    return next(pieces for pieces in _ways_to_split(piece, probe, gauge) if len(pieces) > 1)


def cut(
    triangles: Floats, gauge: Gauge, most: int, report: Callable[[float], None]
) -> list[Hull] | None:
    """Hulls that hold all of the surface. None if that takes more than `most`.

    `report` is told the share that is done.
    """
    area, area_done = normals_and_areas(triangles)[1].sum(), 0.0
    numbers = itertools.count()
    waiting: list[_Piece] = []
    done: list[Hull] = []
    new = [triangles]
    while len(done) + len(waiting) + len(new) <= most:
        for each in new:
            hull = gauge.hull(each)
            heapq.heappush(waiting, _Piece((-hull.size, next(numbers)), each, hull))
        if not waiting:
            return done
        piece, new = heapq.heappop(waiting), []
        probe = gauge.buried_probe(piece.hull)
        is_tiny = piece.hull.size < 2 * gauge.tolerance
        if is_tiny or (probe is None and not gauge.spans_free_space(piece.hull)):
            done.append(piece.hull)
            area_done += normals_and_areas(piece.triangles)[1].sum()
            report(area_done / area)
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


def join(hulls: list[Hull], gauge: Gauge, report: Callable[[float], None]) -> list[Hull]:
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
        report(1 - is_left.mean())
    return joined
