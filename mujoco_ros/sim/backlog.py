"""Work that had no room, such as a capture without a free slot, and is tried again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from mujoco_ros import limits


def _deadline() -> float:
    return time.monotonic() + limits.FRAME_WAIT_SECONDS


@dataclass
class Deferred:
    """One piece of work that waits for room."""

    attempt: Callable[[], Exception | None]  # None once it is done, else what it lacks.
    holds: Callable[[], bool]  # Whether physics has to wait for it.
    progressing: Callable[[], bool]  # Whether room will come without anyone's help.
    abandon: Callable[[Exception], None] | None = None  # For work that a caller waits for.
    deadline: float = field(default_factory=_deadline)

    def is_overdue(self, now: float) -> bool:
        if self.progressing():
            self.deadline = _deadline()
        return now >= self.deadline


class Backlog:
    """The deferred work of one simulation. Physics can hold still for it, and serve commands."""

    def __init__(self) -> None:
        self.items: list[Deferred] = []
        self.stalled: Exception | None = None  # Why physics has been held for too long.
        self._tried_at = 0.0

    def add(self, item: Deferred) -> None:
        self.items.append(item)

    def retry(self) -> bool:
        """Returns whether physics has to wait."""
        items, self.items, self.stalled = self.items, [], None
        self._tried_at = time.monotonic()
        for item in items:
            if (lack := item.attempt()) is None:
                continue
            if item.is_overdue(self._tried_at):
                if item.abandon is not None:
                    item.abandon(lack)
                    continue
                self.stalled = lack if item.holds() else self.stalled
            self.items.append(item)
        return any(item.holds() for item in self.items)

    def timeout(self) -> float | None:
        """Wall time until the next deadline."""
        ahead = [item.deadline for item in self.items if item.deadline > self._tried_at]
        return max(0.0, min(ahead) - time.monotonic()) if ahead else None

    def clear(self, reason: Exception) -> None:
        items, self.items = self.items, []
        for item in items:
            if item.abandon is not None:
                item.abandon(reason)
