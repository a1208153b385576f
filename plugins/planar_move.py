"""`planar_move`: a base that moves in any direction, as on mecanum or omni wheels."""

import cmath
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import ConfigError, JointTarget, Stage
from mujoco_ros_plugins.mobile_base import MobileBase, MobileBaseSettings
from mujoco_ros_plugins.motion import Motion
from mujoco_ros_plugins.settings import Positive, setting
from mujoco_ros_plugins.supports import Supports
from mujoco_ros_plugins.thrust import FloatingBase, Servo
from mujoco_ros_plugins.wheelbase import Wheelbase


class PlanarMoveSettings(MobileBaseSettings):
    """The settings of `planar_move`."""

    max_push: Positive = setting(4.0, "The most force that it keeps up, in N for each kg.")
    mecanum_wheel_names: tuple[str, ...] = setting((), "Hinge joints to turn as mecanum wheels do.")
    wheel_radius: Positive | None = setting(None, "m; from the wheel's geom if unset.")


class PlanarMove(MobileBase):
    """Pushes the base, which glides without friction. Its pivot is the base frame, and its odometry
    sums up the base's velocity."""

    Config = PlanarMoveSettings
    config: PlanarMoveSettings
    _update_needs = Stage.MOTION

    def __init__(self) -> None:
        super().__init__()
        self._linear = Servo()
        self._angular = Servo()  # Of the speed at the radius of gyration.
        self._supports: Supports | None = None
        self._base: FloatingBase | None = None

    def driven_wheels(self) -> list[str]:
        return list(self.config.mecanum_wheel_names)

    def moves_base(self) -> bool:
        return True

    def _chassis(self, model: mujoco.MjModel) -> int:
        """The top body of the floating thing with the base frame, or else with the most bodies."""
        bodies = self.context.names.ids("body")
        free = model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)].tolist()
        floating = [body for body in bodies.values() if model.body_weldid[body] in free]
        if (named := bodies.get(self.config.base_frame_id)) is not None:
            floating = [b for b in floating if model.body_rootid[b] == model.body_rootid[named]]
        if not floating:
            raise ConfigError(
                "the base is fixed or has no name; give it a free joint, or set"
                " `model.base: floating`, and name it in base_frame_id"
            )
        sizes = np.bincount(model.body_rootid)[model.body_rootid[floating]]
        return floating[int(sizes.argmax())]

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        chassis = self._chassis(model)
        root = int(model.body_rootid[chassis])
        self._base = FloatingBase(model, data, root)
        self._supports = self._supports or Supports(model, data, root)
        self._supports.make_slippery(model, root)
        base = self.context.names.ids("body").get(self.config.base_frame_id, chassis)
        place = np.round((data.xpos[base] - data.xpos[root]) @ data.xmat[root].reshape(3, 3), 9)
        self._pivot = complex(*place[:2])  # From the root body's origin, in its axes.
        self._base_height = float(place[2]) + self._supports.depth
        self._wheel_rates = self._measure_wheels(model, data, base)
        return chassis

    def _measure_wheels(
        self, model: mujoco.MjModel, data: mujoco.MjData, base: int
    ) -> dict[str, Motion]:
        """Each wheel's rad/s for a unit of each part of a velocity. Seen from above, the rollers
        on top form an X."""
        config, names = self.config, self.context.names
        wanted = config.mecanum_wheel_names
        if not wanted:
            return {}
        joints = [names.find_scalar_joint(name, "mecanum_wheel_names") for name in wanted]
        wheels = Wheelbase(model, data, joints, len(joints))
        per_metre = wheels.signs / (config.wheel_radius or wheels.radius())
        slant = -np.sign(np.round(wheels.places - wheels.places.mean(axis=0), 6).prod(axis=1))
        ahead, left = np.round(wheels.places - wheels.in_plane(data.xpos[base]), 9).T
        rates = np.column_stack([per_metre, per_metre * (slant * ahead - left), per_metre * slant])
        return {name: Motion(*row) for name, row in zip(wanted, rates.tolist(), strict=True)}

    @property
    def _body(self) -> FloatingBase:
        assert self._base is not None
        return self._base

    def _height(self) -> float:
        return self._base_height

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        super().on_reset(model, data)
        self._linear = Servo()
        self._angular = Servo()
        self._body.let_go()

    def save_state(self) -> Any:
        return [*super().save_state(), self._linear.save(), self._angular.save()]

    def restore_state(self, state: Any) -> None:
        super().restore_state(state)
        self._linear = Servo()
        self._angular = Servo()
        for servo, saved in zip((self._linear, self._angular), (state or ())[6:], strict=False):
            servo.restore(saved)

    def close(self) -> None:
        if self._base is not None:
            self._base.let_go()

    def command(self, velocity: Motion) -> None:
        before = self._wanted
        super().command(velocity)
        forward, turn, sideways = np.subtract(self._wanted, before).tolist()
        self._linear.note_command(abs(complex(forward, sideways)), self.config.max_push)
        self._angular.note_command(abs(turn), self.config.max_push)

    def _drive(self, velocity: Motion, gated: bool = False) -> None:
        targets = {
            name: JointTarget(velocity=float(np.dot(rates, velocity)))
            for name, rates in self._wheel_rates.items()
        }
        if targets:
            self.context.command_joints(targets, gated=gated)

    def _update(self) -> None:
        seconds = self._since_update()
        super()._update()
        if seconds > 0:
            self._push(seconds)

    def _push(self, seconds: float) -> None:
        body, given, bound = self._body, self._given, self.config.max_push
        heading, turn, radius = body.heading(), body.turn(), body.gyration()
        lever = body.centre() - self._pivot * heading
        wanted = complex(given.forward, given.sideways) * heading + 1j * turn * lever
        # The wanted velocity turns with the base, and the servo's answer takes a moment.
        wanted *= cmath.rect(1, turn * Servo.lag(seconds))
        linear = self._linear.update(body.centre_velocity(), wanted, seconds, bound)
        angular = self._angular.update(turn * radius, given.turn * radius, seconds, bound)
        body.accelerate(linear, angular.real / radius)

    def _velocity(self) -> Motion:
        turn = self._body.turn()
        own = self._body.velocity() / self._body.heading() + 1j * turn * self._pivot
        return Motion(own.real, turn, own.imag)

    def _reading(self) -> list[float]:
        return list(self._velocity())

    def _moved(self, before: list[float], now: list[float]) -> Motion:
        half = self._since_update() / 2
        return Motion(*((one + other) * half for one, other in zip(before, now, strict=True)))
