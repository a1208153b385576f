"""What a plugin can ask of the server."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any, Protocol

import mujoco
import numpy as np

from mujoco_ros.access import Gate
from mujoco_ros.cameras.handle import CameraHandle
from mujoco_ros.errors import RequestError
from mujoco_ros.model.names import Names
from mujoco_ros.plugin.endpoints import Publisher
from mujoco_ros.plugin.ros import PluginRos
from mujoco_ros.sim.edits.poses import Pose, prepare_mocap
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.sensors import NoiseModel
from mujoco_ros.sim.simulation import Clock, Simulation
from mujoco_ros.world.drive import JointTarget
from mujoco_ros.world.world import Floats, World


class Server(Protocol):
    """The load that a plugin belongs to."""

    @property
    def sim(self) -> Simulation: ...

    @property
    def at_rest(self) -> bool:
        """Active, and neither running nor stepping."""

    def camera(self, name: str) -> CameraHandle: ...

    def submit(self, function: Callable[[World], Any]) -> Future[Any]: ...


class PluginContext:
    """`name`, `logger`, `gate`, `node` and `submit` serve any thread; the rest is for hooks and
    callbacks, from `on_load` on. What a plugin creates through it ends with the plugin."""

    def __init__(
        self,
        name: str,
        logger: logging.Logger,
        gate: Gate,
        ros: PluginRos,
        server: Server,
        guard: Callable[[str, Callable[[], None]], None],
    ) -> None:
        self.name = name
        self.logger = logger
        self.gate = gate
        self.ros = ros
        self.rng = np.random.default_rng(0)  # Seeded for each episode, and part of saved states.
        self._server, self._guard = server, guard
        self._tasks: list[Task] = []

    @property
    def node(self) -> Any:
        """The rclpy node, or None without ROS. Evaluation mode closes what is created on it."""
        return self.ros.node

    @property
    def names(self) -> Names:
        return self._server.sim.world.names

    @property
    def time_ns(self) -> int:
        """ROS time: the stamp of the present state."""
        return self._clock.time_ns

    @cached_property
    def _clock(self) -> Clock:
        return self._server.sim.clock

    @property
    def episode_ns(self) -> int:
        """Simulated time since the last reset. Use it for all that must repeat."""
        return self._server.sim.schedule.now_ns

    def camera(self, name: str) -> CameraHandle:
        return self._server.camera(name)

    def submit(self, function: Callable[[mujoco.MjModel, mujoco.MjData], Any]) -> Future[Any]:
        """Calls `function(model, data)` between two steps. It may change anything."""
        return self._server.submit(lambda world: function(world.model, world.data))

    def every(
        self,
        rate: float,
        callback: Callable[[], None],
        *,
        needs: Stage = Stage.MOTION,
        publishes: Sequence[Publisher] | None = None,
    ) -> Task:
        """Calls back at `rate` Hz of simulated time (0: every step), with `needs` computed.

        With `publishes`, the callback must only read. It then runs only while one of those topics
        has a subscriber, and also when the state changes without a step.
        """
        if not 0 <= rate < float("inf"):
            raise RequestError(f"a rate must be finite and not negative, not {rate}")
        sim, read = self._server.sim, partial(self._guard, "a timed callback", callback)

        def read_and_write() -> None:
            read()
            sim.foreign_access = True
            sim.world.stepper.invalidate()

        task = sim.schedule.add(
            rate, read_and_write if publishes is None else read, needs, publishes is not None
        )
        self._tasks.append(task)

        def follow_subscribers(joined: bool) -> None:
            task.active = publishes is None or any(topic.subscribed for topic in publishes)
            if joined and self._server.at_rest and not sim.diverged and sim.refresh(needs):
                read()

        for topic in publishes or ():
            topic.watch(follow_subscribers)
        follow_subscribers(False)
        return task

    def clear(self) -> None:
        """Ends this plugin's timed callbacks, and what it has created through `ros`. An endpoint
        that the same hook creates again stays up, with its connections."""
        for task in self._tasks:
            task.cancel()
        self._tasks.clear()
        self.ros.clear()

    def command_joints(self, targets: Mapping[str, JointTarget], *, gated: bool = False) -> None:
        """All or nothing. The targets hold until they are replaced or the episode ends. Set
        `gated` if a client chose the joints: evaluation mode then keeps it to the robot's."""
        world = self._server.sim.world
        if gated and self.gate.eval_mode:
            self.gate.check_joints(targets, world.passive_joints)
        world.drive.prepare_joints(targets)()

    def command_actuators(self, names: Sequence[str], ctrl: Sequence[float]) -> None:
        self._server.sim.world.drive.prepare_actuators(names, ctrl)()

    def command_mocap(self, poses: Mapping[str, Pose], *, gated: bool = False) -> None:
        """Set `gated` if a client chose the bodies: eval_mocap_bodies then applies."""
        if gated:
            self.gate.check_mocap(poses)
        prepare_mocap(self._server.sim, poses)()
        if self._server.at_rest:
            self._server.sim.state_changed()

    def set_default_gains(self, joint: str, kp: float, kd: float) -> None:
        """For commands without gains that no actuator of the joint can carry out. NaN: derived."""
        self.names.find_scalar_joint(joint)
        drive = self._server.sim.world.drive
        drive.gains[joint] = (kp, kd)
        drive.hold(drive.held)

    def joint_forces(self) -> Floats:
        """What actuators and joint commands apply, by degree of freedom. Needs Stage.ACTUATION."""
        return self._server.sim.world.joint_forces()

    def read_sensor(self, name: str, *, noise: bool = True) -> Floats:
        """In MuJoCo's layout. The noise is the same for everyone who reads at this step."""
        sim = self._server.sim
        return sim.sensors.read(name, sim.episode if noise else None)

    def sensor_stage(self, names: Sequence[str]) -> Stage:
        """What a callback needs in order to read these sensors."""
        return self._server.sim.sensors.stage(names)

    def sensor_noise(self, name: str) -> NoiseModel:
        return self._server.sim.sensors.noise(name)

    def set_sensor_noise(
        self, models: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    ) -> None:
        """A mean and a standard deviation by sensor; each one value, or one for each component."""
        sensors = self._server.sim.sensors
        checked = {name: sensors.make_noise(name, *noise) for name, noise in models.items()}
        for name, noise in checked.items():
            sensors.set_noise(name, noise)

    def gaussian(self, stream: str, count: int) -> Floats:
        """Standard normal values that depend on seed, episode, step and `stream`, and no more."""
        return self._server.sim.episode.gaussian(f"{self.name}:{stream}", count)
