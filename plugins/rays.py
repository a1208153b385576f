"""Casts many rays from one point."""

import math
from typing import Any

import mujoco
import numpy as np

# Before 4.2, mj_multiRay skips a body unless a ray meets the bounds of its colliding geoms, and so
# misses visual ones.
_CULLS_BY_COLLISION_BOUNDS = tuple(map(int, mujoco.__version__.split(".")[:2])) < (4, 2)


def cast_rays(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    origin: Any,
    directions: Any,
    *,
    groups: Any,
    ignored_body: int,
    ignored_geoms: Any,
) -> Any:
    """The distance in m to the nearest geom along each ray, or infinity.

    `origin` has shape (3,) and `directions` (rays, 3), as unit vectors in the world frame. `groups`
    has a uint8 flag for each geom group that counts. `ignored_body` may be -1. The model is edited
    during the call, and is as before after it.
    """
    count = len(directions)
    geoms = np.empty(count, np.int32)
    distances = np.empty(count)
    colours = model.geom_rgba[ignored_geoms]
    materials = model.geom_matid[ignored_geoms]
    collision_trees = model.body_bvhadr.copy()
    try:
        model.geom_rgba[ignored_geoms] = 0  # Rays pass the invisible.
        model.geom_matid[ignored_geoms] = -1
        if _CULLS_BY_COLLISION_BOUNDS:
            model.body_bvhadr[:] = -1  # Every geom of a body without a tree is tried.
        mujoco.mj_multiRay(
            model,
            data,
            pnt=origin,
            vec=directions.ravel(),
            geomgroup=groups,
            flg_static=True,
            bodyexclude=ignored_body,
            geomid=geoms,
            dist=distances,
            normal=None,
            nray=count,
            cutoff=mujoco.mjMAXVAL,  # It goes by the centres of geoms, and would lose a long wall.
        )
    finally:
        model.geom_rgba[ignored_geoms] = colours
        model.geom_matid[ignored_geoms] = materials
        model.body_bvhadr[:] = collision_trees
    distances[distances < 0] = math.inf
    return distances
