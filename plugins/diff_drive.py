"""`diff_drive`: `cmd_vel` in, wheel odometry out."""

import cmath
import math
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import Access, ConfigError, JointTarget, RequestError, Stage, Transform, messages
from mujoco_ros_plugins import odometry_frames
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, setting
from mujoco_ros_plugins.wheelbase import Wheelbase

_Diagonal = tuple[float, float, float, float, float, float]
_PLANAR_VARIANCES = (1e-3, 1e-3, 1e6, 1e6, 1e6, 1e-2)
# Odometry is integrated at a rate of its own, so that it does not depend on who listens.
_INTEGRATION_RATE = 100.0
_TRUE_SEPARATION = 0.1  # The share by which a separation may differ from the model's.
_LONGEST_ROLL = 0.03  # m between two updates, beyond what the wheels' speed explains.


class DiffDriveSettings(DrivingSettings):
    """The settings of `diff_drive`."""

    left_wheel_names: tuple[str, ...] = setting(..., "Hinge joints.", min_length=1)
    right_wheel_names: tuple[str, ...] = setting(..., "Hinge joints.", min_length=1)
    wheel_separation: Positive | None = setting(None, "m; from the model if unset.")
    wheel_radius: Positive | None = setting(None, "m; from the wheel's geom if unset.")
    wheel_separation_multiplier: Positive | None = setting(
        None, "Makes up for skidding in turns; from the wheels' places if unset."
    )
    stamped: bool = setting(False, "`cmd_vel` is a TwistStamped, not a Twist.")
    cmd_vel_topic: str = setting("cmd_vel", "Commands.")
    cmd_vel_timeout: NotNegative = setting(0.5, "Simulated seconds until it stops; 0 is never.")
    odom_topic: str = setting("odom", "nav_msgs/Odometry.")
    publish_rate: NotNegative = setting(50.0, "Hz of the odometry and its TF.")
    odom_frame_id: str = setting("", "`odom` unless given, under the `namespace` if there is one.")
    base_frame_id: str = setting("", "The chassis, which carries the wheels, unless given.")
    footprint_frame_id: str = setting("", "A frame to add on the ground, below the base frame.")
    enable_odom_tf: bool = setting(True, "Send odom frame -> base frame.")
    pose_covariance_diagonal: _Diagonal = setting(_PLANAR_VARIANCES, "x y z roll pitch yaw.")
    twist_covariance_diagonal: _Diagonal = setting(_PLANAR_VARIANCES, "x y z roll pitch yaw.")


