"""What a plugin can ask of the server."""

import logging
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

import mujoco
import numpy as np

from mujoco_ros.access import Gate
from mujoco_ros.cameras.handle import CameraHandle
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.model.names import Names
from mujoco_ros.model.robot_description import UrdfReader
from mujoco_ros.model.scope import SCENE, Scope
from mujoco_ros.plugin.control_link import ControlLink, Peer
from mujoco_ros.plugin.endpoints import Publisher
from mujoco_ros.plugin.ros import PluginRos
from mujoco_ros.plugin.shortcuts import Shortcuts
from mujoco_ros.sim.edits.poses import Pose, apply_mocap, plan_mocap
from mujoco_ros.sim.holds import Hold
from mujoco_ros.sim.readings import JointState, Quantity, SensorState, Wiring
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.sensors import NoiseModel
from mujoco_ros.sim.simulation import Clock, Simulation
from mujoco_ros.world.joint_target import JointTarget
from mujoco_ros.world.world import Floats


class PluginScene(Protocol):
    """What a plugin reaches of the load that it belongs to."""

    @property
    def sim(self) -> Simulation: ...

    @property
    def at_rest(self) -> bool:
        """Active, and neither running nor stepping."""

    @property
    def clock_rate(self) -> float: ...

    def camera(self, name: str) -> CameraHandle: ...

    def submit(self, function: Callable[[mujoco.MjModel, mujoco.MjData], Any]) -> Future[Any]: ...

    def changing(self) -> AbstractContextManager[object]:
        """The context for plugin code that may change the world."""

    def take_up_step_hook(self) -> None:
        """Its cheap counterpart, called after plugin code that runs between steps."""


class _Timer:
    """A callback of `PluginContext.every`, with the task that calls it."""

    def __init__(
        self,
        scene: PluginScene,
        call: Callable[[], None],
        rate: float,
        needs: Stage,
        topics: Sequence[Publisher] | None,
    ) -> None:
        self._scene = scene
        self._call = call
        self._needs = needs
        self._topics = topics
        observes = topics is not None
        callback = call if observes else self._call_and_take_up
        self.task = scene.sim.schedule.add(rate, callback, needs, observes)
        for topic in topics or ():
            topic.watch(self._follow_subscribers)
        self._follow_subscribers(False)

    def _call_and_take_up(self) -> None:
        self._call()
        self._scene.take_up_step_hook()

    def _follow_subscribers(self, joined: bool) -> None:
        self.task.active = self._topics is None or any(topic.subscribed for topic in self._topics)
        sim = self._scene.sim
        if joined and self._scene.at_rest and not sim.diverged and sim.refresh(self._needs):
            self.task.callback()


