"""Follows one trajectory at a time, and judges the goal that it came with."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import mujoco
import numpy as np
from pydantic import ConfigDict, Field

from mujoco_ros import Access, AccessError, ConfigError, Goal, JointTarget, Stage, messages
from mujoco_ros_plugins.joint_trajectory import goals
from mujoco_ros_plugins.joint_trajectory.spline import Floats, Knot, Spline
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, Section, setting

_QUANTITIES = ("position", "velocity", "acceleration")


class JointConstraints(Section):
    """One joint's position tolerances, in rad or m."""

    trajectory: NotNegative = setting(0.0, "Largest position error on the way; 0 is unchecked.")
    goal: NotNegative = setting(0.05, "Largest position error at the end; 0 is unchecked.")


class Constraints(Section):
    """The tolerances for goals that give none. Any other key is a joint's name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, JointConstraints] = Field(init=False)

    goal_time: NotNegative = setting(1.0, "Seconds that the goal may be late; 0 waits for ever.")
    stopped_velocity_tolerance: NotNegative = setting(
        0.05, "Largest speed at the end; 0 is unchecked."
    )


class JointTrajectorySettings(DrivingSettings):
    """The settings of `joint_trajectory`."""

    joints: tuple[str, ...] = setting(..., "The joints that it moves.", min_length=1)
    allow_partial_joints_goal: bool = setting(False, "Joints that a goal leaves out hold still.")
    constraints: Constraints = Field(default_factory=Constraints)
    update_rate: NotNegative = setting(500.0, "Hz of the commands; 0 is every step.")
    action_monitor_rate: Positive = setting(20.0, "Hz of the feedback.")


@dataclass
class _Judged:
    """A goal with what it is judged by. Times are seconds of episode time."""

    goal: Goal
    path: Floats  # Tolerances, shape (3, joints).
    end: Floats
    deadline: float
    next_feedback: float = 0.0


class JointTrajectory(RebindingPlugin):
    """A trajectory controller with the action and the topic of ros2_controllers' own."""

    Config = JointTrajectorySettings
    config: JointTrajectorySettings

    def __init__(self) -> None:
        self._spline: Spline | None = None
        self._judged: _Judged | None = None
        self._loaded = False

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        self._joints = list(dict.fromkeys(config.joints))
        ids = [context.names.find_scalar_joint(name, "joints") for name in self._joints]
        if stray := (config.constraints.model_extra or {}).keys() - self._joints:
            raise ConfigError(
                f"constraints.{min(stray)}: not one of `joints` ({', '.join(self._joints)})"
            )
        self._data, self._qpos, self._dofs = data, model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        is_hinge = model.jnt_type[ids] == int(mujoco.mjtJoint.mjJNT_HINGE)
        self._endless = is_hinge & (model.jnt_limited[ids] == 0)
        config.apply_gains(context)
        if not self._loaded:
            self._loaded = True
            self._hold()
        self._task = context.every(config.update_rate, self._update, needs=Stage.STATE)
        self._task.active = self._spline is not None
        prefix, ros = config.resolve(context.ros.topic_part(context.name)), context.ros
        action = "control_msgs/action/FollowJointTrajectory"
        ros.action(action, f"{prefix}/follow_joint_trajectory", self._on_goal, access=Access.OPEN)
        topic = "trajectory_msgs/msg/JointTrajectory"
        ros.subscription(topic, f"{prefix}/joint_trajectory", self._on_topic, access=Access.OPEN)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._stop("aborted", goals.INVALID_GOAL, "the simulation was reset")

    def save_state(self) -> Any:
        return self._spline and self._spline.knots

    def restore_state(self, state: Any) -> None:
        """The motion carries on, though its goal does not."""
        self._end("aborted", goals.INVALID_GOAL, "a state was restored")
        self._spline = Spline([Knot(*knot) for knot in state]) if state else None
        self._task.active = self._spline is not None

    def close(self) -> None:
        if self._judged is not None:
            self._end("aborted", goals.INVALID_GOAL, "the controller was closed")

    @property
    def _now(self) -> float:
        return self.context.episode_ns / 1e9

    def _measured(self) -> Floats:
        data = self._data
        return np.array(
            [data.qpos[self._qpos], data.qvel[self._dofs], data.qacc_warmstart[self._dofs]]
        )

    def _plan(self, trajectory: Any) -> Spline:
        columns = goals.columns_of(
            trajectory.joint_names, self._joints, self.config.allow_partial_joints_goal
        )
        # Taking over from a trajectory under way, it starts where that one is, without a jolt.
        start = (
            self._spline.sample(self._now) if self._spline else self._measured() * [[1], [1], [0]]
        )
        knots = goals.knots_of(
            trajectory, columns, Knot(self._now, start.tolist()), self.context.time_ns
        )
        goals.unwrap(knots, start[0], self._endless)
        return Spline(knots)

    def _judge(self, goal: Goal, spline: Spline) -> _Judged:
        request, constraints = goal.request, self.config.constraints
        if request.multi_dof_trajectory.points:
            raise goals.GoalError(goals.INVALID_GOAL, "multi_dof_trajectory is not supported")
        own = [
            (constraints.model_extra or {}).get(name) or JointConstraints() for name in self._joints
        ]
        path, end = np.zeros((2, 3, len(own)))
        path[0], end[0] = [joint.trajectory for joint in own], [joint.goal for joint in own]
        end[1] = constraints.stopped_velocity_tolerance
        lateness = messages.nanoseconds(request.goal_time_tolerance) / 1e9 or constraints.goal_time
        return _Judged(
            goal,
            goals.tolerances_of(request.path_tolerance, self._joints, path),
            goals.tolerances_of(request.goal_tolerance, self._joints, end),
            spline.end + (lateness if lateness > 0 else math.inf),
        )

    def _on_goal(self, goal: Goal) -> None:
        try:
            spline = self._plan(goal.request.trajectory)
            self._start(spline, self._judge(goal, spline))
        except AccessError as error:
            goal.result.error_code, goal.result.error_string = goals.INVALID_GOAL, str(error)
            raise
        except goals.GoalError as error:
            goal.result.error_code, goal.result.error_string = error.code, str(error)
            raise
        goal.on_cancel = lambda: self._stop("canceled", goals.SUCCESSFUL, "canceled")

    def _on_topic(self, trajectory: Any) -> None:
        if trajectory.points:
            self._start(self._plan(trajectory), None)
        else:
            self._stop("aborted", goals.INVALID_GOAL, "stopped by an empty trajectory")

    def _start(self, spline: Spline, judged: _Judged | None) -> None:
        self._command(spline.sample(self._now), gated=True)
        self._end("aborted", goals.INVALID_GOAL, "preempted by a newer trajectory")
        self._spline, self._judged = spline, judged
        self._task.active = True

    def _command(self, desired: Floats, gated: bool = False) -> None:
        targets = map(JointTarget, *np.clip(desired[:2], -1e9, 1e9).tolist())
        self.context.command_joints(dict(zip(self._joints, targets, strict=True)), gated=gated)

    def _update(self) -> None:
        assert self._spline is not None
        now, judged = self._now, self._judged
        desired, ended = self._spline.sample(now), now >= self._spline.end
        self._command(desired)
        if judged is None:
            if ended:
                self._end("succeeded", goals.SUCCESSFUL, "")
            return
        actual = self._measured()
        if now >= judged.next_feedback:
            judged.next_feedback = now + 1 / self.config.action_monitor_rate
            self._send_feedback(judged.goal, desired, actual)
        violation = self._violation(desired - actual, judged.end if ended else judged.path)
        if not ended and violation:
            self._stop(
                "aborted", goals.PATH_TOLERANCE_VIOLATED, f"path tolerance violated: {violation}"
            )
        elif ended and not violation:
            self._end("succeeded", goals.SUCCESSFUL, "")
        elif now > judged.deadline:
            self._stop(
                "aborted", goals.GOAL_TOLERANCE_VIOLATED, f"goal tolerance violated: {violation}"
            )

    def _violation(self, errors: Floats, limits: Floats) -> str:
        for order, column in np.argwhere(np.abs(errors) > limits):
            error, limit = errors[order, column], limits[order, column]
            what = f"the {_QUANTITIES[order]} of '{self._joints[column]}'"
            return f"{what} is off by {error:.4g}, over {limit:.4g}"
        return ""

    def _send_feedback(self, goal: Goal, desired: Floats, actual: Floats) -> None:
        feedback = goal.feedback
        messages.set_header(feedback.header, self.context.time_ns)
        feedback.joint_names = self._joints
        points = (feedback.desired, feedback.actual, feedback.error)
        for point, values in zip(points, (desired, actual, desired - actual), strict=True):
            point.positions, point.velocities, point.accelerations = values.tolist()
        goal.send_feedback()

    def _hold(self) -> None:
        self._command(self._measured() * [[1], [0], [0]])

    def _stop(self, outcome: Literal["aborted", "canceled"], code: int, reason: str) -> None:
        self._hold()
        self._end(outcome, code, reason)

    def _end(
        self, outcome: Literal["succeeded", "aborted", "canceled"], code: int, reason: str
    ) -> None:
        if self._judged is not None:
            result = self._judged.goal.result
            result.error_code, result.error_string = code, reason
            self._judged.goal.finish(outcome)
        self._spline = self._judged = None
        self._task.active = False
