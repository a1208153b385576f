"""What the plugins that drive a base through its left and right wheels share."""

import mujoco
import numpy as np

from mujoco_ros import JointTarget
from mujoco_ros_plugins.mobile_base import UPDATE_RATE, MobileBase, MobileBaseSettings
from mujoco_ros_plugins.settings import Positive, setting
from mujoco_ros_plugins.wheelbase import Floats, Wheelbase

_TRUE_RADIUS = 0.05  # The share by which a given radius may differ from the model's.
LONGEST_ROLL = 0.03  # m between two updates, beyond what the wheels' speed explains.


class WheeledBaseSettings(MobileBaseSettings):
    """What `diff_drive` and `ackermann_drive` both take."""

    left_wheel_names: tuple[str, ...] = setting(..., "Driven hinge joints.", min_length=1)
    right_wheel_names: tuple[str, ...] = setting(..., "Driven hinge joints.", min_length=1)
    wheel_radius: Positive | None = setting(None, "m; from the wheel's geom if unset.")


class WheeledBase(MobileBase):
    """Arrays have the left wheels and then the right ones, in metres along the ground."""

    config: WheeledBaseSettings

    def driven_wheels(self) -> list[str]:
        return [*self.config.left_wheel_names, *self.config.right_wheel_names]

    def _steering_joints(self) -> list[int]:
        return []

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        config, names = self.config, self.context.names
        self._names = [*config.left_wheel_names, *config.right_wheel_names]
        joints = [names.find_scalar_joint(name, "wheel names") for name in self._names]
        wheelbase = Wheelbase(
            model, data, joints, len(config.left_wheel_names), self._steering_joints()
        )
        self._wheelbase = wheelbase
        self._ahead = wheelbase.ahead
        self._metres_per_radian = wheelbase.signs * (config.wheel_radius or wheelbase.radius())
        self._longest_interval = 3 * max(model.opt.timestep, 1 / UPDATE_RATE)
        self._qpos = model.jnt_qposadr[joints]
        self._dofs = model.jnt_dofadr[joints]
        if not self._last_reading:
            self._check_radius()
        return wheelbase.chassis

    def _check_radius(self) -> None:
        given = self.config.wheel_radius
        if given is None or not self._wheelbase.has_radius():
            return
        if abs((measured := self._wheelbase.radius()) - given) > _TRUE_RADIUS * measured:
            self.context.logger.warning(
                "wheel_radius is %g m, but the model's wheels have %.4g m, so the base moves %.2f"
                " times as far as its commands and its odometry say; set"
                " MujocoPlugins.%s.wheel_radius:=%.4g",
                *(given, measured, measured / given, self.context.name, measured),
            )

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """A URDF's other wheels have motors too, which would act as brakes."""
        super().on_reset(model, data)
        names = self.context.names
        others = [names.name("joint", joint) for joint in self._wheelbase.other_wheels()]
        if braked := [name for name in others if f"{name}_motor" in names.ids("tendon")]:
            self.context.command_joints(dict.fromkeys(braked, JointTarget(effort=0.0)))

    def _height(self) -> float:
        return self._wheelbase.above_axle(self.base_body) + abs(float(self._metres_per_radian[0]))

    def _rolled(self) -> Floats:
        rolled: Floats = self._data.qpos[self._qpos] * self._metres_per_radian
        return rolled

    def _speeds(self) -> Floats:
        speeds: Floats = self._data.qvel[self._dofs] * self._metres_per_radian
        return speeds

    def _was_put_there(self, distance: float) -> bool:
        """Whether a wheel cannot have rolled so far since the last update."""
        if distance <= LONGEST_ROLL:
            return False
        fastest = float(np.abs(self._speeds()).max())
        return distance > LONGEST_ROLL + fastest * self._longest_interval

    def _wheel_targets(self, speeds: Floats) -> dict[str, JointTarget]:
        rates = zip(self._names, (speeds / self._metres_per_radian).tolist(), strict=True)
        return {name: JointTarget(velocity=rate) for name, rate in rates}
