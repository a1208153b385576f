"""The geometry of a base on wheels."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros import ConfigError

Floats = NDArray[np.float64]
_GEOM = mujoco.mjtGeom
_ROUND = [int(_GEOM.mjGEOM_SPHERE), int(_GEOM.mjGEOM_CYLINDER), int(_GEOM.mjGEOM_ELLIPSOID)]
_LEAST_ALIGNMENT = 0.15  # Of an axle with the y axis, as a cosine. A wheel may be steered.


def _chassis(model: mujoco.MjModel, joints: list[int]) -> int:
    """The top body of the rigid part that all the wheels hang from."""
    bodies = {int(model.body_parentid[model.jnt_bodyid[joint]]) for joint in joints}
    while len(bodies) > 1:
        bodies = bodies - {max(bodies)} | {int(model.body_parentid[max(bodies)])}
    return int(model.body_weldid[min(bodies)]) or min(bodies)


def hangs_from(model: mujoco.MjModel, joint: int, other: int) -> bool:
    """Whether `other` lies between `joint` and the world."""
    dof = model.dof_parentid[model.jnt_dofadr[joint]]
    while dof > model.jnt_dofadr[other]:
        dof = model.dof_parentid[dof]
    return bool(dof == model.jnt_dofadr[other])


class Wheelbase:
    """Where the wheels are, in metres ahead and to the left.

    `joints` are the left wheels and then the right ones. Their axes may point either way. `more`
    are other joints that the chassis carries.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        joints: list[int],
        left_count: int,
        more: Sequence[int] = (),
    ) -> None:
        self._model = model
        self._data = data
        self.joints = joints
        self.chassis = _chassis(model, [*joints, *more])
        self._left_count = left_count
        self.is_left = np.arange(len(joints)) < left_count
        x, y, self._up = data.xmat[self.chassis].reshape(3, 3).T
        self.ahead = self._find_ahead(x, y)  # In the chassis's own axes, as x + iy.
        left = self.ahead * 1j
        self._axes = np.column_stack([part.real * x + part.imag * y for part in (self.ahead, left)])
        self.signs = np.sign(data.xaxis[joints] @ self._axes[:, 1])
        self.places = np.array([self.place_of(joint) for joint in joints])

    def _find_ahead(self, x: Floats, y: Floats) -> complex:
        """Models from CAD often face along y. Then the wheels' sides tell which way."""
        along_x, along_y = (np.abs(self._data.xaxis[self.joints] @ axis) for axis in (x, y))
        if along_y.min() >= _LEAST_ALIGNMENT:
            return 1 + 0j
        if along_x.min() < _LEAST_ALIGNMENT or self.is_left.all():
            raise ConfigError(
                "the wheels must turn about the base's y axis, with x pointing forward"
            )
        left, right = self.by_side(self._data.xanchor[self.joints] @ x)
        return -1j if left > right else 1j

    def _round_geoms(self, joint: int) -> NDArray[np.intp]:
        model = self._model
        on_wheel = model.body_weldid[model.geom_bodyid] == model.jnt_bodyid[joint]
        return np.flatnonzero(on_wheel & np.isin(model.geom_type, _ROUND))

    def _tread(self, joint: int) -> int | None:
        """The largest round geom; one that collides, if there is one."""
        model = self._model
        sizes = {
            int(geom): (bool(model.geom_contype[geom]), model.geom_size[geom, 0])
            for geom in self._round_geoms(joint)
        }
        return max(sizes, key=sizes.__getitem__, default=None)

    def in_plane(self, points: Floats) -> Floats:
        """Points of the world, as how far they are ahead and to the left."""
        places: Floats = points @ self._axes
        return places

    def place_of(self, joint: int) -> Floats:
        """The tread may lie anywhere along the axle."""
        anchor, axis = self._data.xanchor[joint], self._data.xaxis[joint]
        tread = self._tread(joint)
        along = 0.0 if tread is None else (self._data.geom_xpos[tread] - anchor) @ axis
        return self.in_plane(anchor + along * axis)

    def _bottom(self, joint: int) -> float:
        """The height of its lowest point. Without a round geom, that of its axle."""
        tread = self._tread(joint)
        radius = 0.0 if tread is None else self._model.geom_size[tread, 0]
        return float(self._data.xanchor[joint] @ self._up - radius)

    def other_wheels(self) -> list[int]:
        """The chassis's other level, endless hinges whose round geom stands on the ground too."""
        model, first = self._model, self.joints[0]
        tree = model.dof_treeid[model.jnt_dofadr]
        is_endless = ~model.jnt_limited.astype(bool) | (np.ptp(model.jnt_range, axis=1) > 100)
        is_hinge = model.jnt_type == int(mujoco.mjtJoint.mjJNT_HINGE)
        is_level = np.abs(self._data.xaxis @ self._up) < 0.2
        candidates = np.flatnonzero((tree == tree[first]) & is_hinge & is_endless & is_level)
        ground = self._bottom(first)
        return [
            joint
            for joint in candidates.tolist()
            if joint not in self.joints
            and (tread := self._tread(joint)) is not None
            and self._bottom(joint) < ground + model.geom_size[tread, 0] / 2
        ]

    def above_axle(self, body: int) -> float:
        """The height of that body's origin."""
        return float((self._data.xpos[body] - self._data.xanchor[self.joints[0]]) @ self._up)

    def by_side(self, values: Floats) -> list[float]:
        """The means of the left and of the right wheels' values."""
        listed, count = values.tolist(), self._left_count
        # From Python 3.12 on, `sum` rounds otherwise than the native odometer.
        return [reduce(add, side) / len(side) for side in (listed[:count], listed[count:])]

    def has_radius(self) -> bool:
        return self._tread(self.joints[0]) is not None

    def radius(self) -> float:
        if (tread := self._tread(self.joints[0])) is None:
            raise ConfigError("the wheel has no round geom to measure; set wheel_radius")
        return float(self._model.geom_size[tread, 0])

    def separation(self) -> float:
        left, right = self.by_side(self.places[:, 1])
        return round(left - right, 9)

    def skid_factor(self) -> float:
        """Wheels ahead of and behind the middle slide sideways in a turn. With dry friction, the
        base then turns as if its sides were this many times as far apart."""
        squares = ((self.places - self.places.mean(axis=0)) ** 2).sum(axis=0)
        return round(1 + float(squares[0] / squares[1]), 9) if squares[1] else 1.0

    def offset_of(self, body: int, pivot: Floats | None = None) -> tuple[float, float]:
        """Of that body's origin from a pivot, which is the wheels' middle unless it is given."""
        if pivot is None:
            pivot = np.array([np.mean(self.by_side(self.places[:, axis])) for axis in (0, 1)])
        ahead, left = np.round(self.in_plane(self._data.xpos[body]) - pivot, 9).tolist()
        return ahead, left
