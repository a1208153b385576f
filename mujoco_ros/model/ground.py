"""Finds the height at which a floating robot rests on the ground."""

import mujoco
import numpy as np
from numpy.typing import NDArray

_FIRST_STEP = 0.005  # Of the search, in m.
_GROWTH = 0.02  # Further on, a step is this share of the way so far.
_REACH = 1000.0  # How far the search goes, in m.
_PRECISION = 1e-10  # In m. Stiff contacts would throw a robot that starts a millimetre inside.


def solid_geoms(model: mujoco.MjModel) -> NDArray[np.bool_]:
    solid: NDArray[np.bool_] = (model.geom_contype | model.geom_conaffinity) != 0
    return solid


def bounds(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lowest and the highest corner of a box around these geoms, in the world's frame."""
    turns, boxes = data.geom_xmat[geoms].reshape(-1, 3, 3), model.geom_aabb[geoms]
    centres = data.geom_xpos[geoms] + np.einsum("gij,gj->gi", turns, boxes[:, :3])
    halves = np.einsum("gij,gj->gi", np.abs(turns), boxes[:, 3:])
    return (centres - halves).min(axis=0), (centres + halves).max(axis=0)


def clearance(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.bool_], plane: int
) -> float:
    """How far the lowest point of these geoms lies above a plane. It is 0 without any."""
    distances = (
        mujoco.mj_geomDistance(model, data, plane, geom, _REACH, None)
        for geom in geoms.nonzero()[0]
    )
    return float(min(distances, default=0.0))


class GroundSearch:
    """Moves a free body up and down in a trial copy of its world, and asks MuJoCo for contacts.

    So the ground may be of any shape. A lift is in m, from where the body is at first.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, base: int) -> None:
        self._model = model
        self._data = data
        self._own = model.body_rootid[model.geom_bodyid] == base
        self._address = model.jnt_qposadr[model.body_jntadr[base]] + 2
        self._height = float(data.qpos[self._address])
        model.opt.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_CONTACT)

    def resting_lift(self) -> float | None:
        """The ground is what it meets first from z = 0, so that it stays below a ceiling.
        None if there is none."""
        solid = self._own & solid_geoms(self._model)
        if not solid.any():
            return None
        lowest, _ = bounds(self._model, self._data, solid)
        start = _FIRST_STEP - float(lowest[2])
        if not self._touches(start):
            if below := self._next_change(start, -1):
                return self._first_touch(free=below[0], touching=below[1])
            if not (above := self._next_change(start, 1)):
                return None
            start = above[1]
        top = self._next_change(start, 1)
        return self._first_touch(free=top[1], touching=top[0]) if top else None

    def _touches(self, lift: float) -> bool:
        self._data.qpos[self._address] = self._height + lift
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_flex(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        contacts = self._data.contact
        is_own = self._own[contacts.geom] & (contacts.geom >= 0)
        with_world = is_own[:, 0] != is_own[:, 1]
        return bool((with_world & (contacts.dist < contacts.includemargin)).any())

    def _next_change(self, start: float, direction: int) -> tuple[float, float] | None:
        """The lifts before and after the step in which it begins or ceases to touch."""
        touched, way = self._touches(start), 0.0
        while way < _REACH:
            before = start + direction * way
            way += max(_FIRST_STEP, _GROWTH * way)
            if self._touches(start + direction * way) != touched:
                return before, start + direction * way
        return None

    def _first_touch(self, free: float, touching: float) -> float:
        while free - touching > _PRECISION:
            middle = (free + touching) / 2
            if self._touches(middle):
                touching = middle
            else:
                free = middle
        return touching
