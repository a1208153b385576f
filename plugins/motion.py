"""The motion of a base in the plane, and its limits."""

import math
from typing import NamedTuple

from mujoco_ros_plugins.settings import NotNegative, Section, setting


class Motion(NamedTuple):
    """In the base's own axes: a velocity in m/s and rad/s, or a short move in m and rad."""

    forward: float = 0.0
    turn: float = 0.0
    sideways: float = 0.0  # To the left.


class Limits(Section):
    """The bounds of one signed velocity. One that is unset does not bound it."""

    min_velocity: float | None = setting(None, "The most in reverse, as a negative value.", le=0)
    max_velocity: NotNegative | None = setting(None, "m/s or rad/s.")
    min_acceleration: float | None = setting(None, "The fastest fall, as a negative value.", lt=0)
    max_acceleration: float | None = setting(None, "The fastest rise, in m/s^2 or rad/s^2.", gt=0)

    def bounded(self, wanted: float) -> float:
        lowest = -math.inf if self.min_velocity is None else self.min_velocity
        highest = math.inf if self.max_velocity is None else self.max_velocity
        return min(max(wanted, lowest), highest)

    def approach(self, present: float, wanted: float, seconds: float) -> float:
        """The velocity after that time."""
        if self.max_acceleration is not None:
            wanted = min(wanted, present + self.max_acceleration * seconds)
        if self.min_acceleration is not None:
            wanted = max(wanted, present + self.min_acceleration * seconds)
        return wanted
