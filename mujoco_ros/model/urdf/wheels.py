"""Lets a rigid base roll as a real one does, with its tyres and its springs.

A rigid cylinder touches the ground with its two rims, so a base would turn about either, and miss
its angle by the wheel's width. The hull of a mesh is a polygon besides, and bumps. So a wheel gets
one point of contact, in the middle of its tread. Casters get soft contacts, or they would take the
weight off the driven wheels.
"""

import itertools
from collections.abc import Container
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

_GEOM = mujoco.mjtGeom
_LEVEL = 0.2  # The most that an axle may rise, as a sine.
_ROUNDNESS = 0.03  # The most that a tread's radius may vary, as a share of it.
_NEAR_GROUND = 0.25  # In wheel radii.
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


class _Tread(NamedTuple):
    """A geom that is round about its joint's axis. Its middle lies that far along the axis."""

    geom: int
    radius: float
    half_width: float
    middle: float


def _tread(model: mujoco.MjModel, data: mujoco.MjData, joint: int, geom: int) -> _Tread | None:
    axis, turn = data.xaxis[joint], data.geom_xmat[geom].reshape(3, 3)
    offset = data.geom_xpos[geom] - data.xanchor[joint]
    is_sphere = model.geom_type[geom] == int(_GEOM.mjGEOM_SPHERE)
    if is_sphere or model.geom_type[geom] == int(_GEOM.mjGEOM_CYLINDER):
        radius = model.geom_size[geom, 0]
        half_width = radius if is_sphere else model.geom_size[geom, 1]
        is_coaxial = is_sphere or abs(turn[:, 2] @ axis) > 0.999
        is_centred = np.linalg.norm(np.cross(offset, axis)) < _ROUNDNESS * radius
        return (
            _Tread(geom, radius, half_width, offset @ axis) if is_coaxial and is_centred else None
        )
    if model.geom_type[geom] != int(_GEOM.mjGEOM_MESH):
        return None
    mesh = model.mesh(model.geom_dataid[geom])
    points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]] @ turn.T + offset
    ahead = np.cross(axis, (0, 0, 1))
    ahead /= np.linalg.norm(ahead)
    outward = np.outer(np.cos(_ANGLES), ahead) + np.outer(np.sin(_ANGLES), np.cross(axis, ahead))
    reach = (points @ outward.T).max(axis=0)
    if np.ptp(reach) > _ROUNDNESS * reach.max():
        return None
    radius = float(reach.max())
    on_rim = np.linalg.norm(np.cross(points, axis), axis=1) > 0.9 * radius
    along = points[on_rim] @ axis
    return _Tread(
        geom, radius, max(np.ptp(along) / 2, 0.01 * radius), (along.min() + along.max()) / 2
    )


def _wheels(model: mujoco.MjModel, data: mujoco.MjData) -> dict[int, _Tread]:
    """By joint: the endless, level hinges at the ends of the tree, whose widest solid is round."""
    carriers = {model.body_weldid[model.body_parentid[body]] for body in model.jnt_bodyid}
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    found = {}
    for joint in (model.jnt_type == int(mujoco.mjtJoint.mjJNT_HINGE)).nonzero()[0]:
        body = model.jnt_bodyid[joint]
        is_endless = not model.jnt_limited[joint] or np.ptp(model.jnt_range[joint]) > 100
        if not is_endless or body in carriers or abs(data.xaxis[joint, 2]) > _LEVEL:
            continue
        geoms = (solid & (model.body_weldid[model.geom_bodyid] == body)).nonzero()[0]
        treads = [tread for geom in geoms if (tread := _tread(model, data, joint, geom))]
        if treads:
            found[int(joint)] = max(treads, key=lambda tread: tread.radius)
    return found


def _in_body(data: mujoco.MjData, body: int, direction: NDArray[np.float64]) -> NDArray[np.float64]:
    local: NDArray[np.float64] = data.xmat[body].reshape(3, 3).T @ direction
    return local


def _supports(
    model: mujoco.MjModel, data: mujoco.MjData, driven: dict[int, _Tread]
) -> NDArray[np.intp]:
    """The small solids beside the driven wheels that reach down as far as those, or nearly."""
    radius = max(tread.radius for tread in driven.values())
    ground = min(data.xanchor[joint, 2] - tread.radius for joint, tread in driven.items())
    up = data.geom_xmat[:, 6:]
    reach = (up * model.geom_aabb[:, :3] - np.abs(up) * model.geom_aabb[:, 3:]).sum(axis=1)
    is_low = data.geom_xpos[:, 2] + reach < ground + _NEAR_GROUND * radius
    is_small = model.geom_aabb[:, 3:].max(axis=1) < 1.5 * radius
    is_driven = np.isin(model.body_weldid[model.geom_bodyid], model.jnt_bodyid[list(driven)])
    found: NDArray[np.intp] = (
        is_low & is_small & ~is_driven & (model.geom_contype != 0)
    ).nonzero()[0]
    return found


def _soften(spec: mujoco.MjSpec, model: mujoco.MjModel, geom: int) -> None:
    """A caster that the file has fixed to the base stands for one that rolls. A ball slides too:
    files give it so much inertia that it would skid, and rock the base."""
    support, default = spec.geom(model.geom(geom).name), spec.default.geom
    support.solref = default.solref
    support.solimp = default.solimp
    is_fixed = model.body_weldid[model.geom_bodyid[geom]] == 0
    joints = model.jnt_type[model.jnt_bodyid == model.geom_bodyid[geom]]
    is_ball = int(mujoco.mjtJoint.mjJNT_BALL) in joints
    if (is_fixed or is_ball) and support.friction[0] == default.friction[0]:
        support.condim = 1
        support.priority = 1


def wheels_with_base(model: mujoco.MjModel, data: mujoco.MjData) -> set[tuple[int, int]]:
    """Pairs of bodies that are not to collide: a plain box for a chassis has no wheel arches, and
    would jam a wheel that steers."""
    if len(wheels := _wheels(model, data)) < 2:
        return set()
    solid = set(model.geom_bodyid[model.geom_contype != 0].tolist())
    base = [body for body in solid if model.body_weldid[body] == 0]
    turning = [body for body in solid if model.body_weldid[body] in model.jnt_bodyid[list(wheels)]]
    return {(min(pair), max(pair)) for pair in itertools.product(base, turning)}


def fit_wheels(
    spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData, driven: Container[str]
) -> None:
    """`model` is `spec`, in its rest pose. `driven` are the names of the joints with motors."""
    wheels = _wheels(model, data)
    if len(wheels) < 2:  # A single roller stands on its width.
        return
    if powered := {joint: wheels[joint] for joint in wheels if model.joint(joint).name in driven}:
        for support in _supports(model, data, powered):
            _soften(spec, model, support)
    for joint, tread in wheels.items():
        if model.geom_type[tread.geom] == int(_GEOM.mjGEOM_SPHERE):
            continue  # It has one point of contact already.
        body, axis = model.geom_bodyid[tread.geom], data.xaxis[joint]
        middle = data.xanchor[joint] + tread.middle * axis
        geom = spec.geom(model.geom(tread.geom).name)
        geom.type = _GEOM.mjGEOM_ELLIPSOID
        geom.meshname = ""
        geom.size = (tread.radius, tread.radius, tread.half_width)
        geom.pos = _in_body(data, body, middle - data.xpos[body])
        mujoco.mju_quatZ2Vec(geom.quat, _in_body(data, body, axis))
