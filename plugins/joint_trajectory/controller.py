"""Follows one trajectory at a time, and judges the goal that it came with."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import mujoco
import numpy as np

from mujoco_ros import Access, AccessError, ConfigError, Goal, JointTarget, Stage, messages
from mujoco_ros_plugins import control_types
from mujoco_ros_plugins.joint_limits import JointLimits, overshoot_of
from mujoco_ros_plugins.joint_trajectory import goals
from mujoco_ros_plugins.joint_trajectory.reports import Tracking
from mujoco_ros_plugins.joint_trajectory.settings import JointConstraints, JointTrajectorySettings
from mujoco_ros_plugins.joint_trajectory.spline import Floats, Knot, Spline
from mujoco_ros_plugins.rebinding import RebindingPlugin

_QUANTITIES = ("position", "velocity", "acceleration")
_STATE_TYPE = "control_msgs/msg/JointTrajectoryControllerState"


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
        self._joints: list[str] = []
        self._desired: Floats = np.zeros((3, 0))  # The last command, shape (3, joints).
        self._effort: list[float] | None = None  # Its feed-forward, if it had any.
        self._follower: Any = None  # It makes the ordinary updates, in the stepper.
        self._commanded_ns = -1  # The episode time of the last command that was taken note of.

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        context = self.context
        self._drop_follower()
        earlier_joints = self._joints
        self._joints = list(dict.fromkeys(config.joints))
        ids = [context.names.find_scalar_joint(name, "joints") for name in self._joints]
        if stray := (config.constraints.model_extra or {}).keys() - self._joints:
            raise ConfigError(
                f"constraints.{min(stray)}: not one of `joints` ({', '.join(self._joints)})"
            )
        self._data = data
        self._qpos = model.jnt_qposadr[ids]
        self._dofs = model.jnt_dofadr[ids]
        self._limits = JointLimits(model, ids)
        self._slacks = [overshoot_of(model, joint) for joint in ids]
        is_hinge = model.jnt_type[ids] == int(mujoco.mjtJoint.mjJNT_HINGE)
        self._endless = is_hinge & (model.jnt_limited[ids] == 0)
        config.apply_gains(context)
        if not self._loaded:
            self._loaded = True
            self._hold()
        elif self._joints != earlier_joints:
            self._take_reference(None, None)
        self._task = context.every(config.update_rate, self._update, needs=Stage.STATE)
        self._task.active = self._spline is not None
        self._offer(config.resolve(context.ros.topic_part(context.name)))

    def _offer(self, prefix: str) -> None:
        context = self.context
        ros = self.context.ros
        action = "control_msgs/action/FollowJointTrajectory"
        ros.action(action, f"{prefix}/follow_joint_trajectory", self._on_goal, access=Access.OPEN)
        topic = "trajectory_msgs/msg/JointTrajectory"
        ros.subscription(topic, f"{prefix}/joint_trajectory", self._on_topic, access=Access.OPEN)
        if control_types.is_missing(context, _STATE_TYPE):
            context.logger.warning(
                "no %s/controller_state without %s; upgrade control_msgs", prefix, _STATE_TYPE
            )
            return
        self._state = ros.publisher(_STATE_TYPE, f"{prefix}/controller_state", access=Access.OPEN)
        rate = self.config.state_publish_rate
        context.every(rate, self._publish_state, needs=Stage.ACTUATION, publishes=[self._state])

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._stop("aborted", goals.INVALID_GOAL, "the simulation was reset")

    def save_state(self) -> Any:
        self._catch_up()
        knots = self._spline and self._spline.knots
        return {"knots": knots, "desired": self._desired.tolist(), "effort": self._effort}

    def restore_state(self, state: Any) -> None:
        """The motion carries on, though its goal does not."""
        self._end("aborted", goals.INVALID_GOAL, "a state was restored")
        if not isinstance(state, dict):  # Release 0.1.0 saved the knots alone.
            state = {"knots": state, "desired": None, "effort": None}
        knots = [Knot(*knot) for knot in state["knots"] or ()]
        self._spline = Spline(self.context, knots) if knots else None
        self._task.active = self._spline is not None
        self._take_reference(state["desired"], state["effort"])

    def _take_reference(self, desired: Any, effort: list[float] | None) -> None:
        """Without one that fits the joints, the reference is to stay where they are."""
        fits = np.shape(desired) == (3, len(self._joints))
        self._desired = np.array(desired) if fits else self._standing()
        self._effort = effort if fits else None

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

    def _standing(self) -> Floats:
        return self._measured() * [[1], [0], [0]]

    def _catch_up(self) -> None:
        """Takes note of the follower's last command."""
        if self._spline and self._follower and self._follower.commanded_ns() > self._commanded_ns:
            self._commanded_ns = self._follower.commanded_ns()
            self._desired, self._effort = self._spline.sample(self._commanded_ns / 1e9)

    def _drop_follower(self) -> None:
        self._catch_up()
        if self._follower is not None:
            self._follower.set_until(-math.inf)
        self._follower = None

    def _hand_over(self, spline: Spline, judged: _Judged | None) -> None:
        """The stepper makes the updates before the next feedback or the end."""
        shortcuts = self.context._shortcuts
        if self._follower is None:
            tolerances = judged.path.T if judged else np.full((len(self._joints), 3), math.inf)
            joints = zip(self._slacks, self._endless.tolist(), tolerances.tolist(), strict=True)
            by_name = dict(zip(self._joints, joints, strict=True))
            self._follower = shortcuts.follower(spline.native, by_name)
        self._follower.set_until(min(spline.end, judged.next_feedback) if judged else spline.end)
        shortcuts.delegate(self._task, self._follower)

    def _tracking(self) -> Tracking:
        self._catch_up()
        actual = self._measured()
        self._limits.clamp(actual[0])
        return Tracking.of(self._desired, actual, self._endless)

    def _plan(self, trajectory: Any) -> Spline:
        columns = goals.columns_of(
            trajectory.joint_names, self._joints, self.config.allow_partial_joints_goal
        )
        # Taking over from a trajectory under way, it starts where that one is, without a jolt.
        self._catch_up()
        moving = self._measured() * [[1], [1], [0]]
        start = self._spline.sample(self._now)[0] if self._spline else moving
        now = Knot(self._now, start.tolist(), self._effort)
        knots = goals.knots_of(trajectory, columns, now, self.context.time_ns, self._endless)
        return Spline(self.context, knots)

    def _judge(self, goal: Goal, spline: Spline) -> _Judged:
        request = goal.request
        constraints = self.config.constraints
        if request.multi_dof_trajectory.points:
            raise goals.GoalError(goals.INVALID_GOAL, "multi_dof_trajectory is not supported")
        own = [
            (constraints.model_extra or {}).get(name) or JointConstraints() for name in self._joints
        ]
        path, end = np.zeros((2, 3, len(own)))
        path[0] = [joint.trajectory for joint in own]
        end[0] = [joint.goal for joint in own]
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
        except (AccessError, goals.GoalError) as error:
            goal.result.error_code = (
                error.code if isinstance(error, goals.GoalError) else goals.INVALID_GOAL
            )
            goal.result.error_string = str(error)
            raise
        goal.on_cancel = self._cancel

    def _cancel(self) -> None:
        self._stop("canceled", goals.SUCCESSFUL, "canceled")

    def _on_topic(self, trajectory: Any) -> None:
        if trajectory.points:
            self._start(self._plan(trajectory), None)
        else:
            self._stop("aborted", goals.INVALID_GOAL, "stopped by an empty trajectory")

    def _start(self, spline: Spline, judged: _Judged | None) -> None:
        self._command(*spline.sample(self._now), partial(self.context.command_joints, gated=True))
        self._end("aborted", goals.INVALID_GOAL, "preempted by a newer trajectory")
        self._spline = spline
        self._judged = judged
        self._task.active = True

    def _command(
        self,
        desired: Floats,
        effort: list[float] | None,
        send: Callable[[dict[str, JointTarget]], None],
    ) -> None:
        positions, velocities = np.minimum(np.maximum(desired[:2], -1e9), 1e9).tolist()
        targets = map(JointTarget, positions, velocities, effort or [math.nan] * len(positions))
        send(dict(zip(self._joints, targets, strict=True)))
        self._desired = desired
        self._effort = effort
        self._commanded_ns = self.context.episode_ns

    def _update(self) -> None:
        assert self._spline is not None
        self._command(*self._spline.sample(self._now), self.context._shortcuts.stream_joints)
        self._check(self._now >= self._spline.end)
        if self._spline is not None:
            self._hand_over(self._spline, self._judged)

    def _check(self, ended: bool) -> None:
        now = self._now
        judged = self._judged
        if judged is None:
            if ended:
                self._end("succeeded", goals.SUCCESSFUL, "")
            return
        tracking = self._tracking()
        if now >= judged.next_feedback:
            judged.next_feedback = now + 1 / self.config.action_monitor_rate
            self._send_feedback(judged.goal, tracking)
        violation = self._violation(tracking.error, judged.end if ended else judged.path)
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
        for order, column in zip(*(np.abs(errors) > limits).nonzero(), strict=True):
            error, limit = errors[order, column], limits[order, column]
            what = f"the {_QUANTITIES[order]} of '{self._joints[column]}'"
            return f"{what} is off by {error:.4g}, over {limit:.4g}"
        return ""

    def _send_feedback(self, goal: Goal, tracking: Tracking) -> None:
        feedback = goal.feedback
        messages.set_header(feedback.header, self.context.time_ns)
        feedback.joint_names = self._joints
        tracking.fill(feedback.desired, feedback.actual, feedback.error)
        feedback.desired.effort = self._effort or []
        goal.send_feedback()

    def _publish_state(self) -> None:
        state = self._state.message()
        messages.set_header(state.header, self.context.time_ns)
        state.joint_names = self._joints
        self._tracking().fill(state.reference, state.feedback, state.error)
        state.feedback.effort = self.context.joint_forces()[self._dofs].tolist()
        state.output.positions = state.reference.positions
        state.output.velocities = state.reference.velocities
        state.output.effort = state.reference.effort = self._effort or []
        if hasattr(state, "speed_scaling_factor"):  # Early releases for Jazzy lack it.
            state.speed_scaling_factor = 1.0
        self._state.publish(state)

    def _hold(self) -> None:
        self._drop_follower()
        self._command(self._standing(), None, self.context.command_joints)

    def _stop(self, outcome: Literal["aborted", "canceled"], code: int, reason: str) -> None:
        self._hold()
        self._end(outcome, code, reason)

    def _end(
        self, outcome: Literal["succeeded", "aborted", "canceled"], code: int, reason: str
    ) -> None:
        if self._judged is not None:
            result = self._judged.goal.result
            result.error_code = code
            result.error_string = reason
            self._judged.goal.finish(outcome)
        self._drop_follower()
        self._spline = self._judged = None
        self._task.active = False
