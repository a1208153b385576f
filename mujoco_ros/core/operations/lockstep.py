"""Commands in, a fixed number of steps, and the matching observation out."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.cameras import frames
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.core.inputs import Ticket
from mujoco_ros.core.observation import Observation, PendingObservation, with_captures
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import RequestError
from mujoco_ros.native import render
from mujoco_ros.sim.backlog import Deferred
from mujoco_ros.sim.edits.poses import Pose, apply_mocap, plan_mocap
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.world.joint_target import JointTarget

_BEYOND_POSITION = JointTarget()[1:]


class Commands(NamedTuple):
    """What to apply before the first step."""

    joints: Mapping[str, JointTarget]
    actuators: Sequence[str]
    ctrl: Sequence[float]
    mocap: Mapping[str, Pose]

    @classmethod
    def of(cls, joints: Any, actuators: Any, mocap: Any) -> "Commands":
        """From the mappings that MujocoEnv takes, each of which may be None."""
        joints, actuators, mocap = (
            {} if given is None else given for given in (joints, actuators, mocap)
        )
        try:
            targets = {
                name: JointTarget._make(map(float, given))
                if isinstance(given, JointTarget)
                else JointTarget(float(given))
                for name, given in joints.items()
            }
            ctrl = [float(x) for values in actuators.values() for x in np.ravel(values)]
            return cls(targets, list(actuators), ctrl, dict(mocap.items()))
        except (AttributeError, TypeError, ValueError) as error:
            raise RequestError(
                "joints maps names to a number or a JointTarget, actuators to numbers, and mocap"
                f" to a Pose ({error})"
            ) from None

    def brief(self) -> tuple[Any, ...]:
        """For a recording's list of inputs. A target that is only a position is that number."""
        joints = {
            name: target[0] if target[1:] == _BEYOND_POSITION else target[:]
            for name, target in self.joints.items()
        }
        return joints, self.actuators, self.ctrl, self.mocap


class _Lockstep(StepRequest):
    """Before it changes anything, it checks its commands, and takes the slots for its images."""

    def __init__(
        self, server: Server, scene: Scene, steps: int, commands: Commands, cameras: list[Camera]
    ) -> None:
        self._ticket: Ticket = server.door.current
        super().__init__(steps, self._ticket)
        self._server = server
        self._scene = scene
        self._commands = commands
        self._cameras = cameras
        self._has_begun = False
        self._needs_room = bool(cameras) and bool(steps or any(map(len, commands)))
        self._room = render.Room() if cameras else None

    def begin(self) -> bool:
        if self._has_begun:
            return True
        for camera in self._cameras:
            camera.check_planes(camera.settings.stream_type or 1)
            frames.check(self._server.renderer.require().status())
        if self._needs_room and self._take_room() is not None:
            refuse = partial(self._server.loop.cancel, self)
            busy = self._server.renderer.require().busy
            self._scene.sim.backlog.add(Deferred(self._take_room, self._is_waiting, busy, refuse))
            return False
        self._apply_commands()
        self._has_begun = True
        return True

    def _is_waiting(self) -> bool:
        return self._needs_room

    def _take_room(self) -> Exception | None:
        if self._needs_room and self._room is not None:
            indices = [camera.index for camera in self._cameras]
            status = self._server.renderer.require().hold_room(indices, self._room)
            if error := frames.error_of(status, f"camera '{self._cameras[0].name}'"):
                return error
        self._needs_room = False
        return None

    def _apply_commands(self) -> None:
        sim, gate = self._scene.sim, self._server.gate
        joints, actuators, ctrl, mocap = self._commands
        drive = sim.world.drive
        joint_plans = drive.plan_joints(joints) if joints else None
        if joint_plans and gate.eval_mode:
            closed = drive.beyond_actuators(joint_plans)
            gate.check_joints(joint_plans, closed, self._ticket.admin_hash)
        actuator_plan = (
            drive.plan_actuators(actuators, ctrl) if len(actuators) or len(ctrl) else None
        )
        mocap_targets = plan_mocap(sim, mocap) if mocap else None
        if joint_plans:
            sim.delays.send_joints(joint_plans)
        if actuator_plan:
            sim.delays.send_actuators(actuator_plan)
        if mocap_targets and self.remaining:  # The first step gives them their stamp.
            apply_mocap(sim, mocap_targets)
        elif mocap_targets:
            with self._scene.editor.changing() as change:
                apply_mocap(sim, mocap_targets)
                change.stamp_anyway()

    def finish(self) -> PendingObservation | Future[PendingObservation]:
        self.abandon()
        sim, gate = self._scene.sim, self._server.gate
        sensors = sim.sensors
        sim.require(sensors.stage_of_all)
        readings = {name: sensors.read(name, sim.episode) for name in sensors.names}
        robot_only = gate.eval_mode and not gate.allows(
            Access.GROUND_TRUTH, self._ticket.admin_hash
        )
        observation = Observation(sim.clock.time_ns, *sim.world.joint_state(robot_only), readings)
        if self._cameras:
            return with_captures(observation, self._cameras)
        return PendingObservation(observation, {})

    def abandon(self) -> None:
        self._needs_room = False
        if self._room is not None:
            self._room.release()


@operation(Access.STEP)
def step_and_observe(
    server: Server, steps: int, commands: Commands, cameras: Sequence[str]
) -> Future[PendingObservation]:
    scene = server.loader.editable()
    if server.gate.eval_mode:
        server.gate.check_mocap(commands.mocap, server.door.current.admin_hash)
    limits.check_size("number of cameras", len(cameras))
    wanted = [scene.cameras.find(name) for name in dict.fromkeys(cameras)]
    return server.start_steps(_Lockstep(server, scene, steps, commands, wanted))
