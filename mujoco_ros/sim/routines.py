"""Timed tasks whose ordinary calls the native stepper makes by itself."""

from mujoco_ros.native import stepper
from mujoco_ros.sim.links import Moment
from mujoco_ros.sim.outbox import BURST_STEPS, Outbox
from mujoco_ros.sim.schedule import Schedule, Task

STAMP_OFFSET = 4  # In bytes, in a serialised message that begins with its stamp.
_LARGEST = 1 << 62  # Of the integers that the stepper takes.


class Routines:
    """A task's Python callback stays its definition, and makes every call that its routine leaves.

    A routine is for the present world, episode and noise. When one of those changes it is dropped,
    and the callback's next call may offer a new one.
    """

    def __init__(self, schedule: Schedule) -> None:
        self.native = stepper.Routines()
        self.enabled = True  # Tests and benchmarks compare with the callbacks alone.
        self._is_full = False
        self._schedule = schedule
        self._outbox = Outbox()
        self._given: list[Task] = []

    def send_through(self, outbox: Outbox) -> None:
        self._outbox = outbox

    @property
    def is_burst_full(self) -> bool:
        return self._is_full and bool(self._schedule.delegated)

    def wants(self, task: Task) -> bool:
        """Whether it lacks a routine, and could have one."""
        return task._routine is None and self._can_take(task)

    def take(self, task: Task, routine: stepper.Routine) -> None:
        if task._routine is not routine and self._can_take(task):
            self._schedule.delegate(task, routine)

    def _can_take(self, task: Task) -> bool:
        return self.enabled and max(task._ns, task._per) < _LARGEST

    def prepare(self, native: stepper.Stepper, now: Moment, python_ns: int) -> None:
        """Before a batch, which has to end when Python has work at that episode time."""
        tasks = self._schedule.delegated
        if tasks is not self._given:
            self._given = tasks
            self.native.set([(task._routine, task._ns, task._per, task.stage) for task in tasks])
        native.set_moment(*now)
        burst_steps = 0 if self._outbox.gatherer is None else BURST_STEPS
        self.native.plan(now.episode_ns, min(python_ns, _LARGEST), burst_steps)

    def attend(self, step_ns: int) -> bool:
        """After a batch. Returns whether the tasks of its last step are left to Python."""
        is_left = self._collect()
        planned_ns = self._schedule.now_ns - (step_ns if is_left else 0)
        for task in self._given:
            task.plan(planned_ns)
        return is_left

    def run(self, native: stepper.Stepper, now: Moment, task: Task) -> bool:
        """One call at a step that was left to Python. False if it needs the callback."""
        assert task._routine is not None
        native.set_moment(*now)  # A task before it may have given the state a new stamp.
        if not native.run_routine(task._routine, self.native):
            return False
        if task.observer:
            self._collect()
        else:
            native.invalidate()
        return True

    def _collect(self) -> bool:
        """Gives the messages that were gathered their place among the outbox's own."""
        is_left, count, self._is_full = self.native.report()
        if count:
            self._outbox.held.append((self.native.send, count))
        return is_left

    def close(self) -> None:
        self._given = []
        self.native.set([])
