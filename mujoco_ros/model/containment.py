"""Keeps the dangerous parts of a load in child processes, which can be ended at any time."""

import threading

from mujoco_ros.errors import StateError


class Containment:
    """The child processes of one load of a model."""

    def __init__(self) -> None:
        self._abandoned = threading.Event()

    def abandon(self) -> None:
        """Ends the load. Any thread may call it."""
        self._abandoned.set()

    def check(self) -> None:
        """Raises StateError once the load is abandoned."""
        if self._abandoned.is_set():
            raise StateError("the load was abandoned")
