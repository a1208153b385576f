"""`diff_drive`: a base that steers by the speeds of its left and its right wheels."""

from typing import Any

import mujoco
import numpy as np

from mujoco_ros import ConfigError
from mujoco_ros_plugins.motion import Motion
from mujoco_ros_plugins.settings import Positive, setting
from mujoco_ros_plugins.wheeled_base import LONGEST_ROLL, WheeledBase, WheeledBaseSettings

_TRUE_SEPARATION = 0.1  # The share by which a separation may differ from the model's.


class DiffDriveSettings(WheeledBaseSettings):
    """The settings of `diff_drive`."""

    wheel_separation: Positive | None = setting(None, "m; from the model if unset.")
    wheel_separation_multiplier: Positive | None = setting(
        None, "Makes up for skidding in turns; from the wheels' places if unset."
    )
    max_wheel_acceleration: Positive | None = setting(None, "m/s^2 at a wheel's rim.")


class DiffDrive(WheeledBase):
    """Its pivot is the middle of its wheels. Their axes may point either way."""

    Config = DiffDriveSettings
    config: DiffDriveSettings

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        chassis = super()._measure(model, data)
        self._separation = self._effective_separation()
        base = self.context.names.ids("body").get(self.config.base_frame_id, chassis)
        self._offset = self._wheelbase.offset_of(base)
        return chassis

    def _native_odometer(self) -> Any:
        columns = (self._qpos.tolist(), self._dofs.tolist(), self._metres_per_radian.tolist())
        wheels, left = list(zip(*columns, strict=True)), len(self.config.left_wheel_names)
        axle = (self._separation, complex(*self._offset), self._ahead, LONGEST_ROLL)
        return self.context._shortcuts.Odometer(wheels[:left], wheels[left:], *axle)

    def _effective_separation(self) -> float:
        measured = self._wheelbase.separation()
        separation = self.config.wheel_separation or measured
        if separation <= 0:
            raise ConfigError("left_wheel_names are not to the left of right_wheel_names")
        # A separation that is given, and is far from the true one, has been tuned already.
        is_tuned = abs(separation - measured) > _TRUE_SEPARATION * abs(measured)
        automatic = 1.0 if is_tuned else self._wheelbase.skid_factor()
        return separation * (self.config.wheel_separation_multiplier or automatic)

    def _of_sides(self, left: float, right: float) -> Motion:
        return Motion((left + right) / 2, (right - left) / self._separation)

    def _approach(self, wanted: Motion, seconds: float) -> Motion:
        """Both sides arrive together, so that a base keeps to its arc while it gathers speed."""
        allowed = super()._approach(wanted, seconds)
        if self.config.max_wheel_acceleration is None:
            return allowed
        forward = allowed.forward - self._given.forward
        turn = allowed.turn - self._given.turn
        needed = abs(forward) + abs(turn) * self._separation / 2
        possible = self.config.max_wheel_acceleration * seconds
        if needed <= possible:
            return allowed
        share = possible / needed
        return Motion(self._given.forward + share * forward, self._given.turn + share * turn)

    def _drive(self, velocity: Motion, gated: bool = False) -> None:
        sides = np.where(self._wheelbase.is_left, -0.5, 0.5)
        speeds = velocity.forward + sides * velocity.turn * self._separation
        self.context.command_joints(self._wheel_targets(speeds), gated=gated)

    def _reading(self) -> list[float]:
        return self._wheelbase.by_side(self._rolled())

    def _moved(self, before: list[float], now: list[float]) -> Motion:
        left, right = now[0] - before[0], now[1] - before[1]
        if self._was_put_there(max(abs(left), abs(right))):
            return Motion()
        return self._of_sides(left, right)

    def _velocity(self) -> Motion:
        return self._of_sides(*self._wheelbase.by_side(self._speeds()))
