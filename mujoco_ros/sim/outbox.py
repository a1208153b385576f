"""Gathers the messages of several steps, to send them in one burst.

Most of what a small message costs is waking its receiver, and a burst does that once.
"""

import threading
from collections.abc import Callable
from typing import Any

BURST_STEPS = (
    8  # The most that publish in one burst. A subscriber's default depth of 10 holds them.
)


class Outbox:
    """A context manager: what its thread puts into `held` inside goes out at the end, in order."""

    def __init__(self) -> None:
        self.held: list[tuple[Callable[[Any], object], Any]] = []  # Senders, and their arguments.
        self.gatherer: int | None = None  # The id of the thread that is inside.

    def flush(self) -> None:
        if self.gatherer == threading.get_ident():
            held, self.held = self.held, []
            for publish, message in held:
                publish(message)

    def __enter__(self) -> None:
        self.gatherer = threading.get_ident()

    def __exit__(self, *_: object) -> None:
        try:
            self.flush()
        finally:
            self.gatherer = None
