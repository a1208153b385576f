"""The way of a gripper's target to its goal."""

import math
from typing import NamedTuple


class Stroke(NamedTuple):
    """A target that goes from `start` to `end` at `speed`, or at once if that is 0."""

    start_ns: int  # Episode time.
    start: float
    end: float
    speed: float
    max_effort: float  # 0 is the joint's own limit.

    def target_at(self, time_ns: int) -> float:
        travel = self.speed * (time_ns - self.start_ns) / 1e9
        if not self.speed or travel >= abs(self.end - self.start):
            return self.end
        return self.start + math.copysign(travel, self.end - self.start)