class DiffDrive(RebindingPlugin):
    """The base's x axis points forward and its z axis up. Wheel axes may point either way."""

    Config = DiffDriveSettings
    config: DiffDriveSettings

    def __init__(self) -> None:
        self._pose = [0.0, 0.0, 0.0]  # x, y, yaw
        self._travelled: list[float] = []  # By each side, when the pose was last integrated.
        self._stop_at_ns: int | None = None

    def driven_wheels(self) -> list[str]:
        return [*self.config.left_wheel_names, *self.config.right_wheel_names]

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context, ros = self.config, self.context, self.context.ros
        base = self._measure(model, data)
        config.apply_gains(context)
        odom_frame = config.odom_frame_id or f"{config.namespace.strip('/')}/odom".lstrip("/")
        self._frames = (odom_frame, config.base_frame_id or context.names.label("body", base))
        self.base_body = context.names.ids("body").get(self._frames[1], base)
        odometry_frames.announce(self)
        if config.footprint_frame_id:
            frames = (self._frames[1], config.footprint_frame_id)
            wheel, radius = (
                context.names.find("joint", self._names[0]),
                abs(self._metres_per_radian[0]),
            )
            odometry_frames.send_footprint(self, data, frames, wheel, radius)
        kind = "geometry_msgs/msg/TwistStamped" if config.stamped else "geometry_msgs/msg/Twist"
        ros.subscription(
            kind, config.resolve(config.cmd_vel_topic), self._on_command, access=Access.OPEN
        )
        context.every(_INTEGRATION_RATE, self._update, needs=Stage.STATE)
        self._odom = ros.publisher(
            "nav_msgs/msg/Odometry", config.resolve(config.odom_topic), access=Access.OPEN
        )
        context.every(
            config.publish_rate, self._publish_odometry, needs=Stage.STATE, publishes=[self._odom]
        )
        if config.enable_odom_tf:
            self._tf = ros.tf_publisher([self._frames], access=Access.OPEN)
            context.every(
                config.publish_rate, self._publish_tf, needs=Stage.STATE, publishes=[self._tf]
            )
        if not self._travelled:
            self.on_reset(model, data)

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Reads the wheels' geometry. Returns the base body."""
        config, names = self.config, self.context.names
        self._names = [*config.left_wheel_names, *config.right_wheel_names]
        joints = [names.find_scalar_joint(name, "wheel names") for name in self._names]
        self._wheelbase = wheelbase = Wheelbase(model, data, joints, len(config.left_wheel_names))
        self._metres_per_radian = wheelbase.signs * (config.wheel_radius or wheelbase.radius())
        self._separation = self._effective_separation()
        self._offset = wheelbase.offset_of(
            names.ids("body").get(config.base_frame_id, wheelbase.chassis)
        )
        self._longest_interval = 3 * max(model.opt.timestep, 1 / _INTEGRATION_RATE)
        self._data = data
        self._qpos = model.jnt_qposadr[joints]
        self._dofs = model.jnt_dofadr[joints]
        return wheelbase.chassis

    def _effective_separation(self) -> float:
        measured = self._wheelbase.separation()
        separation = self.config.wheel_separation or measured
        if separation <= 0:
            raise ConfigError("left_wheel_names are not to the left of right_wheel_names")
        # A separation that is given, and is far from the true one, has been tuned already.
        is_tuned = abs(separation - measured) > _TRUE_SEPARATION * abs(measured)
        automatic = 1.0 if is_tuned else self._wheelbase.skid_factor()
        return separation * (self.config.wheel_separation_multiplier or automatic)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._pose, self._stop_at_ns = [0.0, 0.0, 0.0], None
        self._travelled = self._wheelbase.by_side(data.qpos[self._qpos] * self._metres_per_radian)
        self._drive(0.0, 0.0)

    def save_state(self) -> Any:
        return [self._pose, self._travelled, self._stop_at_ns]

    def restore_state(self, state: Any) -> None:
        travelled = self._wheelbase.by_side(self._data.qpos[self._qpos] * self._metres_per_radian)
        self._pose, self._travelled, self._stop_at_ns = state or ([0.0, 0.0, 0.0], travelled, 0)

    def _drive(self, forward: float, turn: float, gated: bool = False) -> None:
        speeds = forward + np.where(self._wheelbase.is_left, -0.5, 0.5) * turn * self._separation
        rates = (speeds / self._metres_per_radian).tolist()
        self.context.command_joints(
            {name: JointTarget(velocity=x) for name, x in zip(self._names, rates, strict=True)},
            gated=gated,
        )

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        if not (math.isfinite(twist.linear.x) and math.isfinite(twist.angular.z)):
            raise RequestError("linear.x and angular.z must be finite")
        self._drive(twist.linear.x, twist.angular.z, gated=True)
        timeout_ns = round(self.config.cmd_vel_timeout * 1e9)
        self._stop_at_ns = self.context.episode_ns + timeout_ns if timeout_ns else None

    def _odometry(self) -> tuple[list[float], list[float]]:
        """The pose now, along the arc since the last update, and each side's distance."""
        travelled = self._wheelbase.by_side(self._data.qpos[self._qpos] * self._metres_per_radian)
        left, right = (now - then for now, then in zip(travelled, self._travelled, strict=True))
        speed = np.abs(self._data.qvel[self._dofs] * self._metres_per_radian).max()
        if max(abs(left), abs(right)) > _LONGEST_ROLL + speed * self._longest_interval:
            left = right = 0.0  # The wheels were put there; they did not roll.
        x, y, yaw = self._pose
        half_turn = (right - left) / self._separation / 2
        chord = (left + right) / 2 * (math.sin(half_turn) / half_turn if half_turn else 1.0)
        heading = yaw + half_turn
        new_yaw = heading + half_turn
        # The base frame also swings about the axle's middle.
        swing = complex(*self._offset) * (cmath.rect(1, new_yaw) - cmath.rect(1, yaw))
        x += chord * math.cos(heading) + swing.real
        y += chord * math.sin(heading) + swing.imag
        return [x, y, new_yaw], travelled

    def _update(self) -> None:
        self._pose, self._travelled = self._odometry()
        if self._stop_at_ns is not None and self.context.episode_ns >= self._stop_at_ns:
            self._stop_at_ns = None
            self._drive(0.0, 0.0)

    def odometry_transform(self) -> Transform:
        x, y, yaw = self._odometry()[0]
        return Transform(
            *self._frames, (x, y, 0.0), (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2))
        )

    def _publish_tf(self) -> None:
        self.context.ros.send_transforms(self._tf, [self.odometry_transform()])

    def _publish_odometry(self) -> None:
        message = self._odom.message()
        parent, child, position, quaternion = self.odometry_transform()
        messages.set_header(message.header, self.context.time_ns, self.context.ros.frame(parent))
        message.child_frame_id = self.context.ros.frame(child)
        messages.set_pose(message.pose.pose, position, quaternion)
        left, right = self._wheelbase.by_side(self._data.qvel[self._dofs] * self._metres_per_radian)
        turn = (right - left) / self._separation
        message.twist.twist.linear.x = (left + right) / 2 - turn * self._offset[1]
        message.twist.twist.linear.y = turn * self._offset[0]
        message.twist.twist.angular.z = turn
        message.pose.covariance = messages.covariance(self.config.pose_covariance_diagonal)
        message.twist.covariance = messages.covariance(self.config.twist_covariance_diagonal)
        self._odom.publish(message)
