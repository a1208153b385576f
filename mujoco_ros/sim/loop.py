"""The physics thread: it serves commands, and between them runs, steps or waits."""

import collections
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import MujocoRosError, RequestError, StateError
from mujoco_ros.futures import Event, fail, settle
from mujoco_ros.native import stepper
from mujoco_ros.sim.commands import CommandQueue
from mujoco_ros.sim.outbox import BURST_STEPS, Outbox
from mujoco_ros.sim.pacer import Pacer
from mujoco_ros.sim.simulation import Clock, Simulation

_UNBOUNDED = 1 << 62
_BURST_SECONDS = 0.005  # The most wall time in one burst.


class StepRequest:
    """A number of steps that a caller waits for. A subclass adds work before and after them.

    `progress` is told how many are left, at least once in `batch` steps. Physics thread.
    """

    def __init__(
        self,
        steps: int,
        future: Future[Any],
        progress: Callable[[int], None] | None = None,
        batch: int = _UNBOUNDED,
    ) -> None:
        self.remaining = steps
        self.future = future
        self._progress = progress
        self._batch = batch

    def begin(self) -> bool:
        """Called before each batch. False means that it waits in the backlog; an error, that it
        is refused."""
        return True

    def advance(self, sim: Simulation, limit: int) -> None:
        self.remaining -= sim.advance(min(self.remaining, self._batch, limit))
        if self._progress is not None:
            self._progress(self.remaining)

    def finish(self) -> Any:
        """Gives the caller's result."""

    def abandon(self) -> None:
        """Releases what it holds, when it ends unfinished."""


