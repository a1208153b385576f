"""The controllers in other processes that one simulation waits for."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from mujoco_ros.errors import MujocoRosError
from mujoco_ros.native import stepper
from mujoco_ros.sim.delays import DelayLine
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.sensors import Sensors
from mujoco_ros.world.world import World


class Moment(NamedTuple):
    """The native Moment, and the length of a step."""

    episode_ns: int
    stamp_ns: int
    episode_steps: int
    step_ns: int


class Linked(Protocol):
    """What links need of their simulation."""

    world: World
    sensors: Sensors
    episode: Episode
    delays: DelayLine

    def moment(self) -> Moment: ...

    def report_fault(self, fault: Exception) -> None: ...


class Link(Protocol):
    """Python's share of one native link."""

    native: stepper.Link

    def wire(self) -> None:
        """Tells the native link where things are in the present world."""

    def attend(self) -> None:
        """Does what the stepper has left to Python. Raises if the process has failed."""


class Links:
    """The links of one simulation. The native stepper serves them between its steps, and returns
    early if one is slow, so that the physics thread goes on serving commands."""

    def __init__(self, sim: Linked, diverge: Callable[[], None]) -> None:
        self.sim = sim
        self.open: list[Link] = []
        self._diverge = diverge
        self._wired_to: object = None

    def add(self, link: Link) -> None:
        if link not in self.open:
            self.open.append(link)
            self._wired_to = None

    def remove(self, link: Link) -> None:
        if link in self.open:
            self.open.remove(link)
            self._wired_to = None
            self.sim.world.stepper.set_links([])

    def prepare(self) -> None:
        """Before each native call that may serve them."""
        sim = self.sim
        present = (sim.sensors, sim.sensors.revision, sim.episode)  # A new world has new sensors.
        if present != self._wired_to:
            for link in self.open:
                link.wire()
            sim.world.stepper.set_links([link.native for link in self.open])
            self._wired_to = present
        sim.world.stepper.set_moment(*sim.moment())

    def attend(self, but: Link | None = None) -> None:
        """After each such call. One that has failed pauses the simulation."""
        for link in self.open:
            try:
                if link is not but:
                    link.attend()
            except MujocoRosError as error:
                self.sim.report_fault(error.with_traceback(None))

    def serve(self, may_tick: bool) -> bool:
        """Asks of them what is due now. False if that takes another call."""
        self.prepare()
        is_done, diverged = self.sim.world.stepper.serve_links(may_tick)
        if diverged:
            self._diverge()
        return is_done

    def tick(self) -> bool:
        """Runs the ticks that are due now. False if that takes another call."""
        is_done = self.serve(may_tick=True)
        self.attend()
        return is_done

    def show(self) -> None:
        """Tells them of a state that no step led to."""
        for link in self.open:
            link.native.owe_show()
        self.serve(may_tick=False)
        self.attend()

    def close(self) -> None:
        self.open.clear()
        self._wired_to = None
        del self.sim, self._diverge
