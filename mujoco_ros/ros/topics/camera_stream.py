"""One camera on ROS. Subscribers become demand, and captures become messages."""

import contextlib
from dataclasses import dataclass
from functools import partial

from rclpy.exceptions import InvalidHandle
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from mujoco_ros.cameras import frames, geometry
from mujoco_ros.cameras.camera import Camera, Demand
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.native import render
from mujoco_ros.ros.endpoints.owned_endpoints import OwnedEndpoints
from mujoco_ros.ros.endpoints.ports import Topic
from mujoco_ros.ros.topics import images
from mujoco_ros.ros.topics.camera_topics import topics_of, transforms_of
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.sim.loop import PhysicsLoop
from mujoco_ros.sim.schedule import Stage, Task
from mujoco_ros.sim.simulation import Simulation

# Captures that may wait for the image publisher before the camera counts as full.
_QUEUE_DEPTH = 3


@dataclass
class _Outlet:
    plane: int
    topic: Topic
    sent: int = -1  # The moment last sent, so that a newcomer repeats no other topic.


class CameraStream:
    """It lasts as long as the camera's settings stay the same."""

    def __init__(
        self,
        camera: Camera,
        rig: CameraSet,
        sim: Simulation,
        loop: PhysicsLoop,
        endpoints: OwnedEndpoints,
        thread: ImageThread,
    ) -> None:
        self.camera, self.settings, self.endpoints = camera, camera.settings, endpoints
        self._world, self._sim, self._loop, self._thread = rig.world, sim, loop, thread
        self._outlets: list[_Outlet] = []
        self._tf_task: Task | None = None
        self._tf_sent = -1
        if self.settings.publish_tf and not geometry.is_fixed(rig.world.model, camera.id):
            self._tf = endpoints.topic(TFMessage, "/tf")
            self._tf_task = sim.schedule.add(
                self.settings.frequency, self._send_tf, Stage.MOTION, observer=True
            )
            self._tf.watch(self._follow_tf)
            self._follow_tf(False)
        if rig.renderer.core is not None:
            for plane, kind, name in topics_of(camera.name, self.settings):
                outlet = _Outlet(plane, endpoints.topic(kind, name, self.settings.qos))
                outlet.topic.watch(partial(self._follow, outlet))
                self._outlets.append(outlet)
            self._consumer = rig.renderer.core.consumer(False, _QUEUE_DEPTH)
            camera.stream = Demand(self._consumer, self._wanted(), self._captured)
            camera.update()

    def close(self) -> None:
        self.camera.stream = None
        self.camera.update()
        if self._tf_task is not None:
            self._tf_task.cancel()
            self._tf_task = None  # It points back here, and a cycle would keep the model.
        self.endpoints.clear()

    def _wanted(self) -> int:
        return sum({1 << outlet.plane for outlet in self._outlets if outlet.topic.subscribed})

    def _at_rest(self) -> bool:
        return not (self._loop.running or self._loop.requests or self._sim.diverged)

    def _follow(self, outlet: _Outlet, joined: bool) -> None:
        assert self.camera.stream is not None
        self.camera.stream.planes = self._wanted()
        self.camera.update()
        if joined and self._at_rest():
            outlet.sent = -1
            self.camera.resend()

    def _follow_tf(self, joined: bool) -> None:
        assert self._tf_task is not None
        self._tf_task.active = self._tf.subscribed
        if joined and self._at_rest() and self._sim.refresh(Stage.MOTION):
            self._tf_sent = -1
            self._send_tf()

    def _send_tf(self) -> None:
        if self._tf_task is not None and self._tf_sent != self._sim.revision:
            self._tf_sent = self._sim.revision
            moving = transforms_of(self._world, self.camera.name, self.settings)[:1]
            self.endpoints.send_transforms(self._tf, moving)

    def _captured(self) -> None:
        self._send_tf()
        due = [at for at in self._outlets if at.topic.subscribed and at.sent != self.camera.moment]
        for outlet in due:
            outlet.sent = self.camera.moment
        self._thread.submit(partial(self._publish, due))

    def _publish(self, outlets: list[_Outlet]) -> None:
        """On the image publisher's thread."""
        capture = self._consumer.pop()
        for outlet in outlets:
            if capture is not None and outlet.topic.port.entity is not None:
                self._send(outlet, capture)

    def _send(self, outlet: _Outlet, capture: render.Capture) -> None:
        port, raw = outlet.topic.port, self._thread.raw
        pixels, header = (
            frames.lease(capture, outlet.plane),
            (capture.stamp_ns, self.settings.frame_id),
        )
        if port.kind is CameraInfo:
            info = images.camera_info(geometry.matrix(capture.intrinsics), pixels.shape, *header)
            with contextlib.suppress(InvalidHandle):  # The topic has gone since the capture.
                port.entity.publish(info)
        elif port.kind is Image:
            raw.publish(port.entity, images.image_head(pixels, *header), pixels)
        elif port.kind is CompressedImage:
            raw.publish(port.entity, *images.jpeg(pixels, *header))
        elif capture.intrinsics[
            0
        ]:  # An orthographic camera has no pinhole to project back through.
            points = geometry.back_project(pixels, capture.intrinsics)
            raw.publish(port.entity, images.cloud_head(points, *header), points)
