"""What the plugins that drive a base share: `cmd_vel` in, odometry and its TF out."""

import cmath
import math
from typing import Any

import mujoco

from mujoco_ros import Access, RequestError, Stage, Transform
from mujoco_ros_plugins import odometry_frames
from mujoco_ros_plugins.motion import Limits, Motion
from mujoco_ros_plugins.odometry_topics import OdometryTopics
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, setting

_Diagonal = tuple[float, float, float, float, float, float]
_PLANAR_VARIANCES = (1e-3, 1e-3, 1e6, 1e6, 1e6, 1e-2)
# Odometry is integrated at a rate of its own, so that it does not depend on who listens.
UPDATE_RATE = 100.0
_NEVER = 1 << 62
_FASTEST = 1e6  # m/s and rad/s.


class MobileBaseSettings(DrivingSettings):
    """What `diff_drive`, `ackermann_drive` and `planar_move` all take."""

    stamped: bool = setting(False, "`cmd_vel` starts as a TwistStamped, not a Twist.")
    cmd_vel_topic: str = setting("cmd_vel", "Commands.")
    cmd_vel_timeout: NotNegative = setting(0.5, "Simulated seconds until it stops; 0 is never.")
    linear: Limits = setting(Limits(), "Of linear.x, and of linear.y.")
    angular: Limits = setting(Limits(), "Of angular.z.")
    odom_topic: str = setting("odom", "nav_msgs/Odometry.")
    enable_odom: bool = setting(True, "Publish `odom_topic`.")
    publish_rate: NotNegative = setting(50.0, "Hz of the odometry and its TF.")
    odom_frame_id: str = setting("", "`odom` unless given, under the `namespace` if there is one.")
    base_frame_id: str = setting("", "The chassis, which carries the wheels, unless given.")
    footprint_frame_id: str = setting("", "A frame to add on the ground, below the base frame.")
    enable_odom_tf: bool = setting(True, "Send odom frame -> base frame.")
    pose_covariance_diagonal: _Diagonal = setting(_PLANAR_VARIANCES, "x y z roll pitch yaw.")
    twist_covariance_diagonal: _Diagonal = setting(_PLANAR_VARIANCES, "x y z roll pitch yaw.")


