"""One camera on ROS. Subscribers become demand, and captures become messages."""

import contextlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import NDArray
from rclpy.exceptions import InvalidHandle
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from mujoco_ros.access import Access
from mujoco_ros.cameras import frames, geometry, optical_link
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.demand import Demand
from mujoco_ros.cameras.shot import Exposure, Shot
from mujoco_ros.native import render
from mujoco_ros.ros.endpoints.owned_endpoints import OwnedEndpoints
from mujoco_ros.ros.endpoints.ports import PublisherPort
from mujoco_ros.ros.endpoints.topic import Topic
from mujoco_ros.ros.topics import images
from mujoco_ros.ros.topics.camera_topics import topics_of, transforms_of
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.ros.wire.raw_publish import RawPublisher
from mujoco_ros.sim.loop import PhysicsLoop
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.simulation import Simulation

# Captures that may wait for the image publisher before the camera counts as full.
_QUEUE_DEPTH = 3


@dataclass
class _Outlet:
    """One topic of a camera, and the plane that it shows."""

    plane: int
    topic: Topic
    sent: int = -1  # The moment last sent, so that a newcomer repeats no other topic.


def _publish(
    raw: RawPublisher, consumer: render.Consumer, outlets: list[_Outlet], exposure: Exposure
) -> None:
    """On the image publisher's thread."""
    if (capture := consumer.pop()) is None:
        return
    shot, settings = Shot(capture, exposure), exposure.settings
    planes: dict[int, NDArray[Any]] = {}
    for outlet in outlets:
        port, plane = outlet.topic.port, outlet.plane
        if port.entity is None:
            continue
        if port.kind is CameraInfo:
            frames.lease(capture, plane)  # It is sent only for an image that was drawn.
            _send_info(port, shot)
            continue
        if plane not in planes:
            planes[plane] = shot.frame(plane)
            if plane == frames.DEPTH:
                nearest, farthest = settings.min_depth, settings.max_depth
                planes[plane] = images.within_range(planes[plane], nearest, farthest)
        _send(raw, port, shot, planes[plane])


def _send_info(port: PublisherPort, shot: Shot) -> None:
    settings = shot.settings
    assert settings.height and settings.width
    size = (settings.height, settings.width)
    header = (shot.capture.stamp_ns, settings.frame_id)
    info = images.camera_info(geometry.matrix(shot.intrinsics), settings.distortion, size, *header)
    with contextlib.suppress(InvalidHandle):  # The topic has gone since the capture.
        port.send_message(info)


def _send(raw: RawPublisher, port: PublisherPort, shot: Shot, pixels: NDArray[Any]) -> None:
    header = (shot.capture.stamp_ns, shot.settings.frame_id)
    has_pinhole = shot.intrinsics[0] != 0  # An orthographic camera has none.
    if port.kind is Image:
        port.send_large(raw, images.image_head(pixels, *header), pixels)
    elif port.kind is CompressedImage:
        port.send_large(raw, *images.jpeg(pixels, *header))
    elif has_pinhole:
        points = shot.points(pixels)
        if shot.settings.forward_axis == "x":
            points = geometry.in_link_axes(points)
        port.send_large(raw, images.cloud_head(points, *header), points)


class CameraStream:
    """The topics of one camera, for as long as its settings stay the same."""

    def __init__(
        self,
        camera: Camera,
        cameras: CameraSet,
        sim: Simulation,
        loop: PhysicsLoop,
        endpoints: OwnedEndpoints,
        thread: ImageThread,
    ) -> None:
        self.endpoints = endpoints
        self._camera = camera
        self._settings = settings = camera.settings
        self._world = cameras.world
        self._sim = sim
        self._loop = loop
        self._thread = thread
        self._outlets: list[_Outlet] = []
        self._tf_task: Task | None = None
        self._tf_sent = -1
        if warning := optical_link.disagreement(self._world, camera.name, settings):
            endpoints.node.get_logger().warning(warning)
        sends_tf = settings.publish_tf and transforms_of(self._world, camera.name, settings)
        if sends_tf and not geometry.is_fixed(cameras.world.model, camera.id):
            # A camera that tracks or aims at a body gives that body's pose away.
            self._tf = endpoints.publisher(TFMessage, "/tf", Access.GROUND_TRUTH, "reliable")
            self._tf_task = sim.schedule.add(
                settings.frequency, self._send_tf, Stage.MOTION, observer=True
            )
            self._tf.watch(self._follow_tf)
            self._follow_tf(False)
        if cameras.renderer.core is not None:
            for plane, kind, name in topics_of(self._world, camera.name, settings):
                outlet = _Outlet(plane, endpoints.topic(kind, name, settings.qos))
                outlet.topic.watch(partial(self._follow, outlet))
                self._outlets.append(outlet)
            self._consumer = cameras.renderer.core.consumer(False, _QUEUE_DEPTH)
            self._state_demand()

    def is_for(self, camera: Camera | None) -> bool:
        return camera is self._camera and self._camera.settings == self._settings

    def close(self) -> None:
        self._camera.set_stream(None)
        if self._tf_task is not None:
            self._tf_task.cancel()
        self.endpoints.clear()

    def _state_demand(self) -> None:
        planes = sum({1 << outlet.plane for outlet in self._outlets if outlet.topic.subscribed})
        self._camera.set_stream(Demand(self._consumer, planes, self._captured))

    def _at_rest(self) -> bool:
        return self._loop.at_rest and not self._sim.diverged

    def _follow(self, outlet: _Outlet, joined: bool) -> None:
        self._state_demand()
        if joined and self._at_rest():
            outlet.sent = -1
            self._camera.resend()

    def _follow_tf(self, joined: bool) -> None:
        assert self._tf_task is not None
        self._tf_task.active = self._tf.subscribed
        if joined and self._at_rest() and self._sim.refresh(Stage.MOTION):
            self._tf_sent = -1
            self._send_tf()

    def _send_tf(self) -> None:
        if self._tf_task is not None and self._tf_sent != self._sim.revision:
            self._tf_sent = self._sim.revision
            moving = transforms_of(self._world, self._camera.name, self._settings)[:1]
            self.endpoints.send_transforms(self._tf, moving)

    def _captured(self, shot: Shot) -> None:
        self._send_tf()
        moment = self._camera.moment
        due = [
            outlet for outlet in self._outlets if outlet.topic.subscribed and outlet.sent != moment
        ]
        for outlet in due:
            outlet.sent = moment
        self._loop.outbox.flush()  # Its /clock and its TF go first.
        thread = self._thread
        thread.submit(partial(_publish, thread.raw, self._consumer, due, shot.exposure))
