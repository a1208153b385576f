"""Gathers the messages of several steps, to send them in one burst.

Most of what a small message costs is waking its receiver, and a burst does that once.
"""

import threading
from collections.abc import Callable


class Outbox:
    """A context manager: what its thread sends inside goes out at the end, in order."""

    def __init__(self) -> None:
        self._gatherer: int | None = None
        self._held: list[tuple[Callable[[bytes], object], bytes]] = []

    def send(self, publish: Callable[[bytes], object], message: bytes) -> None:
        if self._gatherer == threading.get_ident():
            self._held.append((publish, message))
        else:
            publish(message)

    def flush(self) -> None:
        if self._held and self._gatherer == threading.get_ident():
            held, self._held = self._held, []
            for publish, message in held:
                publish(message)

    def __enter__(self) -> None:
        self._gatherer = threading.get_ident()

    def __exit__(self, *_: object) -> None:
        try:
            self.flush()
        finally:
            self._gatherer = None
