"""The bounds by which MuJoCo rules out collisions and ray hits without computing them."""

import math
from collections.abc import Iterable

import mujoco
import numpy as np

from mujoco_ros.world.tracker import Tracker
from mujoco_ros.world.world import Floats

_GEOM = mujoco.mjtGeom
_SHAPE = ("geom_type", "geom_size", "geom_dataid")
_PLACE = ("geom_aabb", "geom_pos", "geom_quat")
_FILTER = ("geom_contype", "geom_conaffinity", "geom_margin", "geom_gap")


def rotation(quaternion: Floats) -> Floats:
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, quaternion)
    return matrix.reshape(3, 3)


def _corners(model: mujoco.MjModel, geom: int) -> tuple[Floats, Floats]:
    """The lowest and the highest corner of the box round a geom, in its own frame."""
    kind, asset = _GEOM(model.geom_type[geom]), model.geom_dataid[geom]
    if kind == _GEOM.mjGEOM_PLANE:
        return np.full(3, -mujoco.mjMAXVAL), np.array([mujoco.mjMAXVAL, mujoco.mjMAXVAL, 0])
    if kind == _GEOM.mjGEOM_HFIELD:
        x, y, top, base = model.hfield_size[asset]
        return np.array([-x, -y, -base]), np.array([x, y, top])
    if kind in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_SDF):
        vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
        return vertices.min(axis=0).astype(float), vertices.max(axis=0).astype(float)
    x, y, z = model.geom_size[geom]
    round_shapes = {
        _GEOM.mjGEOM_SPHERE: (x, x, x),
        _GEOM.mjGEOM_CAPSULE: (x, x, x + y),
        _GEOM.mjGEOM_CYLINDER: (x, x, y),
    }
    half = np.array(round_shapes.get(kind, (x, y, z)))
    return -half, half


def _fit_geom(model: mujoco.MjModel, geom: int) -> None:
    low, high = _corners(model, geom)
    model.geom_aabb[geom] = [*(low + high) / 2, *(high - low) / 2]
    kind, reach = _GEOM(model.geom_type[geom]), np.maximum(-low, high)
    if kind == _GEOM.mjGEOM_PLANE:
        model.geom_rbound[geom] = 0
    elif kind in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_CAPSULE, _GEOM.mjGEOM_ELLIPSOID):
        model.geom_rbound[geom] = reach.max()
    else:
        sides = reach[1:] if kind == _GEOM.mjGEOM_CYLINDER else reach
        model.geom_rbound[geom] = math.sqrt(sum(side * side for side in sides))


def _fit_node(model: mujoco.MjModel, body: int, node: int) -> tuple[Floats, Floats]:
    """One box of the body's tree, which lies in its inertial frame. Returns its corners."""
    index = model.body_bvhadr[body] + node
    if (geom := model.bvh_nodeid[index]) >= 0:
        to_inertial, turn = rotation(model.body_iquat[body]).T, rotation(model.geom_quat[geom])
        middle = model.geom_pos[geom] + turn @ model.geom_aabb[geom, :3]
        middle = to_inertial @ (middle - model.body_ipos[body])
        half = np.abs(to_inertial @ turn) @ model.geom_aabb[geom, 3:]
        low, high = middle - half, middle + half
    else:
        boxes = [_fit_node(model, body, child) for child in model.bvh_child[index] if child >= 0]
        low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
    model.bvh_aabb[index] = [*(low + high) / 2, *(high - low) / 2]
    return low, high


def _sum_up_filter(model: mujoco.MjModel, body: int) -> None:
    """A body is tested only if one of its geoms could be, and a geom only if its tree holds it."""
    geoms = (model.geom_bodyid == body).nonzero()[0]
    model.body_contype[body] = np.bitwise_or.reduce(model.geom_contype[geoms])
    model.body_conaffinity[body] = np.bitwise_or.reduce(model.geom_conaffinity[geoms])
    model.body_margin[body] = (model.geom_margin[geoms] + model.geom_gap[geoms]).max(initial=0.0)
    colliding = geoms[(model.geom_contype[geoms] | model.geom_conaffinity[geoms]) != 0]
    in_tree = model.bvh_nodeid[model.body_bvhadr[body] :][: model.body_bvhnum[body]]
    if not np.isin(colliding, in_tree).all():  # Without a tree, MuJoCo tests each geom.
        model.body_bvhadr[body], model.body_bvhnum[body] = -1, 0


def _bodies_of(model: mujoco.MjModel, geoms: Iterable[int]) -> set[int]:
    return {int(model.geom_bodyid[geom]) for geom in geoms}


def update(model: mujoco.MjModel, edits: Tracker) -> None:
    """Brings the bounds of the edited geoms and of their bodies up to date."""
    on_terrain = model.geom_type == int(_GEOM.mjGEOM_HFIELD)
    rescaled = on_terrain & np.isin(model.geom_dataid, edits.edited_rows("hfield_size"))
    for geom in np.union1d(edits.edited_rows(*_SHAPE), rescaled.nonzero()[0]):
        _fit_geom(model, geom)
    for body in _bodies_of(model, edits.edited_rows(*_FILTER)):
        _sum_up_filter(model, body)
    moved = _bodies_of(model, edits.edited_rows(*_PLACE))
    for body in moved.union(edits.edited_rows("body_ipos", "body_iquat", "body_bvhadr")):
        if model.body_bvhadr[body] >= 0 and model.body_bvhnum[body]:
            _fit_node(model, body, 0)
