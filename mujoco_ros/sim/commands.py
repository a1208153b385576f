"""The queue through which every other thread reaches the physics thread."""

import queue
import threading
from collections.abc import Callable

from mujoco_ros import limits
from mujoco_ros.errors import StateError

Command = Callable[[], object]


class CommandQueue:
    """Functions for the physics thread to call, in order. Input from outside comes by the door."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._lock = threading.RLock()  # A finalizer may post, at any moment.
        self._closed = False
        self._interrupt: Callable[[], None] | None = None
        self.waiting = False  # Whether the physics thread is idle.
        self.empty = self._queue.empty

    def interrupt_with(self, interrupt: Callable[[], None] | None) -> None:
        """`interrupt` cuts the native batch under way short."""
        self._interrupt = interrupt

    def offer(self, command: Command) -> None:
        """Any thread. Raises if the queue is full or closed."""
        if self._queue.qsize() >= limits.QUEUED_COMMANDS:
            raise StateError(f"{limits.QUEUED_COMMANDS} commands are waiting")
        if not self.post(command):
            raise StateError("the simulation is shut down")

    def post(self, command: Command | None) -> bool:
        """Any thread. For the server's own work, which no limit refuses. False once closed."""
        with self._lock:
            if self._closed:
                return False
            self._queue.put(command)
        if not self.waiting and (interrupt := self._interrupt) is not None:
            interrupt()
        return True

    def wake(self) -> None:
        self._queue.put(None)

    def drain(self, timeout: float | None) -> None:
        """Waits up to `timeout` for a command, then runs those that are there at that moment."""
        self.waiting = True
        try:
            command = self._next(timeout)
        except queue.Empty:
            return
        finally:
            self.waiting = False
        for later in range(self._queue.qsize(), -1, -1):
            if command is not None:
                command()
            if later:
                command = self._queue.get()

    def _next(self, timeout: float | None) -> Command | None:
        """Up to Python 3.12, a timed `get` waits for ever if its time runs out before it has first
        found the queue empty. So an untimed one finds that."""
        try:
            return self._queue.get_nowait()
        except queue.Empty:
            if timeout == 0.0:
                raise
        return self._queue.get(timeout=timeout)

    def close(self) -> None:
        """What is queued already is still there to drain."""
        with self._lock:
            self._closed = True
