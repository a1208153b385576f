"""Controllers in other processes, which physics waits for at each of their ticks."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from mujoco_ros.errors import MujocoRosError, RequestError, StateError
from mujoco_ros.native import stepper
from mujoco_ros.sim.delays import DelayLine
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.readings import Wiring, native_wiring
from mujoco_ros.sim.sensors import Sensors
from mujoco_ros.throttle import ThrottledWarnings
from mujoco_ros.world.joint_target import JointTarget
from mujoco_ros.world.world import World

_SHOW_SECONDS = 0.1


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


class Peer(Protocol):
    """The process at the other end of a link."""

    @property
    def name(self) -> str:
        """For messages."""

    def check(self, waited: float) -> None:
        """Called while its answer is overdue by that many seconds. An error that it raises pauses
        the simulation."""


class ControlLink:
    """Shared memory with a process that gets a robot's states at each of its ticks, and answers
    with joint commands. That process inherits `descriptor`, and uses `control/exchange`.

    A tick is at the first step at or after each multiple of its period in episode time.
    """

    def __init__(
        self, links: "Links", wiring: Wiring, description: str, peer: Peer, log: logging.Logger
    ) -> None:
        self._links = links
        self._wiring = wiring
        self._peer = peer
        self._warnings = ThrottledWarnings(log)
        self._native = stepper.Link(wiring.state_names(), list(wiring.commands), description)
        self._awaited = (0, 0.0)  # The number of the request that is overdue, and since when.

    @property
    def descriptor(self) -> int:
        return self._native.descriptor()

    @property
    def rate(self) -> int:
        """Ticks a second, as the process has said at its start."""
        return self._native.rate()

    @property
    def ticks(self) -> int:
        """How many it has answered."""
        return self._native.ticks()

    def start(self, seconds: float) -> None:
        """Has the process start afresh from the present state, and waits that long for it. No step
        is taken before it has. Until its first command, each joint holds its position."""
        self._hold(list(self._wiring.commands.values()))
        self._native.owe_start()
        self._links.settle(seconds, self)

    def close(self) -> None:
        """Physics no longer waits for it. Its joints keep their last commands."""
        self._links.remove(self)

    def _wire(self) -> None:
        sim = self._links.sim
        self._native.wire(*native_wiring(self._wiring, sim.world, sim.sensors, sim.episode))

    def _attend(self) -> None:
        """Does what the stepper has left to Python. Raises if the process has failed."""
        native = self._native
        if native.is_waiting():
            if self._awaited[0] != native.requests():
                self._awaited = (native.requests(), time.monotonic())
            try:
                self._peer.check(time.monotonic() - self._awaited[1])
            except MujocoRosError:
                self._awaited = (0, 0.0)  # Whoever resumes gives it more time.
                raise
        elif native.has_news():
            joints = list(self._wiring.commands.values())
            for index, command in native.take_unplanned():
                self._command(joints[index], command)
            if failure := native.take_failure():
                raise StateError(f"{self._peer.name} failed: {failure.decode(errors='replace')}")

    def _command(self, joint: str, command: Sequence[float]) -> None:
        sim = self._links.sim
        try:
            plans = sim.world.drive.plan_joints({joint: JointTarget(*command)})
        except RequestError as refusal:
            self._warnings.warn(f"{self._peer.name}: a command was ignored: {refusal}")
            return
        if all(map(math.isnan, command)):
            self._hold([joint])
        elif not sim.world.drive.stream(joint, plans[joint]):
            sim.delays.send_joints(plans)

    def _hold(self, joints: Sequence[str]) -> None:
        sim = self._links.sim
        targets = {name: JointTarget(sim.world.data.joint(name).qpos.item()) for name in joints}
        sim.delays.send_joints(sim.world.drive.plan_joints(targets))


class Links:
    """The links of one simulation. The native stepper serves them between its steps."""

    def __init__(self, sim: Linked, diverge: Callable[[], None]) -> None:
        self.sim = sim
        self.open: list[ControlLink] = []
        self._diverge = diverge
        self._wired_to: object = None

    def add(self, link: ControlLink) -> None:
        self.open.append(link)
        self._wired_to = None

    def remove(self, link: ControlLink) -> None:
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
                link._wire()
            sim.world.stepper.set_links([link._native for link in self.open])
            self._wired_to = present
        sim.world.stepper.set_moment(*sim.moment())

    def attend(self, caller: ControlLink | None = None) -> bool:
        """After each. False if one has failed, which pauses the simulation. For the link of a
        `caller`, it raises instead."""
        are_well = True
        for link in self.open:
            try:
                link._attend()
            except MujocoRosError as error:
                if link is caller:
                    raise
                self.sim.report_fault(error)
                are_well = False
        return are_well

    def tick(self) -> bool:
        """Runs the ticks that are due now. False if that takes another call."""
        return self._serve(may_tick=True) & self.attend()

    def show(self) -> None:
        """Tells them of a state that no step led to."""
        for link in self.open:
            link._native.owe_show()
        self.settle(_SHOW_SECONDS)

    def settle(self, seconds: float, caller: ControlLink | None = None) -> None:
        """Waits that long for what is owed. The next step waits for the rest."""
        deadline = time.monotonic() + seconds
        while not self._serve(may_tick=False):
            is_waiting = any(link._native.is_waiting() for link in self.open)
            has_news = any(link._native.has_news() for link in self.open)
            if not self.attend(caller) or not (is_waiting or has_news):
                return
            if time.monotonic() > deadline:
                return

    def close(self) -> None:
        self.open.clear()
        self._wired_to = None
        del self.sim, self._diverge

    def _serve(self, may_tick: bool) -> bool:
        self.prepare()
        is_done, diverged = self.sim.world.stepper.serve_links(may_tick)
        if diverged:
            self._diverge()
        return is_done
