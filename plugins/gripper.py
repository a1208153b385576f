"""`gripper`: control_msgs/GripperCommand."""

import math
from typing import Any, Literal

import mujoco

from mujoco_ros import Access, Goal, JointTarget, RequestError, Stage
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, setting


class GripperSettings(DrivingSettings):
    """The settings of `gripper`."""

    joint: tuple[str, ...] = setting(
        ..., "The finger joint. Several get the same command.", min_length=1
    )
    max_effort: NotNegative = setting(0.0, "For goals that give none; 0 is the joint's own limit.")
    goal_tolerance: Positive = setting(0.002, "Position error that counts as reached.")
    allow_stalling: bool = setting(True, "A stall, as on a grasped object, counts as success.")
    stall_velocity_threshold: Positive = setting(0.001, "A slower joint counts as not moving.")
    stall_timeout: Positive = setting(0.5, "Seconds without moving that make a stall.")
    action_monitor_rate: Positive = setting(20.0, "Hz of the checks and the feedback.")


class Gripper(RebindingPlugin):
    """Moves finger joints to a goal, and tells reaching it from stalling on an object."""

    Config = GripperSettings
    config: GripperSettings

    def __init__(self) -> None:
        self._goal: Goal | None = None
        self._moved = (0, 0.0)  # When it was last seen moving, and where it was at the last check.

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        first, *_ = [context.names.find_scalar_joint(name, "joint") for name in config.joint]
        self._data, self._qpos, self._dof = data, model.jnt_qposadr[first], model.jnt_dofadr[first]
        self._range = model.jnt_range[first].tolist() if model.jnt_limited[first] else [-1e9, 1e9]
        config.apply_gains(context)
        self._task = context.every(config.action_monitor_rate, self._check, needs=Stage.ACTUATION)
        self._task.active = self._goal is not None
        name = config.resolve(f"{context.ros.topic_part(context.name)}/gripper_cmd")
        context.ros.action(
            "control_msgs/action/GripperCommand", name, self._on_goal, access=Access.OPEN
        )

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._finish("aborted")

    def restore_state(self, state: Any) -> None:
        self._finish("aborted")

    @property
    def _position(self) -> float:
        return float(self._data.qpos[self._qpos])

    def _command(self, position: float, max_effort: float) -> None:
        target = JointTarget(position, max_effort=max_effort or self.config.max_effort or math.nan)
        self.context.command_joints(dict.fromkeys(self.config.joint, target), gated=True)

    def _on_goal(self, goal: Goal) -> None:
        command = goal.request.command
        if not (math.isfinite(command.position) and math.isfinite(command.max_effort)):
            raise RequestError("position and max_effort must be finite")
        max_effort = max(command.max_effort, 0.0)  # Some clients send -1 for "no limit".
        # Clamped, or pushing against its own end stop would look like a grasp.
        command.position = min(max(command.position, self._range[0]), self._range[1])
        self._command(command.position, max_effort)
        self._finish("aborted")

        def cancel() -> None:
            self._command(self._position, max_effort)
            self._finish("canceled")

        goal.on_cancel = cancel
        self._goal, self._moved = goal, (self.context.episode_ns, self._position)
        self._task.active = True

    def _check(self) -> None:
        """Speed is averaged between checks, so that a chattering contact is still a stall."""
        assert self._goal is not None
        config, goal, now, position = (
            self.config,
            self._goal,
            self.context.episode_ns,
            self._position,
        )
        moving = (
            abs(position - self._moved[1]) * config.action_monitor_rate
            > config.stall_velocity_threshold
        )
        self._moved = (now if moving else self._moved[0], position)
        reached = abs(goal.request.command.position - position) <= config.goal_tolerance
        stalled = not reached and now - self._moved[0] >= config.stall_timeout * 1e9
        for report in (goal.feedback, goal.result):
            report.position, report.effort = position, float(self.context.joint_forces()[self._dof])
            report.reached_goal, report.stalled = reached, stalled
        goal.send_feedback()
        if reached or stalled:
            self._finish("succeeded" if reached or config.allow_stalling else "aborted")

    def _finish(self, outcome: Literal["succeeded", "aborted", "canceled"]) -> None:
        if self._goal is not None:
            self._goal.result.position = self._position
            self._goal.finish(outcome)
        self._goal = None
        self._task.active = False
