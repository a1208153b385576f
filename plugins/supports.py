"""The geoms on which a base stands."""

import mujoco
import numpy as np
from numpy.typing import NDArray

_NEAR_GROUND = 0.01  # m
_GEOM = mujoco.mjtGeom
_PRIORITY = 10  # The geom with the higher one decides a contact's friction.


def _reach(model: mujoco.MjModel, geom: int, down: NDArray[np.float64]) -> float:
    """How far it extends from its origin in a direction, which is given in its own axes."""
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        return float((vertices @ down).max())
    reaches = {
        _GEOM.mjGEOM_SPHERE: size[0],
        _GEOM.mjGEOM_ELLIPSOID: np.linalg.norm(size * down),
        _GEOM.mjGEOM_CYLINDER: size[0] * np.hypot(*down[:2]) + size[1] * abs(down[2]),
        _GEOM.mjGEOM_CAPSULE: size[0] + size[1] * abs(down[2]),
    }
    return float(reaches.get(kind, np.abs(down) @ size))


def _limb(model: mujoco.MjModel, body: int) -> int:
    """The wheel that it is part of, as a roller is. Else the body itself."""
    above = int(model.body_weldid[body])
    while above != model.body_rootid[body]:
        joint = model.body_jntadr[above]
        if model.jnt_limited[joint] or model.jnt_type[joint] != int(mujoco.mjtJoint.mjJNT_HINGE):
            break
        body = above
        above = int(model.body_weldid[model.body_parentid[above]])
    return body


class Supports:
    """The solids of a floating base that reach as low as its lowest, with the rest of each wheel.

    They are found once, so that they do not depend on the pose in which the model changes.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, root: int) -> None:
        geoms = self._geoms(model, root)
        up = data.xmat[root].reshape(3, 3)[:, 2]
        bottoms = {
            geom: (data.geom_xpos[geom] - data.xpos[root]) @ up
            - _reach(model, geom, -up @ data.geom_xmat[geom].reshape(3, 3))
            for geom in geoms
            if model.geom_contype[geom] or model.geom_conaffinity[geom]
        }
        lowest = min(bottoms.values(), default=0.0)
        self.depth = -float(lowest)  # Of the ground below the root body's origin.
        low = {geom for geom, bottom in bottoms.items() if bottom < lowest + _NEAR_GROUND}
        limbs = {geom: _limb(model, model.geom_bodyid[geom]) for geom in bottoms}
        wheels = {limbs[geom] for geom in low if model.body_weldid[limbs[geom]] != root}
        self._mask = [geom in low or limbs.get(geom) in wheels for geom in geoms]

    @staticmethod
    def _geoms(model: mujoco.MjModel, root: int) -> list[int]:
        geoms: list[int] = np.flatnonzero(model.body_rootid[model.geom_bodyid] == root).tolist()
        return geoms

    def make_slippery(self, model: mujoco.MjModel, root: int) -> None:
        for geom, is_support in zip(self._geoms(model, root), self._mask, strict=False):
            if is_support:
                model.geom_condim[geom] = 1
                model.geom_priority[geom] = _PRIORITY
