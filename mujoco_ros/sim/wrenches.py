"""External wrenches that last for a given simulated time."""

from collections.abc import Iterable
from typing import NamedTuple

from mujoco_ros import limits
from mujoco_ros.sim.schedule import NEVER, Schedule
from mujoco_ros.world.world import World


class Wrench(NamedTuple):
    """A force and a torque on one body, until a moment of episode time."""

    body: str
    values: tuple[float, ...]  # Force, then torque; world axes, at the centre of mass.
    until_ns: int


class Wrenches:
    """The active wrenches. While a body has any, and when its last one ends, they set its
    xfrc_applied."""

    def __init__(self, schedule: Schedule, world: World) -> None:
        self._schedule = schedule
        self._world = world
        self._task = schedule.add(0, self._expire)
        self._drag: Wrench | None = None
        self.active: list[Wrench] = []

    def move_to(self, world: World) -> None:
        self._world = world

    def add(self, wrench: Wrench) -> None:
        limits.check_size("number of active wrenches", len(self.active) + 1, limits.ACTIVE_WRENCHES)
        self.track([*self.active, wrench])
        self._write([wrench.body])

    def drag(self, wrench: Wrench) -> None:
        """Replaces the wrench of the last call."""
        old, self._drag = self._drag, wrench
        others = [other for other in self.active if other is not old]
        self.track([*others, wrench] if any(wrench.values) else others)
        bodies = self._world.names.ids("body")
        self._write([pull.body for pull in (old, wrench) if pull and pull.body in bodies])

    def track(self, wrenches: Iterable[Wrench]) -> None:
        """Takes over wrenches that xfrc_applied holds already."""
        bodies = self._world.names.ids("body")
        self.active = [wrench for wrench in wrenches if wrench.body in bodies]
        self._task.active = bool(self.active)
        self._task.postpone(min((wrench.until_ns for wrench in self.active), default=NEVER))

    def _expire(self) -> None:
        ended = [wrench for wrench in self.active if wrench.until_ns <= self._schedule.now_ns]
        self.track(wrench for wrench in self.active if wrench not in ended)
        self._write([wrench.body for wrench in ended])

    def _write(self, bodies: list[str]) -> None:
        world = self._world
        applied = world.data.xfrc_applied
        for body in set(bodies):
            row = applied[world.names.find("body", body)]
            row[:] = 0
            for wrench in self.active:
                if wrench.body == body:
                    row += wrench.values
        world.stepper.invalidate()
