"""A plugin's link to a controller in another process."""

import logging
import math
import time
from collections.abc import Sequence
from typing import Protocol

from mujoco_ros.access import Gate
from mujoco_ros.errors import AccessError, MujocoRosError, RequestError, StateError
from mujoco_ros.native import stepper
from mujoco_ros.sim.readings import Wiring, native_wiring
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.throttle import ThrottledWarnings
from mujoco_ros.world.drive import JointPlans
from mujoco_ros.world.joint_target import JointTarget


class Peer(Protocol):
    """The process at the other end of a link."""

    @property
    def name(self) -> str:
        """For messages."""

    def check(self, waited: float) -> None:
        """Called again and again while its answer is overdue by that many seconds. It raises a
        MujocoRosError to give up."""


class _LinkedRobot:
    """Python's share of a link: it plans each new kind of command, and watches the process."""

    def __init__(
        self,
        sim: Simulation,
        wiring: Wiring,
        description: str,
        peer: Peer,
        gate: Gate,
        log: logging.Logger,
    ) -> None:
        self._sim = sim
        self._wiring = wiring
        self._peer = peer
        self._gate = gate
        self._warnings = ThrottledWarnings(log)
        self._joints = list(wiring.commands.values())
        self._overdue = (0, 0.0)  # The number of a request, and since when it is.
        self.native = stepper.Link(wiring.state_names(), list(wiring.commands), description)

    def wire(self) -> None:
        sim = self._sim
        self.native.wire(*native_wiring(self._wiring, sim.world, sim.sensors, sim.episode))

    def attend(self) -> None:
        if self.native.is_waiting():
            self._check_peer()
        elif self.native.has_news():
            for index, command in self.native.take_unplanned():
                self._command(self._joints[index], command)
            if failure := self.native.take_failure().decode(errors="replace"):
                raise StateError(f"{self._peer.name} failed: {failure}")

    def hold_all(self) -> None:
        for joint in self._joints:
            self._hold(joint)

    def _check_peer(self) -> None:
        if self._overdue[0] != self.native.requests():
            self._overdue = (self.native.requests(), time.monotonic())
        try:
            self._peer.check(time.monotonic() - self._overdue[1])
        except MujocoRosError:
            self._overdue = (0, 0.0)  # Whoever resumes gives it the whole time again.
            raise

    def _plan(self, joint: str, target: JointTarget) -> JointPlans:
        drive = self._sim.world.drive
        plans = drive.plan_joints({joint: target})
        if self._gate.eval_mode:
            self._gate.check_joints(plans, drive.beyond_actuators(plans))
        return plans

    def _command(self, joint: str, command: Sequence[float]) -> None:
        if all(map(math.isnan, command)):
            self._hold(joint)
            return
        try:
            plans = self._plan(joint, JointTarget(*command))
        except (RequestError, AccessError) as refusal:
            self._warnings.warn(f"{self._peer.name}: a command was ignored: {refusal}")
            return
        if not self._sim.world.drive.stream(joint, plans[joint]):
            self._sim.delays.send_joints(plans)

    def _hold(self, joint: str) -> None:
        try:
            plans = self._plan(joint, JointTarget(self._sim.world.data.joint(joint).qpos.item()))
        except AccessError:
            return  # It has no actuator that could hold it.
        self._sim.delays.send_joints(plans)


class ControlLink:
    """Shared memory with a process that gets a robot's states at each of its ticks, and answers
    with joint commands while physics waits. The process inherits `descriptor`, and uses the
    library in `control/exchange`.

    A tick comes before the first step at or after each multiple of its period in episode time.
    A joint that it does not command holds the position at which it was left.
    """

    def __init__(
        self,
        sim: Simulation,
        wiring: Wiring,
        description: str,
        peer: Peer,
        gate: Gate,
        log: logging.Logger,
    ) -> None:
        self._sim = sim
        self._robot = _LinkedRobot(sim, wiring, description, peer, gate, log)

    @property
    def descriptor(self) -> int:
        """The file descriptor of the shared memory."""
        return self._robot.native.descriptor()

    @property
    def rate(self) -> int:
        """Ticks a second, as the process has said at its start."""
        return self._robot.native.rate()

    def start(self) -> None:
        """Has the process start from the present state, and waits for that. Raises if it fails."""
        self._start(math.inf)

    def restart(self, seconds: float) -> None:
        """The same, but it waits only that long, and a failure pauses the simulation. In any case
        no step is taken before the process has started."""
        try:
            self._start(time.monotonic() + seconds)
        except MujocoRosError as error:
            self._sim.report_fault(error.with_traceback(None))

    def connect(self) -> None:
        """Undoes `disconnect` or the context's `clear`. Raises if the model lacks what is wired."""
        self._robot.wire()
        self._sim.links.add(self._robot)

    def disconnect(self) -> None:
        """Physics no longer waits for it. Its joints keep their last commands."""
        self._sim.links.remove(self._robot)

    def _start(self, deadline: float) -> None:
        robot, links = self._robot, self._sim.links
        self.connect()
        robot.native.owe_start()
        robot.hold_all()
        while robot.native.is_starting() and time.monotonic() < deadline:
            links.serve(may_tick=False)
            if self._sim.diverged is not None:
                raise self._sim.diverged.with_traceback(None)
            links.attend(but=robot)
            robot.attend()
