"""The geometry of a base that steers some of its wheels, as a car does."""

import math

import mujoco
import numpy as np

from mujoco_ros import ConfigError
from mujoco_ros_plugins.wheelbase import Floats, Wheelbase, hangs_from

_SHARPEST = 1.4  # rad, for a steering joint without limits.
_SHORTEST = 1e-3  # m from the fixed axle to a steering joint.


class Steering:
    """Its pivot is the middle of the axle that does not steer. A curvature is one over the radius
    of the pivot's path, and is positive in a left turn."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, wheels: Wheelbase, joints: list[int]
    ) -> None:
        self._data = data
        self._qpos = model.jnt_qposadr[joints]
        upright = data.xaxis[joints] @ data.xmat[wheels.chassis].reshape(3, 3)[:, 2]
        is_hinge = model.jnt_type[joints] == int(mujoco.mjtJoint.mjJNT_HINGE)
        if np.abs(upright).min() < 0.5 or not is_hinge.all():
            raise ConfigError("steering_joint_names must be hinges about the base's z axis")
        self._signs = np.sign(upright)
        carriers = {
            wheel: next((joint for joint in joints if hangs_from(model, wheel, joint)), None)
            for wheel in (*wheels.joints, *wheels.other_wheels())
        }
        fixed = [wheels.place_of(wheel) for wheel, joint in carriers.items() if joint is None]
        if not fixed:
            raise ConfigError("all of the base's wheels steer; it needs an axle that does not")
        self.pivot: Floats = np.mean(fixed, axis=0)
        self._kingpins = np.round(wheels.in_plane(data.xanchor[joints]) - self.pivot, 9)
        if np.abs(self._kingpins[:, 0]).min() < _SHORTEST:
            raise ConfigError("steering_joint_names must lie ahead of or behind the fixed axle")
        self.wheelbase = float(self._kingpins[:, 0].mean())
        self._measure_wheels(wheels, [carriers[wheel] for wheel in wheels.joints], joints)
        ranges = np.where(model.jnt_limited[joints, None], model.jnt_range[joints], _SHARPEST)
        self.sharpest = self._sharpest(np.abs(ranges).min(axis=1).clip(0, _SHARPEST))

    def _measure_wheels(
        self, wheels: Wheelbase, carriers: list[int | None], joints: list[int]
    ) -> None:
        """A steered wheel swings about its kingpin, on an arm that points to the left."""
        self._places = np.round(wheels.places - self.pivot, 9)
        self._is_steered = np.array([joint is not None for joint in carriers])
        self._arms = np.zeros(len(carriers))
        for index, joint in enumerate(carriers):
            if joint is not None:
                kingpin = self._kingpins[joints.index(joint)]
                arm = self._places[index] - kingpin
                self._arms[index] = round(math.copysign(math.hypot(*arm), arm[1]), 6)
                self._places[index] = kingpin

    def _sharpest(self, limits: Floats) -> float:
        """The curvature at which the first joint, on the inside of the turn, meets its limit."""
        ahead, left = np.abs(self._kingpins).T
        return float((np.tan(limits) / (ahead + left * np.tan(limits))).min())

    def angles(self, curvature: float) -> Floats:
        """The joints' positions with which every wheel rolls about the same centre."""
        ahead, left = self._kingpins.T
        angles: Floats = self._signs * np.arctan2(curvature * ahead, 1 - curvature * left)
        return angles

    def curvature(self) -> float:
        """From the joints' present positions."""
        ahead, left = self._kingpins.T
        angles = self._signs * self._data.qpos[self._qpos]
        return float((np.sin(angles) / (ahead * np.cos(angles) + left * np.sin(angles))).mean())

    def ratios(self, curvature: float) -> Floats:
        """How far each driven wheel rolls while the pivot covers one metre."""
        ahead, left = self._places.T
        along = 1 - curvature * left
        steered = np.hypot(along, curvature * ahead) - curvature * self._arms
        ratios: Floats = np.where(self._is_steered, steered, along)
        return ratios
