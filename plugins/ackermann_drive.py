"""`ackermann_drive`: a base that steers like a car."""

import math

import mujoco
import numpy as np

from mujoco_ros import JointTarget
from mujoco_ros_plugins.motion import Motion
from mujoco_ros_plugins.settings import setting
from mujoco_ros_plugins.steering import Steering
from mujoco_ros_plugins.wheelbase import Floats
from mujoco_ros_plugins.wheeled_base import WheeledBase, WheeledBaseSettings


class AckermannDriveSettings(WheeledBaseSettings):
    """The settings of `ackermann_drive`."""

    steering_joint_names: tuple[str, ...] = setting(..., "Upright hinge joints.", min_length=1)
    max_steering_angle: float | None = setting(
        None, "rad, of a wheel in the middle; the joints' ranges count too.", gt=0, lt=math.pi / 2
    )
    angular_is_steering: bool = setting(False, "angular.z is that angle, not a rate of turn.")


class AckermannDrive(WheeledBase):
    """Its odometry goes by the driven wheels and the steering joints."""

    Config = AckermannDriveSettings
    config: AckermannDriveSettings

    def driven_wheels(self) -> list[str]:
        return [*super().driven_wheels(), *self.config.steering_joint_names]

    def _steering_joints(self) -> list[int]:
        find = self.context.names.find_scalar_joint
        return [find(name, "steering_joint_names") for name in self.config.steering_joint_names]

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        config, names = self.config, self.context.names
        chassis = super()._measure(model, data)
        self._steering = steering = Steering(model, data, self._wheelbase, self._steering_joints())
        self._sharpest = steering.sharpest
        if config.max_steering_angle is not None:
            allowed = math.tan(config.max_steering_angle) / abs(steering.wheelbase)
            self._sharpest = min(self._sharpest, allowed)
        base = names.ids("body").get(config.base_frame_id, chassis)
        self._offset = self._wheelbase.offset_of(base, steering.pivot)
        return chassis

    def _curvature_for(self, velocity: Motion) -> float:
        """At a standstill, a rate of turn steers all the way."""
        forward, turn, _ = velocity
        if self.config.angular_is_steering:
            angle = min(max(turn, -math.pi / 2), math.pi / 2)
            curvature = math.tan(-angle if forward < 0 else angle) / abs(self._steering.wheelbase)
        elif forward:
            curvature = turn / forward
        else:
            curvature = math.copysign(math.inf, turn) if turn else 0.0
        return min(max(curvature, -self._sharpest), self._sharpest)

    def _drive(self, velocity: Motion, gated: bool = False) -> None:
        curvature = self._curvature_for(velocity)
        targets = self._wheel_targets(velocity.forward * self._steering.ratios(curvature))
        angles = self._steering.angles(curvature).tolist()
        for name, angle in zip(self.config.steering_joint_names, angles, strict=True):
            targets[name] = JointTarget(position=angle)
        self.context.command_joints(targets, gated=gated)

    def _of_wheels(self, rolled: Floats, curvature: float) -> Motion:
        """The motion that fits the wheels best."""
        ratios = self._steering.ratios(curvature)
        forward = float(rolled @ ratios / (ratios @ ratios))
        return Motion(forward, forward * curvature)

    def _reading(self) -> list[float]:
        return [self._steering.curvature(), *self._rolled().tolist()]

    def _moved(self, before: list[float], now: list[float]) -> Motion:
        if len(before) != len(now):  # The settings name other wheels now.
            return Motion()
        rolled = np.subtract(now[1:], before[1:])
        if self._was_put_there(np.abs(rolled).max()):
            return Motion()
        return self._of_wheels(rolled, (before[0] + now[0]) / 2)

    def _velocity(self) -> Motion:
        return self._of_wheels(self._speeds(), self._steering.curvature())
