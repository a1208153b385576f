"""Gathers the messages of several steps, to send them in one burst.

Most of what a small message costs is waking its receiver, and a burst does that once.
"""

import threading
from collections.abc import Callable


class Outbox:
    """A context manager: what its thread puts into `held` inside goes out at the end, in order."""

    def __init__(self) -> None:
        self.held: list[tuple[Callable[[bytes], object], bytes]] = []
        self._gatherer: int | None = None

    def is_gathering(self) -> bool:
        """For the calling thread."""
        return self._gatherer == threading.get_ident()

    def flush(self) -> None:
        if self.is_gathering():
            held, self.held = self.held, []
            for publish, message in held:
                publish(message)

    def __enter__(self) -> None:
        self._gatherer = threading.get_ident()

    def __exit__(self, *_: object) -> None:
        try:
            self.flush()
        finally:
            self._gatherer = None
