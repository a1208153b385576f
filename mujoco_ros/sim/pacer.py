"""Keeps simulated time in step with wall time, and measures how well that goes."""

import time

# Simulated time runs in batches of about this much wall time.
_BATCH_SECONDS = 0.002
# A longer stall is written off, not made up for in a burst.
_MAX_LAG_SECONDS = 0.25
_WINDOW_SECONDS = 1.0


class Pacer:
    """Says how many steps may run now, for a target real-time factor."""

    def __init__(self, factor: float) -> None:
        self.factor = factor  # -1 is unbounded.
        self.restart()

    def set_factor(self, factor: float) -> None:
        self.factor = factor
        self.restart()

    def restart(self) -> None:
        """Call when running begins, or its speed changes."""
        self._reached = time.monotonic()  # The wall time that the simulation has caught up with.
        self._window = self._previous = (self._reached, 0)
        self._stepped_ns = 0

    def allowance(self, step_ns: int, steps_to_due: int) -> tuple[int, float]:
        """How many steps may run now; if none, how many seconds to wait."""
        step_seconds = step_ns * 1e-9 / self.factor
        now = time.monotonic()
        self._reached = max(self._reached, now - step_seconds - _MAX_LAG_SECONDS)
        lag = now - self._reached
        batch_seconds = min(steps_to_due * step_seconds, max(step_seconds, _BATCH_SECONDS))
        if lag < batch_seconds:
            return 0, min(batch_seconds - lag, 60.0)
        return max(1, int(min(lag / max(step_seconds, 1e-18), 1e9))), 0.0

    def advanced(self, nanoseconds: int) -> None:
        self._stepped_ns += nanoseconds
        self._reached += nanoseconds * 1e-9 / self.factor
        now = time.monotonic()
        if now - self._window[0] > _WINDOW_SECONDS:
            self._previous, self._window = self._window, (now, self._stepped_ns)

    def measured(self) -> float:
        """The real-time factor over the last one to two seconds."""
        since, stepped_ns = self._previous
        return (self._stepped_ns - stepped_ns) * 1e-9 / max(time.monotonic() - since, 1e-9)
