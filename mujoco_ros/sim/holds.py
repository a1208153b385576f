"""What plugins have physics wait for before its next step."""

import time
from collections.abc import Callable

from mujoco_ros.errors import StateError


class Hold:
    """No step is taken until it is released. Physics thread."""

    def __init__(self, holds: "Holds", seconds: float, overdue: Callable[[], str | None]) -> None:
        self._holds = holds
        self.seconds = seconds
        self.overdue = overdue

    def release(self) -> None:
        """Lets physics go on. A second call does nothing."""
        self._holds.remove(self)


class Holds:
    """The holds on one simulation. The physics thread serves all other input meanwhile.

    Unlike the backlog's work, a hold delays only the next step, and not the end of a request. Its
    time runs only while that step is wanted, so a paused simulation waits for any length of time.
    """

    def __init__(self) -> None:
        self.deadlines: dict[Hold, float | None] = {}

    def add(self, seconds: float, overdue: Callable[[], str | None]) -> Hold:
        hold = Hold(self, seconds, overdue)
        self.deadlines[hold] = None
        return hold

    def remove(self, hold: Hold) -> None:
        self.deadlines.pop(hold, None)

    def stop_timing(self) -> None:
        self.deadlines = dict.fromkeys(self.deadlines)

    def wait(self) -> float:
        """Returns the wall time until the next deadline. Raises for a hold that is overdue."""
        now, nearest = time.monotonic(), 60.0
        for hold, deadline in list(self.deadlines.items()):
            if deadline is None:
                deadline = self.deadlines[hold] = now + hold.seconds
            if now >= deadline:
                self.deadlines[hold] = None
                if problem := hold.overdue():
                    raise StateError(problem)
            nearest = min(nearest, deadline - now)
        return max(0.0, nearest)
