"""The two gripper actions: what their goals ask for, and how they are answered."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mujoco_ros import RequestError, messages


class Request(NamedTuple):
    """What a goal asks for, in the joint's units. A limit of 0 or less is not given."""

    position: float
    max_velocity: float
    max_effort: float


class Reading(NamedTuple):
    """The state of the finger joints at one time, with one value for each."""

    time_ns: int
    positions: list[float]
    velocities: list[float]
    efforts: list[float]


class PlainAction:
    """control_msgs/GripperCommand, which knows of one joint only."""

    def request_of(self, command: Any) -> Request:
        if not (math.isfinite(command.position) and math.isfinite(command.max_effort)):
            raise RequestError("position and max_effort must be finite")
        return Request(command.position, 0.0, command.max_effort)

    def report(self, goal: Any, reading: Reading, reached: bool, stalled: bool) -> None:
        for message in (goal.feedback, goal.result):
            message.position = reading.positions[0]
            message.effort = reading.efforts[0]
            message.reached_goal = reached
            message.stalled = stalled


class ParallelAction:
    """control_msgs/ParallelGripperCommand, whose goal and answers are JointStates."""

    def __init__(self, joints: Sequence[str]) -> None:
        self._joints = list(joints)

    def request_of(self, command: Any) -> Request:
        for name in command.name:
            if name not in self._joints:
                raise RequestError(
                    f"command.name: no joint '{name[:200]}'; it has {', '.join(self._joints)}"
                )
        if not command.position:
            raise RequestError("command.position is empty; give one value")
        return Request(*(_one_value(command, part) for part in ("position", "velocity", "effort")))

    def report(self, goal: Any, reading: Reading, reached: bool, stalled: bool) -> None:
        for state in (goal.feedback.state, goal.result.state):
            messages.set_header(state.header, reading.time_ns)
            state.name = self._joints
            state.position = reading.positions
            state.velocity = reading.velocities
            state.effort = reading.efforts
        goal.result.reached_goal = reached
        goal.result.stalled = stalled


def _one_value(command: Any, field: str) -> float:
    """The value that all the joints get, or 0 if the field is empty."""
    values = list(getattr(command, field))
    if not all(map(math.isfinite, values)):
        raise RequestError(f"command.{field} must be finite, not {values[:8]}")
    if len(values) > max(len(command.name), 1) or len(set(values)) > 1:
        raise RequestError(
            f"command.{field} is {values[:8]}; give one value, since all joints get the same"
        )
    return float(values[0]) if values else 0.0
