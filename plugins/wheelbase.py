"""The geometry of a base that steers by the speeds of its left and its right wheels."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros import ConfigError

Floats = NDArray[np.float64]
_GEOM = mujoco.mjtGeom
_ROUND = [int(_GEOM.mjGEOM_SPHERE), int(_GEOM.mjGEOM_CYLINDER), int(_GEOM.mjGEOM_ELLIPSOID)]


def _chassis(model: mujoco.MjModel, joints: list[int]) -> int:
    """The top body of the rigid part that all the wheels hang from."""
    bodies = {int(model.body_parentid[model.jnt_bodyid[joint]]) for joint in joints}
    while len(bodies) > 1:
        bodies = bodies - {max(bodies)} | {int(model.body_parentid[max(bodies)])}
    return int(model.body_weldid[min(bodies)]) or min(bodies)


class Wheelbase:
    """Where the wheels are, in metres along the chassis's x (forward) and y (left) axes.

    `joints` are the left wheels and then the right ones. Their axes may point either way.
    """

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, joints: list[int], left_count: int
    ) -> None:
        self._model = model
        self._data = data
        self._joints = joints
        self.chassis = _chassis(model, joints)
        self._axes = data.xmat[self.chassis].reshape(3, 3)[:, :2]
        alignment = data.xaxis[joints] @ self._axes[:, 1]
        if np.abs(alignment).min() < 0.5:
            raise ConfigError(
                "the wheels must turn about the base's y axis, with x pointing forward"
            )
        self.signs = np.sign(alignment)
        self.is_left = np.arange(len(joints)) < left_count
        self._places = np.array([self._place_of(joint) for joint in joints]) @ self._axes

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

    def _place_of(self, joint: int) -> Floats:
        """The tread may lie anywhere along the axle."""
        anchor, axis = self._data.xanchor[joint], self._data.xaxis[joint]
        tread = self._tread(joint)
        along = 0.0 if tread is None else (self._data.geom_xpos[tread] - anchor) @ axis
        place: Floats = anchor + along * axis
        return place

    def by_side(self, values: Floats) -> list[float]:
        """The means of the left and of the right wheels' values."""
        return [float(values[self.is_left].mean()), float(values[~self.is_left].mean())]

    def radius(self) -> float:
        if (tread := self._tread(self._joints[0])) is None:
            raise ConfigError("the wheel has no round geom to measure; set wheel_radius")
        return float(self._model.geom_size[tread, 0])

    def separation(self) -> float:
        left, right = self.by_side(self._places[:, 1])
        return round(left - right, 9)

    def skid_factor(self) -> float:
        """Wheels ahead of and behind the middle slide sideways in a turn. With dry friction, the
        base then turns as if its sides were this many times as far apart."""
        squares = ((self._places - self._places.mean(axis=0)) ** 2).sum(axis=0)
        return round(1 + float(squares[0] / squares[1]), 9) if squares[1] else 1.0

    def offset_of(self, body: int) -> tuple[float, float]:
        """Of that body's origin from the point about which the base turns."""
        middle = np.array([np.mean(self.by_side(self._places[:, axis])) for axis in (0, 1)])
        ahead, left = np.round(self._data.xpos[body] @ self._axes - middle, 9).tolist()
        return ahead, left
