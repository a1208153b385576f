"""Commands in, a fixed number of steps, and the matching observation out."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.cameras import frames, geometry
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.cameras.frames import Frame
from mujoco_ros.config.settings import PLANES
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import RequestError
from mujoco_ros.futures import new_future, settle
from mujoco_ros.native import render
from mujoco_ros.sim.edits.poses import Pose, prepare_mocap
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.drive import JointTarget
from mujoco_ros.world.world import Floats


class Commands(NamedTuple):
    joints: Mapping[str, JointTarget]
    actuators: Sequence[str]
    ctrl: Sequence[float]
    mocap: Mapping[str, Pose]

    @classmethod
    def of(cls, joints: Any, actuators: Any, mocap: Any) -> "Commands":
        """From the mappings that MujocoEnv takes, each of which may be None."""
        joints, actuators, mocap = ({} if at is None else at for at in (joints, actuators, mocap))
        try:
            targets = {
                name: JointTarget(*map(float, at if isinstance(at, JointTarget) else [at]))
                for name, at in joints.items()
            }
            ctrl = [float(x) for values in actuators.values() for x in np.ravel(values)]
            return cls(targets, list(actuators), ctrl, dict(mocap.items()))
        except (AttributeError, TypeError, ValueError) as error:
            raise RequestError(
                "joints maps names to a number or a JointTarget, actuators to numbers, and mocap"
                f" to a Pose ({error})"
            ) from None


@dataclass(frozen=True)
class CameraFrames:
    """Borrowed views. A plane that `stream_type` leaves out is None."""

    frame_id: str
    intrinsics: Floats
    rgb: Frame | None = None
    depth: Frame | None = None
    segment: Frame | None = None


@dataclass(frozen=True)
class Observation:
    """One state. The joint arrays cover the named hinge and slide joints; sensors have noise."""

    time_ns: int
    joint_names: tuple[str, ...]
    position: Floats
    velocity: Floats
    effort: Floats
    sensors: dict[str, Floats]
    frames: dict[str, CameraFrames] = field(default_factory=dict)


class PendingObservation(NamedTuple):
    observation: Observation
    captures: dict[str, tuple[str, render.Capture]]  # With the frame id.

    def complete(self) -> Observation:
        """Waits for the images, so it is not for the physics thread."""
        for name, (frame_id, capture) in self.captures.items():
            planes = {
                PLANES[at]: frames.lease(capture, at) for at in frames.planes_in(capture.planes)
            }
            intrinsics = geometry.matrix(capture.intrinsics)
            self.observation.frames[name] = CameraFrames(frame_id, intrinsics, **planes)
        return self.observation


def _observe(sim: Simulation) -> Observation:
    sensors = sim.sensors
    sim.require(sensors.stage_of_all)
    readings = {name: sensors.read(name, sim.episode) for name in sensors.names}
    return Observation(sim.clock.time_ns, *sim.world.joint_state(), readings)


def _with_captures(observation: Observation, cameras: list[Camera]) -> Future[PendingObservation]:
    captures = {
        camera: camera.capture_now(camera.settings.stream_type, hold=True) for camera in cameras
    }
    result: Future[PendingObservation] = new_future()

    def collect() -> PendingObservation:
        found = {at.name: (at.settings.frame_id, done.result()) for at, done in captures.items()}
        captures.clear()  # Its futures point back here, and a cycle would keep the slots.
        return PendingObservation(observation, found)

    def check(_: object) -> None:
        if not result.done() and all(capture.done() for capture in captures.values()):
            settle(result, collect)

    for capture in list(captures.values()):
        capture.add_done_callback(check)
    return result


def _prepare(sim: Simulation, commands: Commands) -> list[Callable[[], None]]:
    drive, changes = sim.world.drive, []
    if commands.joints:
        changes.append(drive.prepare_joints(commands.joints))
    if len(commands.actuators) or len(commands.ctrl):
        changes.append(drive.prepare_actuators(commands.actuators, commands.ctrl))
    if commands.mocap:
        changes.append(prepare_mocap(sim, commands.mocap))
    return changes


@operation(Access.STEP)
def step_and_observe(
    server: Server, steps: int, commands: Commands, cameras: Sequence[str], admin_hash: str
) -> Future[PendingObservation]:
    """`admin_hash` is for the mocap bodies and the joints that are not open."""
    scene = server.editable()
    sim = scene.sim
    if server.gate.eval_mode:
        server.gate.check_mocap(commands.mocap, admin_hash)
        server.gate.check_joints(commands.joints, sim.world.passive_joints, admin_hash)
    limits.check_size("number of cameras", len(cameras))
    wanted = [scene.rig.find(name) for name in dict.fromkeys(cameras)]

    def begin() -> None:
        for camera in wanted:
            camera.check_planes(camera.settings.stream_type or 1)
            frames.check(server.renderer.require().status())
        for change in _prepare(sim, commands):
            change()
        if commands.mocap and not steps:
            sim.state_changed()

    def finish() -> PendingObservation | Future[PendingObservation]:
        observation = _observe(sim)
        return (
            _with_captures(observation, wanted) if wanted else PendingObservation(observation, {})
        )

    future = server.loop.commands.own_future()
    return server.loop.request_steps(StepRequest(steps, begin, finish, future=future))
