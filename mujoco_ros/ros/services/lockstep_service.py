"""The `step_and_observe` service. A policy waits for each call, so C++ takes and answers them."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from mujoco_ros_msgs import msg, srv
from rclpy.exceptions import InvalidHandle

from mujoco_ros import messages
from mujoco_ros._lockstep import Endpoint, RequestId
from mujoco_ros.config.settings import PLANES
from mujoco_ros.core.operations import lockstep
from mujoco_ros.core.server import Server
from mujoco_ros.futures import failed
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.topics import images
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.sim.edits.poses import Pose, by_name
from mujoco_ros.world.drive import JointTarget

_NAME = "step_and_observe"


def to_commands(joints: Any, actuators: Any, mocap: Any) -> lockstep.Commands:
    """From those parts of a request, as an Endpoint takes them."""
    targets, poses = {}, {}
    if any(joints):
        arrays = zip(JointTarget._fields, joints[1:], strict=False)
        targets = JointTarget.from_arrays(joints[0], **dict(arrays))
    if any(mocap):
        poses = by_name(mocap[0], [Pose(*pose) for pose in mocap[1]])
    return lockstep.Commands(targets, actuators[0], actuators[1], poses)


def fill_response(seen: lockstep.Observation, response: Any) -> None:
    joints = response.joints
    messages.set_time(response.stamp, seen.time_ns)
    joints.header.stamp, joints.name = response.stamp, list(seen.joint_names)
    joints.position, joints.velocity, joints.effort = map(
        convert.doubles, (seen.position, seen.velocity, seen.effort)
    )
    for name, values in seen.sensors.items():
        response.sensors.append(msg.SensorReading(name=name, values=convert.doubles(values)))
    for name, frames in seen.frames.items():
        message = msg.CameraFrames(name=name)
        for plane in PLANES:
            if (pixels := getattr(frames, plane)) is not None:
                setattr(message, plane, images.image(pixels, seen.time_ns, frames.frame_id))
                size = pixels.shape
        message.info = images.camera_info(frames.intrinsics, size, seen.time_ns, frames.frame_id)
        response.frames.append(message)


class LockstepService:
    def __init__(self, server: Server, surface: ServerEndpoints, image_thread: ImageThread) -> None:
        self._server, self._image_thread = server, image_thread
        access = lockstep.step_and_observe.access
        surface.busy_service(srv.StepAndObserve, f"~/{_NAME}", access, self._attach)

    def _attach(self, service: Any) -> Callable[[], None]:
        self._handle, self._endpoint = service.handle, Endpoint(service)
        return self._take

    def _take(self) -> None:
        if (taken := self._endpoint.take()) is None:
            return
        request, steps, joints, actuators, mocap, cameras, admin_hash = taken
        try:
            commands = to_commands(joints, actuators, mocap)
            future = self._server.request(
                lockstep.step_and_observe, admin_hash, steps, commands, cameras, admin_hash
            )
        except Exception as error:
            future = failed(error)
        future.add_done_callback(partial(self._answer, request))

    def _answer(self, request: RequestId, done: Future[lockstep.PendingObservation]) -> None:
        if done.exception():
            self._answer_by_message(request, done)
        elif (pending := done.result()).captures:
            self._image_thread.submit(partial(self._answer_by_message, request, done))
        else:
            self._send(self._endpoint.send_observation, request, pending.observation)

    def _answer_by_message(
        self, request: RequestId, done: Future[lockstep.PendingObservation]
    ) -> None:
        response = srv.StepAndObserve.Response()

        def fill() -> None:
            fill_response(done.result().complete(), response)

        respond(_NAME, response, fill, self._server.log)
        self._send(self._endpoint.send_message, request, response)

    def _send(self, send: Callable[[RequestId, Any], None], request: RequestId, what: Any) -> None:
        try:
            with self._handle:
                send(request, what)
        except InvalidHandle:  # The node has closed.
            return