class MobileBase(RebindingPlugin):
    """A base whose z axis points up.

    A subclass says how it is moved and how its motion is measured. Both are for its pivot, the
    point about which it turns.
    """

    config: MobileBaseSettings
    base_body: int  # The body whose pose the base frame has.
    _offset = (0.0, 0.0)  # Of the base frame from the pivot: ahead, and to the left.
    _ahead = 1 + 0j  # Where it drives to, in the base frame's axes, as x + iy.
    _update_needs = Stage.STATE

    def __init__(self) -> None:
        self._pose = [0.0, 0.0, 0.0]  # x, y, yaw
        self._last_reading: list[float] = []  # When the pose was last integrated.
        self._updated_ns = 0
        self._stop_at_ns: int | None = None
        self._wanted = Motion()
        self._given = Motion()  # On its way to `_wanted`, within the limits of acceleration.
        self._odometer: Any = None

    def _measure(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Reads the base's geometry. Returns its chassis."""
        raise NotImplementedError

    def _height(self) -> float:
        """Of the base frame above the ground."""
        raise NotImplementedError

    def _drive(self, velocity: Motion, gated: bool = False) -> None:
        """Moves it so from now on. `gated` is that of `command_joints`."""
        raise NotImplementedError

    def _reading(self) -> list[float]:
        """What its odometry goes by, such as how far its wheels have rolled."""
        raise NotImplementedError

    def _moved(self, before: list[float], now: list[float]) -> Motion:
        """The arc between the reading of the last update and the present one."""
        raise NotImplementedError

    def _velocity(self) -> Motion:
        """As measured."""
        raise NotImplementedError

    def _native_odometer(self) -> Any:
        """One that integrates as this class does, so that the stepper can make the updates."""
        return None

    def _catch_up(self) -> None:
        """Takes over what the native odometer has integrated."""
        if self._odometer is not None:
            self._pose, self._last_reading, self._updated_ns = self._odometer.get()

    def _hand_over(self) -> None:
        """The native odometer carries on from here, for as long as the command stays as it is."""
        if self._odometer is not None:
            until_ns = _NEVER if self._stop_at_ns is None else min(self._stop_at_ns, _NEVER)
            until_ns = until_ns if self._given == self._wanted else 0
            self._odometer.set(self._pose, self._last_reading, self._updated_ns, until_ns)

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        self._catch_up()
        self._odometer = None
        self._data = data
        chassis = self._measure(model, data)
        config.apply_gains(context)
        odom_frame = config.odom_frame_id or f"{config.namespace.strip('/')}/odom".lstrip("/")
        self._frames = (odom_frame, config.base_frame_id or context.names.label("body", chassis))
        self.base_body = context.names.ids("body").get(self._frames[1], chassis)
        odometry_frames.announce(self)
        if config.footprint_frame_id:
            frames = (self._frames[1], config.footprint_frame_id)
            odometry_frames.send_footprint(context, frames, self._height())
        self._connect()
        if not self._last_reading:
            self.on_reset(model, data)
        self._odometer = self._native_odometer()
        self._hand_over()

    def _connect(self) -> None:
        config, context, ros = self.config, self.context, self.context.ros
        kind = "geometry_msgs/msg/TwistStamped" if config.stamped else "geometry_msgs/msg/Twist"
        ros.subscription(
            kind, config.resolve(config.cmd_vel_topic), self._on_command, access=Access.OPEN
        )
        self._task = context.every(UPDATE_RATE, self._update, needs=self._update_needs)
        topics = OdometryTopics(context, self._frames, config.publish_rate, self)
        if config.enable_odom:
            variances = (config.pose_covariance_diagonal, config.twist_covariance_diagonal)
            topics.offer_odometry(config.resolve(config.odom_topic), *variances)
        if config.enable_odom_tf:
            topics.offer_tf()

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._pose = [0.0, 0.0, 0.0]
        self._last_reading = self._reading()
        self._updated_ns = self.context.episode_ns
        self._stop_at_ns = None
        self._wanted = self._given = Motion()
        self._drive(self._given)
        self._hand_over()

    def save_state(self) -> Any:
        self._catch_up()
        command = [self._updated_ns, list(self._wanted), list(self._given)]
        return [self._pose, self._last_reading, self._stop_at_ns, *command]

    def restore_state(self, state: Any) -> None:
        state = state or [[0.0, 0.0, 0.0], self._reading(), 0]
        self._pose, self._last_reading, self._stop_at_ns = state[:3]
        # The states of release 0.1.0 end there.
        self._updated_ns, wanted, given = state[3:6] or (self.context.episode_ns, (), ())
        self._wanted = Motion(*wanted)
        self._given = Motion(*given)
        self._hand_over()

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        self.command(Motion(twist.linear.x, twist.angular.z, twist.linear.y))

    def command(self, velocity: Motion) -> None:
        """As a message on `cmd_vel` does."""
        if not all(abs(part) < _FASTEST for part in velocity):
            raise RequestError("linear.x, linear.y and angular.z must be finite and below 1e6")
        linear, angular = self.config.linear, self.config.angular
        wanted = Motion(
            linear.bounded(velocity.forward),
            angular.bounded(velocity.turn),
            linear.bounded(velocity.sideways),
        )
        given = self._approach(wanted, 0.0)
        self._drive(given, gated=True)
        self._wanted = wanted
        self._given = given
        timeout_ns = round(self.config.cmd_vel_timeout * 1e9)
        self._stop_at_ns = self.context.episode_ns + timeout_ns if timeout_ns else None
        self._catch_up()
        self._hand_over()

    def _approach(self, wanted: Motion, seconds: float) -> Motion:
        """The velocity to give after that time."""
        linear, angular, given = self.config.linear, self.config.angular, self._given
        return Motion(
            linear.approach(given.forward, wanted.forward, seconds),
            angular.approach(given.turn, wanted.turn, seconds),
            linear.approach(given.sideways, wanted.sideways, seconds),
        )

    def _since_update(self) -> float:
        """In seconds."""
        return (self.context.episode_ns - self._updated_ns) / 1e9

    def _update(self) -> None:
        self._catch_up()
        reading, seconds = self._reading(), self._since_update()
        self._pose = self._pose_at(reading)
        self._last_reading = reading
        self._updated_ns = self.context.episode_ns
        times_out = self._stop_at_ns is not None and self._updated_ns >= self._stop_at_ns
        if times_out:
            self._stop_at_ns = None
            self._wanted = Motion()
        if times_out or self._given != self._wanted:
            self._given = self._approach(self._wanted, seconds)
            self._drive(self._given)
        if self._odometer is not None:
            self._hand_over()
            self.context._shortcuts.delegate(self._task, self._odometer)

    def _pose_at(self, reading: list[float]) -> list[float]:
        """Along the arc since the last update."""
        moved = self._moved(self._last_reading, reading)
        x, y, yaw = self._pose
        half_turn = moved.turn / 2
        shortening = math.sin(half_turn) / half_turn if half_turn else 1.0
        heading = yaw + half_turn
        new_yaw = heading + half_turn
        chord = complex(moved.forward, moved.sideways) * shortening * cmath.rect(1, heading)
        # The base frame also swings about the pivot.
        swing = complex(*self._offset) * (cmath.rect(1, new_yaw) - cmath.rect(1, yaw))
        step = (chord + swing) * self._ahead
        return [x + step.real, y + step.imag, new_yaw]

    def odometry_transform(self) -> Transform:
        self._catch_up()
        x, y, yaw = self._pose_at(self._reading())
        return Transform(
            *self._frames, (x, y, 0.0), (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2))
        )

    def odometry_twist(self) -> tuple[float, ...]:
        """In the base frame: the linear part, and then the angular one."""
        forward, turn, sideways = self._velocity()
        linear = (complex(forward, sideways) + 1j * turn * complex(*self._offset)) * self._ahead
        return linear.real, linear.imag, 0.0, 0.0, 0.0, turn

    def native_values(self, has_twist: bool) -> Any:
        return self._odometer and self._odometer.values(has_twist)
