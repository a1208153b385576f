"""Brings what MuJoCo derives from a model's properties up to date, or undoes the edit."""

import contextlib
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from mujoco_ros.errors import RequestError
from mujoco_ros.world.world import Floats, World


def rotation(quaternion: Floats) -> Floats:
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def refit_bounds(model: mujoco.MjModel, body: int) -> None:
    """The body's tree of bounding boxes, which lies in its inertial frame."""
    first, to_inertial = model.body_bvhadr[body], rotation(model.body_iquat[body]).T

    def fit(node: int) -> tuple[Floats, Floats]:
        if (geom := model.bvh_nodeid[first + node]) >= 0:
            turn = rotation(model.geom_quat[geom])
            middle = model.geom_pos[geom] + turn @ model.geom_aabb[geom, :3]
            middle = to_inertial @ (middle - model.body_ipos[body])
            half = np.abs(to_inertial @ turn) @ model.geom_aabb[geom, 3:]
            low, high = middle - half, middle + half
        else:
            boxes = [fit(child) for child in model.bvh_child[first + node] if child >= 0]
            low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
        model.bvh_aabb[first + node] = [*(low + high) / 2, *(high - low) / 2]
        return low, high

    if first >= 0 and model.body_bvhnum[body]:
        fit(0)


def refit_changed(model: mujoco.MjModel, old_aabb: Floats, old_ipos: Floats) -> None:
    """Of the bodies whose geoms or centre of mass differ from those given."""
    by_geom = model.geom_bodyid[(model.geom_aabb != old_aabb).any(axis=1)]
    for body in {*by_geom, *(model.body_ipos != old_ipos).any(axis=1).nonzero()[0]}:
        refit_bounds(model, int(body))


def update_constants(model: mujoco.MjModel, constraints: Sequence[int] = ()) -> None:
    """mj_setConst. But the model keeps its extent, on which clipping and shadows depend, and
    only `constraints` get their anchors derived again: the others move with their bodies."""
    stat, anchors = model.stat, np.delete(model.eq_data, list(constraints), axis=0)
    extent, center, meansize = stat.extent, stat.center.copy(), stat.meansize
    try:
        mujoco.mj_setConst(model, mujoco.MjData(model))
    finally:
        stat.extent, stat.center, stat.meansize = extent, center, meansize
        model.eq_data[np.delete(np.arange(model.neq), list(constraints))] = anchors


@contextlib.contextmanager
def editing(
    world: World, constants: bool = True, constraints: Sequence[int] = ()
) -> Iterator[None]:
    """If the block raises, or MuJoCo refuses the result, the model is put back as it was."""
    model = world.model
    before = {name: array.copy() for name, array in world.arrays.items()}
    aabb, ipos = model.geom_aabb.copy(), model.body_ipos.copy()
    try:
        yield
        if constants:
            update_constants(model, constraints)
    except BaseException as error:
        for name, array in before.items():
            world.arrays[name][...] = array
        if isinstance(error, mujoco.FatalError):
            raise RequestError(f"MuJoCo refuses the change: {error}") from None
        raise
    refit_changed(model, aabb, ipos)
