"""The native routines that built-in plugins offer for their timed callbacks. It is not public."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import mujoco

from mujoco_ros.model.scope import Scope
from mujoco_ros.native import stepper
from mujoco_ros.plugin.endpoints import Publisher
from mujoco_ros.sim.readings import JointState, SensorState, Wiring, joint_reading, native_wiring
from mujoco_ros.sim.routines import STAMP_OFFSET
from mujoco_ros.sim.schedule import Task
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.joint_target import JointTarget

# Noise on the others needs more than a sum: a clamp at zero, or a vector of unit length.
_PLAIN_NOISE = (
    int(mujoco.mjtDataType.mjDATATYPE_REAL),
    int(mujoco.mjtDataType.mjDATATYPE_QUATERNION),
)


class _Scene(Protocol):
    @property
    def sim(self) -> Simulation: ...


class Shortcuts:
    """One plugin's, which takes that plugin's own names."""

    Odometer = stepper.Odometer
    Spline = stepper.Spline

    def __init__(self, scene: _Scene, scope: Scope) -> None:
        self._scene = scene
        self._scope = scope

    def _whole(self, kind: str, name: str) -> str:
        return self._scene.sim.world.whole_name(self._scope, kind, name)

    def can_feed(self, task: Task, publisher: Publisher) -> bool:
        """Whether the task lacks a feed, and could have one."""
        return self._scene.sim.routines.wants(task) and publisher._sink() is not None

    def feed_joints(
        self,
        task: Task,
        publisher: Publisher,
        message: bytes,
        values: Mapping[int, tuple[str, Any, float]],
    ) -> None:
        """The task's further calls send `message`, with the present stamp and values. Those are the
        fields of a JointState, by their byte offset."""
        states = {
            str(offset): JointState(self._whole("joint", joint), quantity, slack)
            for offset, (joint, quantity, slack) in values.items()
        }
        self._feed(task, publisher, message, Wiring(states, (), {}), list(values))

    def feed_sensors(
        self,
        task: Task,
        publisher: Publisher,
        message: bytes,
        offsets: Mapping[str, Sequence[int]],
        noise: bool,
    ) -> bool:
        """Likewise. `offsets` has those of each sensor's values. False if the stepper cannot."""
        sim = self._scene.sim
        sensors = [SensorState(self._whole("sensor", name), (), 1.0, noise) for name in offsets]
        for sensor in sensors:
            is_noisy = noise and any(map(any, sim.sensors.noise(sensor.sensor)))
            if is_noisy and sim.world.model.sensor(sensor.sensor).datatype not in _PLAIN_NOISE:
                return False
        places = [offset for own in offsets.values() for offset in own]
        self._feed(task, publisher, message, Wiring({}, sensors, {}), places)
        return True

    def _feed(
        self, task: Task, publisher: Publisher, message: bytes, wiring: Wiring, offsets: list[int]
    ) -> None:
        sim = self._scene.sim
        joints, sensors, *_ = native_wiring(wiring, sim.world, sim.sensors, sim.episode)
        self.feed(task, publisher, message, stepper.Values(joints, sensors), offsets)

    def feed(
        self,
        task: Task,
        publisher: Publisher,
        message: bytes,
        values: stepper.Values,
        offsets: Sequence[int],
        stamp_offset: int = STAMP_OFFSET,
    ) -> None:
        sink = publisher._sink()
        assert sink is not None
        self.delegate(task, stepper.Feed(sink, message, stamp_offset, values, offsets))

    def delegate(self, task: Task, routine: stepper.Routine) -> None:
        self._scene.sim.routines.take(task, routine)

    def follower(
        self, spline: stepper.Spline, joints: Mapping[str, tuple[float, bool, Sequence[float]]]
    ) -> stepper.Follower:
        """For the present world. A joint has the `slack` of a JointState, whether it is endless,
        and the tolerances of its position, velocity and acceleration."""
        world = self._scene.sim.world
        following = []
        for name, (slack, is_endless, tolerance) in joints.items():
            state = JointState(self._whole("joint", name), "position", slack)
            joint = world.names.find("joint", state.joint)
            dof, position = world.model.jnt_dofadr[joint], joint_reading(state, world)
            following.append((joint, dof, position, is_endless, tolerance))
        return stepper.Follower(spline, following)

    def stream_joints(self, targets: Mapping[str, JointTarget]) -> None:
        """As `command_joints` for targets without gains, and so that a follower can carry on."""
        sim = self._scene.sim
        drive = sim.world.drive
        targets = {self._whole("joint", name): target for name, target in targets.items()}
        plans = drive.plan_joints(drive.follow(targets))
        if left := {name: plan for name, plan in plans.items() if not drive.stream(name, plan)}:
            sim.delays.send_joints(left)
