"""Moves a gripper to one goal at a time."""

import math
from typing import Any, Literal

import mujoco

from mujoco_ros import Access, ConfigError, Goal, JointTarget, Stage
from mujoco_ros_plugins import control_types
from mujoco_ros_plugins.gripper.actions import ParallelAction, PlainAction, Reading
from mujoco_ros_plugins.gripper.stroke import Stroke
from mujoco_ros_plugins.joint_limits import JointLimits
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, setting

_GROWING = 1.001  # A force that has grown by this factor since the last check is not at its limit.


class GripperSettings(DrivingSettings):
    """The settings of `gripper`."""

    joint: tuple[str, ...] = setting(
        ..., "The finger joint. Several get the same command.", min_length=1
    )
    action_type: Literal["GripperCommand", "ParallelGripperCommand"] = setting(
        "GripperCommand", "`GripperCommand` or `ParallelGripperCommand`."
    )
    max_effort: NotNegative = setting(0.0, "For goals that give none; 0 is the joint's own limit.")
    max_velocity: NotNegative = setting(0.0, "Likewise, in rad/s or m/s.")
    goal_tolerance: Positive = setting(0.002, "Position error that counts as reached.")
    allow_stalling: bool = setting(True, "A stall, as on a grasped object, counts as success.")
    stall_velocity_threshold: Positive = setting(0.001, "A slower joint counts as not moving.")
    stall_timeout: Positive = setting(0.5, "Seconds without moving that make a stall.")
    action_monitor_rate: Positive = setting(20.0, "Hz of the checks and the feedback.")


class Gripper(RebindingPlugin):
    """Moves finger joints to a goal, and tells reaching it from stalling on an object.

    A stroke may outlast its goal: it runs to its end, so that the grip stays closed."""

    Config = GripperSettings
    config: GripperSettings

    def __init__(self) -> None:
        self._goal: Goal | None = None
        self._stroke: Stroke | None = None  # That of the last goal.
        self._travelling = False  # Whether its target has yet to arrive.
        self._stalled = False
        self._moved_ns = 0  # When the joint was last seen moving.
        self._checked_position = 0.0
        self._checked_effort = 0.0

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        context = self.context
        joints = [context.names.find_scalar_joint(name, "joint") for name in config.joint]
        self._data = data
        self._qpos = model.jnt_qposadr[joints]
        self._dofs = model.jnt_dofadr[joints]
        self._limits = JointLimits(model, joints)
        is_limited = model.jnt_limited[joints[0]]
        self._range = model.jnt_range[joints[0]].tolist() if is_limited else [-1e9, 1e9]
        config.apply_gains(context)
        self._travel = context.every(0, self._advance, needs=Stage.STATE)
        self._travel.active = self._travelling
        self._checks = context.every(config.action_monitor_rate, self._check, needs=Stage.ACTUATION)
        self._checks.active = self._goal is not None
        self._offer_action()

    def _offer_action(self) -> None:
        config = self.config
        ros = self.context.ros
        kind = f"control_msgs/action/{config.action_type}"
        if control_types.is_missing(self.context, kind):
            raise ConfigError(
                f"action_type: the installed control_msgs has no {config.action_type};"
                " upgrade it, or set action_type: GripperCommand"
            )
        is_plain = config.action_type == "GripperCommand"
        self._action = PlainAction() if is_plain else ParallelAction(config.joint)
        name = config.resolve(f"{ros.topic_part(self.context.name)}/gripper_cmd")
        ros.action(kind, name, self._on_goal, access=Access.OPEN)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.restore_state(None)

    def save_state(self) -> Any:
        return self._stroke and [self._stroke, self._travelling, self._stalled]

    def restore_state(self, state: Any) -> None:
        """The motion carries on, though its goal does not."""
        self._finish("aborted")
        stroke, self._travelling, self._stalled = state or (None, False, False)
        self._stroke = Stroke(*stroke) if stroke else None
        self._travel.active = self._travelling

    @property
    def _position(self) -> float:
        return float(self._data.qpos[self._qpos[0]])

    def _read(self) -> Reading:
        positions = self._data.qpos[self._qpos]
        self._limits.clamp(positions)
        return Reading(
            self.context.time_ns,
            positions.tolist(),
            self._data.qvel[self._dofs].tolist(),
            self.context.joint_forces()[self._dofs].tolist(),
        )

    def _on_goal(self, goal: Goal) -> None:
        config = self.config
        now = self.context.episode_ns
        request = self._action.request_of(goal.request.command)
        # Clamped, or pushing against its own end stop would look like a grasp.
        end = min(max(request.position, self._range[0]), self._range[1])
        speed = max(request.max_velocity, 0.0) or config.max_velocity
        max_effort = max(request.max_effort, 0.0) or config.max_effort  # Some clients send -1.
        self._follow(Stroke(now, self._start_towards(end), end, speed, max_effort), gated=True)
        self._finish("aborted")
        goal.on_cancel = self._cancel
        self._goal = goal
        self._goal_action = self._action  # `action_type` may change while the goal is open.
        self._stalled = False
        self._moved_ns = now
        self._checked_position = self._position
        self._checked_effort = 0.0
        self._checks.active = True

    def _start_towards(self, end: float) -> float:
        """Where the joint is; but a grip on an object does not loosen for a goal to close more."""
        if not (self._stalled and self._stroke):
            return self._position
        target = self._stroke.target_at(self.context.episode_ns)
        return sorted((self._position, target, end))[1]

    def _follow(self, stroke: Stroke, gated: bool = False) -> None:
        position = stroke.target_at(self.context.episode_ns)
        target = JointTarget(position, max_effort=stroke.max_effort or math.nan)
        self.context.command_joints(dict.fromkeys(self.config.joint, target), gated=gated)
        self._stroke = stroke
        self._travelling = self._travel.active = position != stroke.end

    def _advance(self) -> None:
        assert self._stroke is not None
        self._follow(self._stroke)

    def _cancel(self) -> None:
        assert self._stroke is not None
        self._follow(self._stroke._replace(end=self._position, speed=0.0), gated=True)
        self._finish("canceled")

    def _is_under_way(self, stroke: Stroke, effort: float) -> bool:
        """Speed is averaged between checks, so that a chattering contact is still a stall."""
        speed = abs(self._position - self._checked_position) * self.config.action_monitor_rate
        if speed > self.config.stall_velocity_threshold:
            return True
        is_tightening = effort > _GROWING * self._checked_effort
        return self._travelling and (is_tightening or speed > stroke.speed / 2)

    def _check(self) -> None:
        assert self._goal is not None and self._stroke is not None
        config = self.config
        now = self.context.episode_ns
        reading = self._read()
        effort = abs(reading.efforts[0])
        if self._is_under_way(self._stroke, effort):
            self._moved_ns = now
        self._checked_position = self._position
        self._checked_effort = effort
        reached = abs(self._stroke.end - reading.positions[0]) <= config.goal_tolerance
        self._stalled = not reached and now - self._moved_ns >= config.stall_timeout * 1e9
        self._goal_action.report(self._goal, reading, reached, self._stalled)
        self._goal.send_feedback()
        if reached or self._stalled:
            self._finish("succeeded" if reached or config.allow_stalling else "aborted", reached)

    def _finish(
        self, outcome: Literal["succeeded", "aborted", "canceled"], reached: bool = False
    ) -> None:
        if self._goal is not None:
            self._goal_action.report(self._goal, self._read(), reached, self._stalled)
            self._goal.finish(outcome)
        self._goal = None
        self._checks.active = False
