"""The queue through which every other thread reaches the physics thread."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import StateError
from mujoco_ros.futures import new_future, settle

_Command = tuple[Callable[[], Any], Future[Any]]


class CommandQueue:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[_Command | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False
        self._waiting = False
        self._current: Future[Any] | None = None
        self.empty = self._queue.empty
        # Cuts the native batch under way short.
        self.interrupt: Callable[[], None] = lambda: None

    def submit(self, function: Callable[[], Any], *, essential: bool = False) -> Future[Any]:
        """Any thread. A full queue refuses, except for the server's own `essential` commands."""
        future = new_future()
        with self._lock:
            if self._closed:
                future.set_exception(StateError("the simulation is shut down"))
            elif not essential and self._queue.qsize() >= limits.QUEUED_COMMANDS:
                future.set_exception(StateError(f"{limits.QUEUED_COMMANDS} commands are waiting"))
            else:
                self._queue.put((function, future))
        if not self._waiting:
            self.interrupt()
        return future

    def own_future(self) -> Future[Any]:
        """That of the calling command. Returning it, to complete it later, saves making another."""
        assert self._current is not None
        return self._current

    def wake(self) -> None:
        self._queue.put(None)

    def drain(self, timeout: float | None) -> None:
        """Waits up to `timeout` for a command, then runs those that are there at that moment."""
        self._waiting = True
        try:
            command = self._queue.get(timeout=timeout)
        except queue.Empty:
            return
        finally:
            self._waiting = False
        for later in range(self._queue.qsize(), -1, -1):
            if command is not None:
                function, self._current = command
                settle(self._current, function)
                self._current = None
            if later:
                command = self._queue.get()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        while not self._queue.empty():
            if command := self._queue.get():
                command[1].set_exception(StateError("the simulation is shut down"))
