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
    own_body: int = 0,
    clear_within: float = 0.0,
) -> Any:
    """The distance in m to the nearest geom along each ray, or infinity.

    `origin` has shape (3,) and `directions` (rays, 3), as unit vectors in the world frame. `groups`
    has a uint8 flag for each geom group that counts. `ignored_body` may be -1. A ray that meets the
    robot of `own_body` nearer than `clear_within` starts anew at that distance. The model is edited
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
        if clear_within and own_body and model.ngeom:
            is_own = model.body_rootid[model.geom_bodyid[geoms]] == model.body_rootid[own_body]
            for ray in np.flatnonzero(is_own & (distances >= 0) & (distances < clear_within)):
                start = origin + clear_within * directions[ray]
                rest = mujoco.mj_ray(
                    model, data, start, directions[ray], groups, True, ignored_body, geoms[:1]
                )
                distances[ray] = rest if rest < 0 else clear_within + rest
    finally:
        model.geom_rgba[ignored_geoms] = colours
        model.geom_matid[ignored_geoms] = materials
        model.body_bvhadr[:] = collision_trees
    distances[distances < 0] = math.inf
    return distances