class PluginContext:
    """All that a plugin can ask of the server. What it creates here ends with the plugin.

    `name`, `logger`, `gate`, `node` and `submit` serve any thread; the rest is for hooks and
    callbacks, from `on_load` on. For an entity's plugin, all names are the entity's own.
    """

    def __init__(
        self,
        name: str,
        logger: logging.Logger,
        gate: Gate,
        ros: PluginRos,
        scene: PluginScene,
        guard: Callable[..., Any],
        scope: Scope = SCENE,
    ) -> None:
        self.name = name
        self.entity = scope.entity  # The name of the entity that it belongs to, if any.
        self._scope = scope
        self.logger = logger
        self.gate = gate
        self.ros = ros
        self.rng = np.random.default_rng(0)  # Seeded for each episode, and part of saved states.
        self._scene = scene
        self._guard = guard
        self._shortcuts = Shortcuts(scene, scope)  # For the built-in plugins.
        self._tasks: list[Task] = []
        self._links: weakref.WeakSet[ControlLink] = weakref.WeakSet()
        self._holds: list[Hold] = []
        self._urdfs: UrdfReader | None = None

    @property
    def node(self) -> Any:
        """The rclpy node, or None without ROS. Evaluation mode closes what is created on it."""
        return self.ros.node

    @property
    def names(self) -> Names:
        """Turns names into ids, and back."""
        return self._scene.sim.world.names_in(self._scope)

    def _whole(self, kind: str, name: str) -> str:
        """As the whole model has it."""
        return self._scene.sim.world.whole_name(self._scope, kind, name)

    def own_bodies(self) -> list[int]:
        """The ids of its entity's bodies; for the scene, of all but the world."""
        world = self._scene.sim.world
        if not self.entity:
            return list(range(1, world.model.nbody))
        top = world.names.find("body", self.entity)
        return list(np.flatnonzero(world.model.body_rootid == top).tolist())

    @property
    def time_ns(self) -> int:
        """ROS time: the stamp of the present state."""
        return self._clock.time_ns

    @cached_property
    def _clock(self) -> Clock:
        return self._scene.sim.clock

    @property
    def episode_ns(self) -> int:
        """Simulated time since the last reset. Use it for all that must repeat."""
        return self._scene.sim.schedule.now_ns

    @property
    def clock_rate(self) -> float:
        """The server's setting of that name."""
        return self._scene.clock_rate

    def read_urdf(self, path: Path | None = None, *, beside: bool = True) -> str | None:
        """In `__init__`: the text of a URDF, after xacro. Without a `path`, the robot's own, or
        that of the file which has its model's name and lies `beside` it; None without either."""
        if self._urdfs is None:
            raise StateError("read_urdf works only in a plugin's __init__; keep its result")
        return self._urdfs.read(path, beside)

    @contextmanager
    def _reading(self, urdfs: UrdfReader) -> Iterator[None]:
        self._urdfs = urdfs
        try:
            yield
        finally:
            self._urdfs = None

    def camera(self, name: str) -> CameraHandle:
        """A handle on one of the cameras."""
        return self._scene.camera(self._whole("camera", name))

    def submit(self, function: Callable[[mujoco.MjModel, mujoco.MjData], Any]) -> Future[Any]:
        """Calls `function(model, data)` between two steps. It may change anything."""
        return self._scene.submit(function)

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
        call = partial(self._guard, "a timed callback", callback)
        self._tasks.append(_Timer(self._scene, call, rate, needs, publishes).task)
        return self._tasks[-1]

    def hold(self, seconds: float, overdue: Callable[[], str | None]) -> Hold:
        """No step is taken until the hold is released. All other input is served meanwhile.

        Each time that a step has waited for `seconds` of wall time, `overdue` is called. If it
        returns a problem, the simulation pauses with that message, and the hold stays.
        """
        holds = self._scene.sim.holds
        self._holds = [hold for hold in self._holds if hold in holds.deadlines]
        self._holds.append(holds.add(seconds, partial(self._ask_overdue, overdue)))
        return self._holds[-1]

    def _ask_overdue(self, overdue: Callable[[], str | None]) -> str | None:
        with self._scene.changing():
            problem = self._guard("its callback for a hold", overdue)
        return f"plugin '{self._scope.label(self.name)}': {problem}" if problem else None

    def clear(self) -> None:
        """Ends this plugin's timed callbacks, holds and links, and what it has created through
        `ros`. An endpoint that the same hook creates again stays up, with its connections."""
        while self._holds:
            self._holds.pop().release()
        for link in self._links:
            link.disconnect()
        for task in self._tasks:
            task.cancel()
        self._tasks.clear()
        self.ros.clear()

    def command_joints(self, targets: Mapping[str, JointTarget], *, gated: bool = False) -> None:
        """All or nothing. The targets hold until they are replaced or the episode ends. Set
        `gated` if they come from a client: evaluation mode then keeps to what actuators can do."""
        drive = self._scene.sim.world.drive
        if self.entity:
            targets = {self._whole("joint", name): target for name, target in targets.items()}
        plans = drive.plan_joints(targets)
        if gated and self.gate.eval_mode:
            self.gate.check_joints(plans, drive.beyond_actuators(plans))
        self._scene.sim.delays.send_joints(plans)

    def standstill(self, joint: str) -> JointTarget:
        """The command that stops a joint and keeps it there: a velocity of zero, or its present
        position if a load would make it creep under that."""
        return self._scene.sim.world.drive.standstill(self._whole("joint", joint))

    def link_controller(
        self,
        peer: Peer,
        description: str,
        joints: Mapping[str, tuple[str, Quantity, float]],
        sensors: Sequence[tuple[str, Sequence[str], float]],
        commands: Mapping[str, str],
    ) -> ControlLink:
        """For a controller in another process, which evaluation mode treats as a client.

        `joints` has, by the name of a state: a joint, one of its quantities, and the overshoot of a
        limit that reads as the limit. Each of `sensors` is a sensor, the names of its values, and a
        factor. `commands` has the joints that it commands, by its own names for them.
        """
        wiring = Wiring(
            {
                state: JointState(self._whole("joint", joint), quantity, slack)
                for state, (joint, quantity, slack) in joints.items()
            },
            [
                SensorState(self._whole("sensor", name), states, sign)
                for name, states, sign in sensors
            ],
            {name: self._whole("joint", joint) for name, joint in commands.items()},
        )
        link = ControlLink(self._scene.sim, wiring, description, peer, self.gate, self.logger)
        self._links.add(link)
        return link

    def command_actuators(self, names: Sequence[str], ctrl: Sequence[float]) -> None:
        """Sets their controls. An actuator with several inputs takes that many values."""
        sim = self._scene.sim
        names = [self._whole("actuator", name) for name in names]
        sim.delays.send_actuators(sim.world.drive.plan_actuators(names, ctrl))

    def command_mocap(self, poses: Mapping[str, Pose], *, gated: bool = False) -> None:
        """Set `gated` if a client chose the bodies: eval_mocap_bodies then applies."""
        poses = {self._whole("body", name): pose for name, pose in poses.items()}
        if gated:
            self.gate.check_mocap(poses)
        apply_mocap(self._scene.sim, plan_mocap(self._scene.sim, poses))

    def set_default_gains(self, joint: str, kp: float, kd: float) -> None:
        """For commands without gains that no actuator of the joint can carry out. NaN: derived."""
        self.names.find_scalar_joint(joint)
        self._scene.sim.world.drive.set_default_gains(self._whole("joint", joint), kp, kd)

    def open_joints(self) -> dict[str, int]:
        """The named hinge and slide joints that an open topic may show: in evaluation mode, the
        robot's, and not those of the things that it handles."""
        joints = self.names.scalar_joints()
        if not self.gate.eval_mode:
            return joints
        of_robots = set(self._scene.sim.world.robot_joints.values())
        return {name: joint for name, joint in joints.items() if joint in of_robots}

    def open_sensors(self) -> list[str]:
        """The named sensors. For the scene, without those that an entity publishes itself."""
        world, names = self._scene.sim.world, self.names.ids("sensor")
        return [name for name in names if self.entity or world.scope_of("sensor", name) is SCENE]

    def joint_forces(self) -> Floats:
        """What actuators and joint commands apply, by degree of freedom. Needs Stage.ACTUATION."""
        return self._scene.sim.world.joint_forces()

    def read_sensor(self, name: str, *, noise: bool = True) -> Floats:
        """In MuJoCo's layout. The noise is the same for everyone who reads at this step."""
        sim = self._scene.sim
        return sim.sensors.read(self._whole("sensor", name), sim.episode if noise else None)

    def sensor_stage(self, names: Sequence[str]) -> Stage:
        """What a callback needs in order to read these sensors."""
        return self._scene.sim.sensors.stage([self._whole("sensor", name) for name in names])

    def sensor_noise(self, name: str) -> NoiseModel:
        """The `mean` and the `std` of each of its components."""
        return self._scene.sim.sensors.noise(self._whole("sensor", name))

    def set_sensor_noise(
        self, models: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    ) -> None:
        """A mean and a standard deviation by sensor; each one value, or one for each component."""
        sensors = self._scene.sim.sensors
        models = {self._whole("sensor", name): noise for name, noise in models.items()}
        checked = {name: sensors.make_noise(name, *noise) for name, noise in models.items()}
        for name, noise in checked.items():
            sensors.set_noise(name, noise)
        self._scene.sim.schedule.take_back_all()

    def gaussian(self, stream: str, count: int) -> Floats:
        """Standard normal values that depend on seed, episode, step and `stream`, and no more."""
        return self._scene.sim.episode.gaussian(f"{self._scope.label(self.name)}:{stream}", count)
