"""What is due when, in integer nanoseconds of episode time."""

import enum
from collections.abc import Callable
from fractions import Fraction
from operator import attrgetter

from mujoco_ros.native import stepper

NEVER = 1 << 200


class Stage(enum.IntEnum):
    """How much of mjData must describe the present state. Each includes those before it."""

    STATE = 0  # qpos, qvel and the inputs.
    MOTION = 1  # Poses, velocities, contact points, and the sensors that need no more.
    ACTUATION = 2  # Actuator forces.
    FORCES = 3  # All that mj_forward gives.


def _nothing() -> None:
    pass


class Task:
    """A callback at the first step at or after each multiple of its period.

    That depends on episode time alone, so the rate never drifts and a restored state carries on
    with the same cadence. An observer only reads; it runs after the other tasks of its step, and
    again whenever the state changes without a step.
    """

    def __init__(
        self,
        schedule: "Schedule",
        rate: float,
        callback: Callable[[], None],
        stage: Stage,
        observer: bool,
        leads: bool,
    ) -> None:
        period = Fraction(10**9) / Fraction(str(rate)) if rate else Fraction(1)
        self._schedule = schedule
        self._ns = period.numerator  # The period is `_ns / _per` nanoseconds.
        self._per = period.denominator
        self._active = False
        self._routine: stepper.Routine | None = None  # It makes the ordinary calls natively.
        self.callback = callback
        self.stage = int(stage)
        self.observer = observer
        self.rank = (observer, not leads)  # Within a step, lower ranks run first.
        self.due_ns = NEVER

    @property
    def active(self) -> bool:
        """An inactive task costs nothing."""
        return self._active

    @active.setter
    def active(self, active: bool) -> None:
        if active != self._active:
            self._active = active
            self._schedule.update(self)

    def plan(self, now_ns: int) -> None:
        """Makes it due at the first multiple of its period after that episode time."""
        if self._per == 1:  # The same, with less arithmetic.
            self.due_ns = now_ns - now_ns % self._ns + self._ns
        else:
            self.due_ns = -(-(now_ns * self._per // self._ns + 1) * self._ns // self._per)

    def postpone(self, due_ns: int) -> None:
        """Skips the calls before that episode time."""
        self.due_ns = due_ns
        self._schedule.look_ahead()

    def cancel(self) -> None:
        """Ends it for good."""
        self.active = False
        self._schedule.tasks.pop(self, None)
        self._routine = None
        self.callback = _nothing  # Its owner holds this task, and a cycle would keep the model.


class Schedule:
    """The tasks of one simulation, and its episode time. Physics thread only, once active."""

    def __init__(self) -> None:
        self.now_ns = 0
        self.next_ns = NEVER  # Of the tasks without a routine.
        self.next_stage = 0
        self.tasks: dict[Task, None] = {}  # An ordered set.
        self.active: list[Task] = []
        self.delegated: list[Task] = []  # Those of them that have a routine.

    def add(
        self,
        rate: float,
        callback: Callable[[], None],
        stage: Stage = Stage.STATE,
        observer: bool = False,
        leads: bool = False,
    ) -> Task:
        """`rate` is in Hz, and 0 means every step. The task starts inactive. One that `leads` runs
        before the others of its kind."""
        task = Task(self, rate, callback, stage, observer, leads)
        self.tasks[task] = None
        return task

    def update(self, task: Task) -> None:
        task.plan(self.now_ns)
        # A new list: a task may switch tasks on and off while the old one is being run through.
        self.active = sorted((each for each in self.tasks if each.active), key=attrgetter("rank"))
        self._list_delegated()

    def delegate(self, task: Task, routine: stepper.Routine) -> None:
        task._routine = routine
        self._list_delegated()

    def take_back_all(self) -> None:
        """Drops every routine."""
        for task in self.tasks:
            task._routine = None
        self._list_delegated()

    def _list_delegated(self) -> None:
        self.delegated = [task for task in self.active if task._routine is not None]
        self.look_ahead()

    def clear(self) -> None:
        for task in list(self.tasks):
            task.cancel()

    def advance(self, nanoseconds: int) -> None:
        self.now_ns += nanoseconds

    def jump_to(self, now_ns: int) -> None:
        self.now_ns = now_ns
        for task in self.active:
            task.plan(now_ns)
        self.look_ahead()

    def run_due(self, refresh: Callable[[int], bool], run_routine: Callable[[Task], bool]) -> None:
        """`refresh` computes a stage and `run_routine` makes a call, or says that it cannot."""
        now = self.now_ns
        for task in self.active:
            if task.due_ns <= now and task._active:
                task.plan(now)
                if task.stage and not refresh(task.stage):
                    continue
                if task._routine is None or not run_routine(task):
                    task.callback()
        self.look_ahead()

    def next_of_all_ns(self) -> int:
        return min([self.next_ns, *(task.due_ns for task in self.delegated)])

    def look_ahead(self) -> None:
        due, stage = NEVER, 0
        for task in self.active:
            if task._routine is not None:
                continue
            if task.due_ns < due or (task.due_ns == due and task.stage > stage):
                due, stage = task.due_ns, task.stage
        self.next_ns, self.next_stage = due, stage
