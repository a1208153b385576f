"""Commands on their way to joints that act on them only after a delay."""

from collections.abc import Iterable
from typing import NamedTuple

from mujoco_ros.sim.schedule import NEVER, Schedule
from mujoco_ros.world.drive import ActuatorPlan, JointPlans
from mujoco_ros.world.joint_target import JointTarget
from mujoco_ros.world.world import World


class Delayed(NamedTuple):
    """A command for a joint, or else the controls of one of its actuators."""

    due_ns: int  # Episode time.
    joint: str
    target: JointTarget | None
    actuator: str = ""
    ctrl: tuple[float, ...] = ()


class DelayLine:
    """The way of every checked command to the drive. Most go straight through."""

    def __init__(self, schedule: Schedule, world: World) -> None:
        self._schedule = schedule
        self._world = world
        self._task = schedule.add(0, self._release, leads=True)
        self.waiting: list[Delayed] = []

    def move_to(self, world: World) -> None:
        self._world = world

    def send_joints(self, plans: JointPlans) -> None:
        drive = self._world.drive
        if drive.has_delays:
            delays = {name: drive.delay_of(name, plan) for name, plan in plans.items()}
            self._queue(
                Delayed(self._due(delays[name]), name, plan.target) for name, plan in plans.items()
            )
            self._release()
        else:
            drive.apply_joints(plans)

    def send_actuators(self, plan: ActuatorPlan) -> None:
        drive = self._world.drive
        if drive.has_delays:
            self._queue(
                Delayed(self._due(drive.delay_of(joint)), joint, None, actuator, ctrl)
                for joint, actuator, ctrl in drive.parts_of(plan)
            )
            self._release()
        else:
            drive.apply_actuators(plan)

    def track(self, waiting: Iterable[Delayed]) -> None:
        """Replaces what is on its way. Commands for joints that the world lacks are dropped."""
        joints = self._world.names.ids("joint")
        self.waiting = [one for one in waiting if one.joint in joints or not one.joint]
        self._task.active = bool(self.waiting)
        self._task.postpone(min((one.due_ns for one in self.waiting), default=NEVER))

    def _due(self, delay: float) -> int:
        return self._schedule.now_ns + round(delay * 1e9)

    def _queue(self, commands: Iterable[Delayed]) -> None:
        """A command takes the place of earlier ones that would not act before it."""
        new = list(commands)
        due = {(one.joint, one.actuator): one.due_ns for one in new}
        kept = [
            one for one in self.waiting if one.due_ns < due.get((one.joint, one.actuator), NEVER)
        ]
        self.waiting = kept + new

    def _release(self) -> None:
        drive, now = self._world.drive, self._schedule.now_ns
        for command in self.waiting:
            if command.due_ns > now:
                continue
            if command.target is not None:
                drive.apply_joints(drive.plan_joints({command.joint: command.target}))
            else:
                drive.apply_actuators(drive.plan_actuators([command.actuator], command.ctrl))
        self.track(command for command in self.waiting if command.due_ns > now)
