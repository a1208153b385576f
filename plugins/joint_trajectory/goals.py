"""Checks a trajectory and its tolerances, and puts them into the controller's joint order."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import RequestError, limits, messages
from mujoco_ros_plugins.joint_trajectory.spline import Floats, Knot

# FollowJointTrajectory's error codes.
SUCCESSFUL, INVALID_GOAL, INVALID_JOINTS, OLD_HEADER_TIMESTAMP = 0, -1, -2, -3
PATH_TOLERANCE_VIOLATED, GOAL_TOLERANCE_VIOLATED = -4, -5

_FIELDS = ("positions", "velocities", "accelerations", "effort")


class GoalError(RequestError):
    """A refusal, with the error code that the action's result has for it."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def columns_of(names: Sequence[str], joints: Sequence[str], allow_partial: bool) -> list[int]:
    if unknown := [name for name in names if name not in joints]:
        raise GoalError(INVALID_JOINTS, f"no joint '{unknown[0]}'; it has {', '.join(joints)}")
    if len(set(names)) < len(names):
        raise GoalError(INVALID_JOINTS, "a joint is named twice")
    if len(names) < len(joints) and not (allow_partial and names):
        missing = ", ".join(joint for joint in joints if joint not in names)
        raise GoalError(INVALID_JOINTS, f"{missing} missing; see allow_partial_joints_goal")
    return [joints.index(name) for name in names]


def _derivatives(point: Any, number: int, columns: list[int], rest: Floats) -> list[list[float]]:
    derivatives: list[list[float]] = []
    for order, field in enumerate(_FIELDS):
        values = getattr(point, field)
        if order and not len(values):
            continue
        if len(values) != len(columns):
            raise GoalError(
                INVALID_GOAL, f"point {number} has {len(values)} {field} for {len(columns)} joints"
            )
        if not all(abs(value) < 1e6 for value in values):
            raise GoalError(INVALID_GOAL, f"point {number}: {field} must be finite and below 1e6")
        if order == len(derivatives) and field != "effort":
            row = rest * (order == 0)
            row[columns] = values
            derivatives.append(row.tolist())
    return derivatives


def _effort(point: Any, columns: list[int], count: int) -> list[float] | None:
    if not len(point.effort):
        return None
    given = dict(zip(columns, point.effort, strict=True))
    return [given.get(column, 0.0) for column in range(count)]


def _turn_to_nearest(knots: list[Knot], positions: Floats, endless: NDArray[np.bool_]) -> None:
    """Adds whole turns to all knots, so that `endless` joints reach the first one the short way.
    Half a turn keeps its direction. All of that is as in joint_trajectory_controller."""
    away = positions - knots[0].derivatives[0]
    turns = np.sign(away) * np.ceil((np.abs(away) - math.pi - 1e-9) / math.tau) * endless
    for knot in knots:
        knot.derivatives[0] = (knot.derivatives[0] + turns * math.tau).tolist()


def knots_of(
    trajectory: Any, columns: list[int], now: Knot, time_ns: int, endless: NDArray[np.bool_]
) -> list[Knot]:
    """`now` is where the motion starts; joints that the trajectory leaves out stay there."""
    times = [messages.nanoseconds(point.time_from_start) for point in trajectory.points]
    if not 0 < len(times) <= limits.TRAJECTORY_POINTS:
        raise GoalError(INVALID_GOAL, f"a trajectory needs 1 to {limits.TRAJECTORY_POINTS} points")
    if times[0] < 0 or any(later <= earlier for earlier, later in itertools.pairwise(times)):
        raise GoalError(INVALID_GOAL, "time_from_start must grow from point to point")
    delay = (messages.nanoseconds(trajectory.header.stamp) or time_ns) - time_ns
    if delay + times[-1] < 0:
        raise GoalError(
            OLD_HEADER_TIMESTAMP, "the trajectory ends in the past; is use_sim_time set?"
        )
    if delay > limits.TRAJECTORY_DELAY_SECONDS * 10**9:
        raise GoalError(
            INVALID_GOAL, "the trajectory starts over an hour from now; is use_sim_time set?"
        )
    rest = np.array(now.derivatives[0])
    knots = [
        Knot(
            now.time + (delay + time) / 1e9,
            _derivatives(point, number, columns, rest),
            _effort(point, columns, len(rest)),
        )
        for number, (time, point) in enumerate(zip(times, trajectory.points, strict=True))
    ]
    _turn_to_nearest(knots, rest, endless)
    if knots[0].time <= now.time:
        return knots
    if delay > 0 and times[0] > 0:  # It waits for its stamp.
        still = [rest.tolist(), [0.0] * len(rest), [0.0] * len(rest)]
        return [Knot(now.time + delay / 1e9, still, now.effort), *knots]
    return [now, *knots]


def tolerances_of(given: Sequence[Any], joints: Sequence[str], defaults: Floats) -> Floats:
    """Shape (3, joints). In a goal, 0 keeps the default and a negative value lifts it."""
    bounds = np.where(defaults > 0, defaults, math.inf)
    for tolerance in given:
        (column,) = columns_of([tolerance.name], joints, allow_partial=True)
        for order, value in enumerate(
            (tolerance.position, tolerance.velocity, tolerance.acceleration)
        ):
            if math.isnan(value):
                raise GoalError(INVALID_GOAL, f"a tolerance of '{tolerance.name}' is NaN")
            if value:
                bounds[order, column] = value if value > 0 else math.inf
    return bounds
