"""The way from a joint's last command to its new one, for joints that take it gradually."""

from math import isnan
from typing import NamedTuple

from mujoco_ros.model.joint_drive import JointDrive


class Setpoint(NamedTuple):
    """What a joint is told to do, whichever way it was told. The position may be NaN."""

    position: float
    velocity: float
    effort: float


class Ramp(NamedTuple):
    """Offsets to a joint's setpoint that shrink to nothing, from `start` in mjData.time."""

    start: float
    duration: float
    position: float
    velocity: float
    effort: float

    def left_at(self, time: float) -> float:
        return min(max(1 - (time - self.start) / self.duration, 0.0), 1.0)


def is_gradual(drive: JointDrive) -> bool:
    """A motor keeps to its speed limit by itself. Any other joint's target has to."""
    return drive.interpolate > 0 or (not drive.has_motor and drive.speed < float("inf"))


def next_ramp(
    drive: JointDrive, ramp: Ramp | None, old: Setpoint, new: Setpoint, position: float, time: float
) -> Ramp | None:
    """`ramp` is the one that led to `old`, and `position` is where the joint is."""
    if repr(old) == repr(new):  # Controllers repeat their command, NaN and all.
        return ramp
    if ramp is not None:
        left = ramp.left_at(time)
        old = Setpoint(
            *(value + left * offset for value, offset in zip(old, ramp[2:], strict=True))
        )
    start = position if isnan(old.position) else old.position
    distance = 0.0 if isnan(new.position) else start - new.position
    duration = max(drive.interpolate, 0.0 if drive.has_motor else abs(distance) / drive.speed)
    if not duration:
        return None
    if not drive.interpolate:
        return Ramp(time, duration, distance, 0.0, 0.0)
    return Ramp(time, duration, distance, old.velocity - new.velocity, old.effort - new.effort)
