"""The thread that sees to it that every call ends, whatever the other threads do."""

import contextlib
import logging
import queue
import sys
import threading
import time
from collections.abc import Callable

from mujoco_ros import limits
from mujoco_ros.core.inputs import Door
from mujoco_ros.core.loader import Loader
from mujoco_ros.sim.loop import PhysicsLoop

_SECONDS_BETWEEN_CHECKS = 0.2
_SHUT_DOWN = "the simulation is shut down"


class Supervisor:
    """Ends loads that run away and work that nobody waits for, answers for a physics thread that
    is stuck, and carries out the shutdown. `wind_up` closes the rest after the physics thread."""

    def __init__(
        self,
        loop: PhysicsLoop,
        door: Door,
        loader: Loader,
        log: logging.Logger,
        wind_up: Callable[[], None],
    ) -> None:
        self._loop = loop
        self._door = door
        self._loader = loader
        self._log = log
        self._wind_up = wind_up
        # A queue, because signal handlers and finalizers may put into one.
        self._requests_to_end: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._last_turn = -1
        self._last_progress = time.monotonic()
        self._has_reported_stall = False
        self._physics_is_ending = False
        self.starting = threading.Lock()  # Held, it keeps a shutdown from a half-made node.
        self.thread = threading.Thread(target=self._run, name="supervisor", daemon=True)
        loop.ending.connect(self._end_physics)

    def shut_down_soon(self) -> None:
        self._loop.stop()
        self._requests_to_end.put(None)

    def _run(self) -> None:
        while self._loop.alive:
            with contextlib.suppress(queue.Empty):
                self._requests_to_end.get(timeout=_SECONDS_BETWEEN_CHECKS)
            try:
                self._loader.check_time()
                self._door.withdraw_deserted()
                self._check_progress()
            except Exception:
                self._log.exception("a check of the server's health failed")
        with self.starting:
            self._wait_for_physics()
            self._wind_up()

    def _check_progress(self) -> None:
        loop, now = self._loop, time.monotonic()
        if loop.turns != self._last_turn or loop.commands.waiting or self._door.is_lent:
            self._last_turn = loop.turns
            self._last_progress = now
            self._has_reported_stall = False
        elif now - self._last_progress > limits.STALL_SECONDS:
            reason = (
                f"the physics thread has been stuck for {limits.STALL_SECONDS} s{self._where()}"
            )
            if not self._has_reported_stall:
                self._has_reported_stall = True
                self._log.error("%s", reason)
            self._answer_callers(reason)

    def _where(self) -> str:
        frame = sys._current_frames().get(self._loop.thread.ident or 0)
        return f", at {frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""

    def _answer_callers(self, reason: str) -> None:
        self._door.refuse_all(reason)
        self._loader.refuse_caller(reason)

    def _end_physics(self) -> None:
        """The physics thread's last work."""
        self._physics_is_ending = True
        self._answer_callers(_SHUT_DOWN)
        self._loader.close()

    def _wait_for_physics(self) -> None:
        physics = self._loop.thread
        physics.join(limits.SHUTDOWN_SECONDS)
        self._loop.commands.close()
        self._answer_callers(_SHUT_DOWN)
        while self._door.is_lent:  # The block of a `locked()` runs to its end.
            physics.join(_SECONDS_BETWEEN_CHECKS)
            if not self._door.is_lent:
                physics.join(limits.SHUTDOWN_SECONDS)
        if self._physics_is_ending:  # A plugin may have much to write when it closes.
            physics.join(limits.STALL_SECONDS)
        if physics.is_alive():
            self._log.error("the physics thread is stuck%s, and is left behind", self._where())
