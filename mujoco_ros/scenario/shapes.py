"""Which bodies belong together, and whether a point lies within a body or a site."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.world.world import Floats

_GEOM = mujoco.mjtGeom
Mask = NDArray[np.bool_]


def subtree(model: mujoco.MjModel, body: int) -> Mask:
    """By body: whether it is `body` or hangs on it. The world stands for itself alone."""
    members = np.zeros(model.nbody, bool)
    members[body] = True
    for other in range(body + 1, model.nbody if body else 0):  # In depth-first order.
        if not members[model.body_parentid[other]]:
            break
        members[other] = True
    return members


def rigid_geoms(model: mujoco.MjModel, body: int) -> NDArray[np.intp]:
    """Those of a body and of the bodies that are fixed to it."""
    rigid = subtree(model, body) & (model.body_weldid == model.body_weldid[body])
    return np.flatnonzero(rigid[model.geom_bodyid])


def in_box_of(
    model: mujoco.MjModel, data: mujoco.MjData, body: int, geoms: NDArray[np.intp], point: Floats
) -> bool:
    """Whether a point of the world is in the box round these geoms that has the body's axes."""
    axes = data.xmat[body].reshape(3, 3)
    turns = axes.T @ data.geom_xmat[geoms].reshape(-1, 3, 3)
    boxes = model.geom_aabb[geoms]
    middles = (data.geom_xpos[geoms] - point) @ axes + (turns @ boxes[:, :3, None])[..., 0]
    halves = (np.abs(turns) @ boxes[:, 3:, None])[..., 0]
    lowest, highest = (middles - halves).min(axis=0), (middles + halves).max(axis=0)
    return bool((lowest <= 0).all() and (highest >= 0).all())


def in_site(model: mujoco.MjModel, data: mujoco.MjData, site: int, point: Floats) -> bool:
    local = np.abs((point - data.site_xpos[site]) @ data.site_xmat[site].reshape(3, 3))
    kind, size = _GEOM(model.site_type[site]), model.site_size[site]
    if kind == _GEOM.mjGEOM_BOX:
        return bool((local <= size).all())
    if kind == _GEOM.mjGEOM_ELLIPSOID:
        return bool(np.linalg.norm(local / size) <= 1)
    if kind == _GEOM.mjGEOM_CYLINDER:
        return bool(np.hypot(*local[:2]) <= size[0] and local[2] <= size[1])
    if kind == _GEOM.mjGEOM_CAPSULE:
        local[2] = max(local[2] - size[1], 0.0)
    return bool(np.linalg.norm(local) <= size[0])
