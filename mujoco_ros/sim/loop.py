"""The physics thread: it serves commands, and between them runs, steps or waits."""

import collections
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import MujocoRosError, StateError
from mujoco_ros.futures import Event, new_future, settle
from mujoco_ros.native import stepper
from mujoco_ros.sim.commands import CommandQueue
from mujoco_ros.sim.outbox import Outbox
from mujoco_ros.sim.pacer import Pacer
from mujoco_ros.sim.simulation import Clock, Simulation

_UNBOUNDED = 1 << 62
# The most wall time and native batches in one burst. A subscriber's default depth of 10 holds one.
_BURST_SECONDS, _BURST_BATCHES = 0.005, 8


@dataclass(eq=False)
class StepRequest:
    """The callbacks run on the physics thread; the future gets what `finish` returns."""

    remaining: int
    begin: Callable[[], None] | None = None
    finish: Callable[[], Any] = lambda: None
    progress: Callable[[int], None] | None = None
    batch: int = _UNBOUNDED  # The most steps between two calls of `progress`.
    future: Future[Any] = field(default_factory=new_future)


class PhysicsLoop:
    """Other threads use `commands` and may read attributes; the methods are for commands."""

    def __init__(self, log: logging.Logger, factor: float, step_limit: int) -> None:
        self.commands = CommandQueue()
        self.clock = Clock()
        self.pacer = Pacer(factor)
        self.outbox = Outbox()
        self.sim: Simulation | None = None
        self.running = False
        self.frozen = False  # During a load.
        self.requests: collections.deque[StepRequest] = collections.deque()
        self.warnings: collections.deque[str] = collections.deque(maxlen=8)
        self.about_to_move = Event()
        self.came_to_rest = Event()  # A pause, or the end of a step request.
        self.running_changed = Event()
        self.reached_step_limit = Event()
        self.ending = Event()
        self._log = log
        self._step_limit = step_limit if step_limit >= 0 else _UNBOUNDED
        self.alive = True
        self.thread = threading.Thread(target=self._run, name="physics", daemon=True)

    def attach(self, sim: Simulation | None) -> None:
        self.sim = sim
        self.commands.interrupt = sim.world.stepper.interrupt if sim else lambda: None

    def freeze(self, frozen: bool) -> None:
        self.frozen = frozen
        self.pacer.restart()

    def set_running(self, running: bool) -> None:
        if running == self.running:
            return
        if running:
            self._check_can_move()
            self.fail_requests(StateError("stepping ended: the simulation was resumed"))
            self.about_to_move.emit()
            self.pacer.restart()
        self.running = running
        if not running:
            self.came_to_rest.emit()
        self.running_changed.emit()

    def request_steps(self, request: StepRequest) -> Future[Any]:
        """Requests are served in order. One for no steps is served while running too."""
        if self.running and request.remaining:
            raise StateError("stepping needs a paused simulation; pause it first")
        limits.check_size(
            "waiting step requests", len(self.requests) + 1, limits.QUEUED_STEP_REQUESTS
        )
        self._check_can_move()
        self.about_to_move.emit()
        self.requests.append(request)
        return request.future

    def cancel(self, request: StepRequest, reason: Exception) -> None:
        if request in self.requests:
            self.requests.remove(request)
            self.came_to_rest.emit()
            request.future.set_exception(reason)

    def fail_requests(self, reason: Exception) -> None:
        while self.requests:
            self.cancel(self.requests[0], reason)

    def stop(self) -> None:
        """Any thread."""
        self.alive = False
        self.commands.wake()
        self.commands.interrupt()

    def report_warnings(self) -> None:
        """Logs what MuJoCo has warned of on the calling thread."""
        for warning in stepper.take_warnings():
            if warning not in self.warnings:
                self.warnings.append(warning)
                self._log.warning("MuJoCo: %s", warning)

    def _check_can_move(self) -> None:
        if self.sim is not None and self.sim.diverged is not None:
            raise self.sim.diverged.with_traceback(None)

    def _run(self) -> None:
        stepper.collect_warnings()
        commands, timeout = self.commands, None
        while self.alive:
            if timeout != 0.0 or not commands.empty():
                commands.drain(timeout)
            try:
                timeout = self._turn()
            except Exception as error:
                self._halt(error)
                timeout = None
        commands.close()
        reason = StateError("the simulation is shut down")
        self.fail_requests(reason)
        if self.sim is not None:
            self.sim.backlog.clear(reason)
        self.ending.emit()

    def _turn(self) -> float | None:
        """Does the next piece of work. Returns how long there is nothing more to do."""
        sim = self.sim
        if sim is None:
            return None
        if sim.fault is not None:
            fault, sim.fault = sim.fault, None
            self._halt(fault)
        if sim.backlog.items and sim.backlog.retry():
            if sim.backlog.stalled is not None:
                self.fail_requests(sim.backlog.stalled)
            return sim.backlog.timeout()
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
            for batches in range(1, _BURST_BATCHES + 1):
                done += sim.advance(limit - done)
                if (
                    done == limit
                    or sim.fault
                    or sim.backlog.items
                    or not self.commands.empty()
                    or (time.monotonic() - start) * (batches + 1) > _BURST_SECONDS * batches
                ):
                    break
        return done

    def _serve(self, sim: Simulation, request: StepRequest) -> None:
        if request.begin is not None:
            begin, request.begin = request.begin, None
            try:
                begin()
            except Exception as error:
                self.cancel(request, error)
                return
        if request.remaining:
            if self.clock.steps >= self._step_limit:
                self.cancel(request, StateError("stepping ended: num_steps is reached"))
                return
            limit = min(request.remaining, request.batch, self._step_limit - self.clock.steps)
            request.remaining -= sim.advance(limit)
            if request.progress is not None:
                request.progress(request.remaining)
            if request.remaining or sim.fault or sim.backlog.items:
                return
        self.requests.popleft()
        self.came_to_rest.emit()
        settle(request.future, request.finish)

    def _halt(self, error: Exception) -> None:
        self._log.error("%s", error, exc_info=None if isinstance(error, MujocoRosError) else error)
        self.set_running(False)
        self.fail_requests(error)
        self.report_warnings()
