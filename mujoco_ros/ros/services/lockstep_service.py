"""The `step_and_observe` service. A policy waits for each call, so C++ takes and answers them."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from mujoco_ros_msgs import msg, srv

from mujoco_ros import messages
from mujoco_ros._lockstep import RequestId
from mujoco_ros.config.settings import PLANES
from mujoco_ros.core.observation import Observation, PendingObservation
from mujoco_ros.core.operations import lockstep
from mujoco_ros.core.server import Server
from mujoco_ros.futures import failed
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.topics import images
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.ros.wire.lockstep_endpoint import LockstepEndpoint
from mujoco_ros.sim.edits.poses import Pose, by_name
from mujoco_ros.world.joint_target import JointTarget

_NAME = "step_and_observe"


def to_commands(joints: Any, actuators: Any, mocap: Any) -> lockstep.Commands:
    """From those parts of a request, as an Endpoint takes them."""
    targets = {}
    poses = {}
    if any(joints):
        arrays = zip(JointTarget._fields, joints[1:], strict=False)
        targets = JointTarget.from_arrays(joints[0], **dict(arrays))
    if any(mocap):
        poses = by_name(mocap[0], [Pose(*pose) for pose in mocap[1]])
    return lockstep.Commands(targets, actuators[0], actuators[1], poses)


def fill_response(seen: Observation, response: Any) -> None:
    joints = response.joints
    messages.set_time(response.stamp, seen.time_ns)
    joints.header.stamp = response.stamp
    joints.name = list(seen.joint_names)
    joints.position = convert.doubles(seen.position)
    joints.velocity = convert.doubles(seen.velocity)
    joints.effort = convert.doubles(seen.effort)
    for name, values in seen.sensors.items():
        response.sensors.append(msg.SensorReading(name=name, values=convert.doubles(values)))
    for name, frames in seen.frames.items():
        message = msg.CameraFrames(name=name)
        for plane in PLANES:
            if (pixels := getattr(frames, plane)) is not None:
                setattr(message, plane, images.image(pixels, seen.time_ns, frames.frame_id))
                size = pixels.shape
        message.info = images.camera_info(
            frames.intrinsics, frames.distortion, size, seen.time_ns, frames.frame_id
        )
        response.frames.append(message)


def _fill(outcome: Future[PendingObservation], response: Any) -> None:
    fill_response(outcome.result().complete(), response)


class LockstepService:
    """Serves `step_and_observe`. An answer with images is sent by the image publisher's thread."""

    def __init__(
        self, server: Server, endpoints: ServerEndpoints, image_thread: ImageThread
    ) -> None:
        self._server = server
        self._node = endpoints.node
        self._image_thread = image_thread
        access = lockstep.step_and_observe.access
        endpoints.busy_service(srv.StepAndObserve, f"~/{_NAME}", access, self._attach)

    def _attach(self, service: Any) -> Callable[[], None]:
        self._endpoint = LockstepEndpoint(self._node, service)
        return self._take

    def _take(self) -> None:
        if (taken := self._endpoint.take()) is None:
            return
        request, steps, joints, actuators, mocap, cameras, admin_hash = taken
        outcome: Future[PendingObservation]
        try:
            commands = to_commands(joints, actuators, mocap)
        except Exception as error:
            outcome = failed(error)
        else:
            value = lockstep.step_and_observe.input(steps, commands, cameras)
            is_gone = self._endpoint.caller(request).is_gone
            outcome = self._server.door.enter(value, admin_hash, is_gone=is_gone)
        outcome.add_done_callback(partial(self._answer, request))

    def _answer(self, request: RequestId, outcome: Future[PendingObservation]) -> None:
        if outcome.exception():
            self._answer_by_message(request, outcome)
        elif (pending := outcome.result()).captures:
            self._image_thread.submit(partial(self._answer_by_message, request, outcome))
        else:
            self._endpoint.send_observation(request, pending.observation)

    def _answer_by_message(self, request: RequestId, outcome: Future[PendingObservation]) -> None:
        response = srv.StepAndObserve.Response()
        respond(_NAME, response, partial(_fill, outcome, response), self._server.log)
        self._endpoint.send_message(request, response)
