"""Cuts a concave mesh into a few parts that are nearly convex."""

import numpy as np

from mujoco_ros.model.urdf.surfaces import Floats, volume

_PARTS = 8
_SAMPLES = 3000  # Points on the surface, and at most as many corners.
_PROBES = 150  # Points of a part at which its concavity is measured.
_NOTCHES = 4  # Tangent planes that are tried for a cut.
_TOLERANCE = 1e-3  # In m.
_DIRECTIONS = 200  # In which a part keeps its outermost point.
_THICKNESS = 1e-4  # In m. The hull of a flat part could not be computed.


def _sample(triangles: Floats, random: np.random.Generator) -> Floats:
    """Points of the surface with their outward normals, as (n, 6), in random order."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    chosen = random.choice(len(triangles), 2 * _SAMPLES, p=areas / areas.sum())
    weights = random.dirichlet((1, 1, 1), len(chosen))
    weights[_SAMPLES:] = random.dirichlet((0.1, 0.1, 0.1), _SAMPLES)  # Near corners and edges.
    points = np.einsum("nc,ncx->nx", weights, triangles[chosen])
    outward = normals[chosen] / areas[chosen, None] * (-1 if volume(triangles) < 0 else 1)
    return random.permutation(np.hstack([points, outward]))


def _depths(part: Floats) -> Floats:
    """How far the part reaches beyond the tangent plane of each probe. If convex, not at all."""
    points, normals = part[:_PROBES, :3], part[:_PROBES, 3:]
    reach = (part[: 4 * _PROBES, :3] @ normals.T).max(axis=0)
    depths: Floats = reach - (points * normals).sum(axis=1)
    return depths


def _concavity(part: Floats) -> float:
    return float(_depths(part).mean() * len(part))


def _halves(part: Floats) -> list[Floats]:
    """The best of some cuts: along the walls of its hollows, and across its middle."""
    points = part[:, :3]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    planes = [(middle, axis) for axis in np.eye(3)]
    depths = _depths(part)
    hollow = (depths > depths.max() / 3).nonzero()[0]
    planes += [(points[index], part[index, 3:]) for index in hollow[:_NOTCHES]]
    cuts = []
    for point, normal in planes:
        is_beyond = (points - point) @ normal > _THICKNESS
        if 4 <= is_beyond.sum() <= len(part) - 4:
            cuts.append([part[is_beyond], part[~is_beyond]])
    concavities = [sum(map(_concavity, cut)) for cut in cuts]
    return cuts[int(np.argmin(concavities))] if cuts else [part]


def convex_parts(triangles: Floats) -> list[Floats]:
    """The points of each part, for MuJoCo to take the hull of. They are the same in every load."""
    random = np.random.default_rng(0)
    parts = [_sample(triangles, random)]
    for _ in range(_PARTS - 1):
        worst = int(np.argmax([_concavity(part) for part in parts]))
        if _depths(parts[worst]).max() < _TOLERANCE:
            break
        parts += _halves(parts.pop(worst))
    directions = random.normal(size=(3, _DIRECTIONS))
    corners = [part[np.unique((part[:, :3] @ directions).argmax(axis=0))] for part in parts]
    tetrahedron = _THICKNESS * np.vstack([np.zeros(3), np.eye(3)])
    return [np.vstack([each[:, :3], each[0, :3] + tetrahedron]) for each in corners]
