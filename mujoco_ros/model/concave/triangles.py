"""Geometry of loose triangles, which are arrays of (n, 3 corners, 3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mujoco_ros.model.urdf.surfaces import volume

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def normals_and_areas(triangles: Floats) -> tuple[Floats, Floats]:
    crossed = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    lengths = np.linalg.norm(crossed, axis=1)
    return crossed / np.maximum(lengths, 1e-300)[:, None], lengths / 2


def overlapping(lows: Floats, highs: Floats, low: Floats, high: Floats) -> Ints:
    """Which of many boxes, with their corners as (3, n), meet the one from `low` to `high`."""
    return np.flatnonzero(((lows <= high[:, None]) & (highs >= low[:, None])).all(axis=0))


def row_numbers(rows: NDArray[Any]) -> Ints:
    """Numbers from 0 up, which are the same for equal rows."""
    order = np.lexsort(rows.T)
    is_new = (rows[order][1:] != rows[order][:-1]).any(axis=1)
    numbers = np.zeros(len(rows), np.intp)
    numbers[order[1:]] = is_new.cumsum()
    return numbers


def faces_of(triangles: Floats, grain: float) -> Ints:
    """The numbers of their corners, as (n, 3). Corners within about `grain` count as one."""
    return row_numbers(np.round(triangles.reshape(-1, 3) / grain)).reshape(-1, 3)


def edge_numbers(faces: Ints) -> Ints:
    """As (n, 3). Each edge starts at the corner with its index."""
    ends = np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2)
    return row_numbers(np.sort(ends, axis=1)).reshape(-1, 3)


def edge_uses(faces: Ints) -> Ints:
    """How many triangles share each edge, as (n, 3). In a closed surface, two do."""
    edges = edge_numbers(faces)
    return np.bincount(edges.ravel())[edges]


def enclosed_volume(triangles: Floats, grain: float) -> float:
    """It is 0 if they are open, and negative if they face inward."""
    if (edge_uses(faces_of(triangles, grain)) == 1).any():
        return 0.0
    return volume(triangles - triangles[0, 0])


def open_edges(triangles: Floats, grain: float) -> tuple[Floats, Floats, Floats]:
    """Of each edge with one triangle: its middle, the direction away from that, and its length."""
    owners, corners = (edge_uses(faces_of(triangles, grain)) == 1).nonzero()
    starts, ends = triangles[owners, corners], triangles[owners, (corners + 1) % 3]
    outward = np.cross(ends - starts, normals_and_areas(triangles[owners])[0])
    lengths = np.linalg.norm(outward, axis=1)
    return (starts + ends) / 2, outward / np.maximum(lengths, 1e-300)[:, None], lengths


def components(triangles: Floats, grain: float) -> list[Ints]:
    """The indices of each set of triangles that hang together by their corners."""
    faces = faces_of(triangles, grain)
    count = int(faces.max()) + 1
    starts, ends = faces[:, :2].ravel(), faces[:, 1:].ravel()
    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    labels = connected_components(graph, directed=False)[1][faces[:, 0]]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def tidied(triangles: Floats, grain: float) -> Floats:
    """Without those that have no area, and without the copies that make a face two-sided."""
    faces = np.sort(faces_of(triangles, grain), axis=1)
    kept = np.sort(np.unique(row_numbers(faces), return_index=True)[1])
    has_area = np.diff(faces[kept], axis=1).all(axis=1)
    has_area &= normals_and_areas(triangles[kept])[1] > grain**2
    return triangles[kept[has_area]]


def beyond(triangles: Floats, heights: Floats) -> Floats:
    """What lies above a plane, given the heights of the corners over it."""
    above = (heights > 0).sum(axis=1)
    is_cut = (above > 0) & (heights < 0).any(axis=1)
    whole, cut = np.flatnonzero((above > 0) & ~is_cut), np.flatnonzero(is_cut)
    is_tip = above[cut] == 1  # Else the tip is what gets cut off.
    tip = np.where(is_tip, heights[cut].argmax(axis=1), heights[cut].argmin(axis=1))
    order = (tip[:, None] + np.arange(3)) % 3
    corners, levels = triangles[cut[:, None], order], heights[cut[:, None], order]
    shares = levels[:, :1] / (levels[:, :1] - levels[:, 1:])
    crossings = corners[:, :1] + shares[:, :, None] * (corners[:, 1:] - corners[:, :1])
    points = np.concatenate([corners, crossings], axis=1)
    pieces = [points[is_tip][:, [0, 3, 4]], points[~is_tip][:, [3, 1, 2]]]
    pieces.append(points[~is_tip][:, [3, 2, 4]])
    return np.concatenate([triangles[whole], *pieces])
