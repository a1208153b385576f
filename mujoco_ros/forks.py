"""What a forked process must not use: it inherits its parent's memory, but not its threads."""

import os

from mujoco_ros.errors import StateError

ADVICE = "start workers with multiprocessing's `spawn` or `forkserver` method"


class ThreadedLibrary:
    """A library that starts threads for the whole process, and would hang without them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._first_process: int | None = None

    def claim(self) -> None:
        """Call this before each use. It raises in a fork of a process that had used the library."""
        self._first_process = self._first_process or os.getpid()
        if self._first_process != os.getpid():
            raise StateError(f"this process was forked after {self._name} had started; {ADVICE}")


GRAPHICS = ThreadedLibrary("the graphics driver")
MIDDLEWARE = ThreadedLibrary("the ROS middleware")