class PhysicsLoop:
    """The physics thread, and whether it runs freely, steps on request, or rests.

    Other threads use `commands` and may read attributes; the methods are for commands.
    """

    def __init__(self, log: logging.Logger, factor: float, step_limit: int) -> None:
        self.commands = CommandQueue()
        self.clock = Clock()
        self.pacer = Pacer(factor)
        self.outbox = Outbox()
        self.sim: Simulation | None = None
        self.running = False
        self.frozen = False  # During a load.
        self.alive = True
        self.turns = 0  # Stands still only while the thread is idle, or stuck.
        self.requests: collections.deque[StepRequest] = collections.deque()
        self.warnings: collections.deque[str] = collections.deque(maxlen=8)
        self.about_to_move = Event()
        self.came_to_rest = Event()  # A pause, or the end of a step request.
        self.running_changed = Event()
        self.reached_step_limit = Event()
        self.ending = Event()
        self._log = log
        self._step_limit = step_limit if step_limit >= 0 else _UNBOUNDED
        self._stopped_at: int | None = None
        self.thread = threading.Thread(target=self._run, name="physics", daemon=True)

    @property
    def at_rest(self) -> bool:
        return not (self.running or self.requests)

    @property
    def is_stopped(self) -> bool:
        """Whether it has neither run nor stepped since `mark_stopped`."""
        return self._stopped_at == self.clock.steps

    def mark_stopped(self) -> None:
        self.set_running(False)
        self._stopped_at = self.clock.steps

    def attach(self, sim: Simulation | None) -> None:
        self.sim = sim
        if sim is not None:
            sim.routines.send_through(self.outbox)
        self.commands.interrupt_with(sim.world.stepper.interrupt if sim else None)

    def freeze(self, frozen: bool) -> None:
        self.frozen = frozen
        self.pacer.restart()

    def set_running(self, running: bool) -> None:
        if running == self.running:
            return
        if running:
            self.check_can_move()
            self.fail_requests(StateError("stepping ended: the simulation was resumed"))
            self.about_to_move.emit()
            self.pacer.restart()
            self._stopped_at = None
        self.running = running
        if not running:
            self.came_to_rest.emit()
        self.running_changed.emit()

    def check_can_move(self) -> None:
        if self.sim is not None and self.sim.diverged is not None:
            raise self.sim.diverged.with_traceback(None)

    def request_steps(self, request: StepRequest) -> None:
        """Requests are served in order. One for no steps is served while running too."""
        sim = self.sim
        assert sim is not None
        if self.running and request.remaining:
            raise StateError("stepping needs a paused simulation; pause it first")
        limits.check_size(
            "waiting step requests", len(self.requests) + 1, limits.QUEUED_STEP_REQUESTS
        )
        if request.remaining > sim.steps_left():
            raise RequestError(
                f"{request.remaining} steps would take the time past {limits.TIME_SECONDS} s, which"
                " is all that a stamp can hold; take fewer, or reset with rewind_clock"
            )
        self.check_can_move()
        self.about_to_move.emit()
        self.requests.append(request)
        is_held = sim.backlog.items or (sim.holds.deadlines and request.remaining)
        if len(self.requests) == 1 and not is_held:
            self._begin(request)  # Now, so that its commands act before those that come later.

    def cancel(self, request: StepRequest, reason: BaseException) -> None:
        if request in self.requests:
            self.requests.remove(request)
            request.abandon()
            self.came_to_rest.emit()
            fail(request.future, reason)

    def fail_requests(self, reason: BaseException) -> None:
        while self.requests:
            self.cancel(self.requests[0], reason)

    def stop(self) -> None:
        """Any thread."""
        self.alive = False
        self.commands.post(None)

    def report_warnings(self) -> None:
        """Logs what MuJoCo has warned of on the calling thread."""
        for warning in stepper.take_warnings():
            is_about_saving = "empty prefix" in warning  # Models are never saved as XML.
            if warning not in self.warnings and not is_about_saving:
                self.warnings.append(warning)
                self._log.warning("MuJoCo: %s", warning)

    def _run(self) -> None:
        stepper.collect_warnings()
        try:
            self._serve_until_stopped()
        finally:
            self.alive = False
            self.commands.close()
            reason = StateError("the simulation is shut down")
            self.fail_requests(reason)
            if self.sim is not None:
                self.sim.backlog.clear(reason)
            self.ending.emit()
            self.commands.drain(0.0)  # A load that has just been prepared is discarded there.

    def _serve_until_stopped(self) -> None:
        commands = self.commands
        timeout: float | None = None
        while self.alive:
            self.turns += 1
            try:
                if timeout != 0.0 or not commands.empty():
                    commands.drain(timeout)
                timeout = self._turn()
            except BaseException as error:  # Whatever it is, callers need this thread.
                self._halt(error)
                timeout = None

    def _turn(self) -> float | None:
        """Does the next piece of work. Returns how long there is nothing more to do."""
        sim = self.sim
        if sim is None:
            return None
        if sim.fault is not None:
            self._halt(sim.take_fault())
        if sim.backlog.items and sim.backlog.retry():
            if sim.backlog.stalled is not None:
                self.fail_requests(sim.backlog.stalled)
            return sim.backlog.timeout()
        if sim.holds.deadlines:
            if self._is_step_next():
                return min(sim.holds.wait(), sim.backlog.timeout() or math.inf)
            if self.frozen or not self.running:
                sim.holds.stop_timing()
        if self.frozen:
            return sim.backlog.timeout()
        if self.requests:
            self._serve(sim, self.requests[0])
            return 0.0
        if self.clock.steps >= self._step_limit:
            self.set_running(False)
            self.reached_step_limit.emit()
            return None
        return self._run_freely(sim) if self.running else sim.backlog.timeout()

    def _is_step_next(self) -> bool:
        if self.frozen or self.clock.steps >= self._step_limit:
            return False
        return bool(self.requests[0].remaining) if self.requests else self.running

    def _run_freely(self, sim: Simulation) -> float:
        limit = self._step_limit - self.clock.steps
        if self.pacer.factor > 0:
            allowed, wait = self.pacer.allowance(sim.step_ns, min(limit, sim.steps_to_due()))
            if not allowed:
                return wait
            done = sim.advance(min(limit, allowed))
        else:
            done = self._burst(sim, limit)
        self.pacer.advanced(done * sim.step_ns)
        return 0.0

    def _burst(self, sim: Simulation, limit: int) -> int:
        """Advances until something else needs doing, or one more batch would take too long."""
        done, start = 0, time.monotonic()
        with self.outbox:
            for batches in range(1, BURST_STEPS + 1):
                done += sim.advance(limit - done, _BURST_SECONDS)
                if (
                    done == limit
                    or sim.fault
                    or sim.routines.is_burst_full
                    or sim.backlog.items
                    or sim.holds.deadlines
                    or not self.commands.empty()
                    or (time.monotonic() - start) * (batches + 1) > _BURST_SECONDS * batches
                ):
                    break
        return done

    def _begin(self, request: StepRequest) -> bool:
        try:
            return request.begin()
        except Exception as error:
            self.cancel(request, error)
            return False

    def _serve(self, sim: Simulation, request: StepRequest) -> None:
        if request.remaining and self.clock.steps >= self._step_limit:
            self.cancel(request, StateError("stepping ended: num_steps is reached"))
            return
        if not self._begin(request):
            return
        if request.remaining:
            request.advance(sim, self._step_limit - self.clock.steps)
            if request.remaining or sim.fault or sim.backlog.items:
                return
        self.requests.popleft()
        self.came_to_rest.emit()
        settle(request.future, request.finish)

    def _halt(self, error: BaseException) -> None:
        self._log.error("%s", error, exc_info=None if isinstance(error, MujocoRosError) else error)
        self.set_running(False)
        if not isinstance(error, Exception):  # A caller must not take it for its own Ctrl-C.
            error = StateError(f"stepping ended: {error!r} was raised on the physics thread")
        self.fail_requests(error)
        self.report_warnings()
