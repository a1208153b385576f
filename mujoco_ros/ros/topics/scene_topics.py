"""The topics and frames of one load."""

import weakref
from typing import Any

from mujoco_ros_msgs.msg import SegmentationLabels
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from mujoco_ros.cameras.camera_set import CameraSet, SettingsByCamera
from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.endpoints import Transform
from mujoco_ros.plugin.topic_names import check_distinct
from mujoco_ros.ros.endpoints.owned_endpoints import OwnedEndpoints
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.ports import Tenant
from mujoco_ros.ros.endpoints.tf_tree import TfTree
from mujoco_ros.ros.topics.camera_stream import CameraStream
from mujoco_ros.ros.topics.camera_topics import claims_of, owner_name, topics_of
from mujoco_ros.ros.topics.clock import ClockPublisher
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.ros.wire.cdr import tf_bytes
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import World


def _segmentation_labels(world: World) -> Any:
    geoms = range(world.model.ngeom)
    return SegmentationLabels(
        id=[geom + 1 for geom in geoms],
        geom=[world.names.name("geom", geom) for geom in geoms],
        body=[world.names.name("body", body) for body in world.model.geom_bodyid],
    )


class RosSceneTopics:
    """All that one load has on ROS: its clock, frames and cameras, and its plugins' endpoints."""

    def __init__(self, registry: PortRegistry, image_thread: ImageThread) -> None:
        self._registry = registry
        self._host = registry.host
        self._image_thread = image_thread
        self._tenant = Tenant()
        self._frames = TfTree()
        self._plugins: list[OwnedEndpoints] = []
        self._streams: dict[str, CameraStream] = {}
        self._own = self._endpoints("the server")
        self._static_tf = self._own.topic(TFMessage, "/tf_static", "latched")
        self._labels = self._own.topic(SegmentationLabels, "~/segmentation_labels", "latched")
        self._static_sent: list[Transform] | None = None
        self._world: World | None = None
        self._labelled: weakref.ref[World] | None = None
        self.clock: ClockPublisher | None = None

    def _endpoints(self, owner: str) -> OwnedEndpoints:
        return OwnedEndpoints(self._registry, self._tenant, self._frames, owner)

    def endpoints(self, plugin: str) -> OwnedEndpoints:
        endpoints = self._endpoints(f"plugin '{plugin}'")
        # A new list, as a spawn calls this on the loader thread.
        self._plugins = [*(other for other in self._plugins if not other.is_closed), endpoints]
        return endpoints

    def check_cameras(self, cameras: CameraSet, settings: SettingsByCamera) -> None:
        served = set(map(owner_name, self._streams))
        frames = TfTree(claim for claim in self._frames.claims() if claim.owner not in served)
        owners = []
        for camera, own in settings.items():
            for claim in claims_of(cameras.world, camera, own):
                frames.add(claim)
            for topic in topics_of(cameras.world, camera, own):
                owners.append(
                    (self._check_topic(camera, topic.kind, topic.name), owner_name(camera))
                )
        check_distinct(owners)

    def _check_topic(self, camera: str, kind: Any, name: str) -> str:
        """Returns its full name."""
        try:
            topic = self._host.full_name(name)
        except ConfigError as error:
            raise ConfigError(f"cam_config.{camera}: {error}") from None
        for rival in self._registry.rivals("topic", kind, topic):
            if rival.is_used_by(self._tenant):
                raise ConfigError(
                    f"cam_config.{camera}: {topic} is in use as {rival.kind.__name__}"
                )
        return topic

    def serve(self, sim: Simulation, cameras: CameraSet, clock_rate: float) -> None:
        self.check_cameras(cameras, cameras.settings)
        self._world = cameras.world
        if self.clock is None and clock_rate >= 0:
            self.clock = ClockPublisher(self._own.topic(Clock, "/clock"), sim, clock_rate)
        for name, stream in list(self._streams.items()):
            self._frames.remove(owner_name(name))
            if not stream.is_for(cameras.by_name.get(name)):
                self._streams.pop(name).close()
        for name, camera in cameras.by_name.items():
            for claim in claims_of(cameras.world, name, camera.settings):
                self._frames.add(claim)
            if name not in self._streams:
                endpoints = self._endpoints(owner_name(name))
                self._streams[name] = CameraStream(
                    camera, cameras, sim, self._host.loop, endpoints, self._image_thread
                )

    def hold(self) -> None:
        self._tenant.hold()

    def drop_held(self) -> None:
        self._tenant.drop_held()

    def activate(self) -> None:
        self._tenant.activate()
        of_cameras = [stream.endpoints for stream in self._streams.values()]
        for endpoints in (self._own, *self._plugins, *of_cameras):
            endpoints.take_counts()
        if (static := self._frames.static_transforms()) != self._static_sent:
            self._static_sent = static
            self._static_tf.publish(tf_bytes(static, self._host.loop.clock.time_ns))
        world = self._world
        if world is not None and (self._labelled is None or self._labelled() is not world):
            self._labelled = weakref.ref(world)
            self._labels.publish(_segmentation_labels(world))
        self._registry.sweep()

    def close(self) -> None:
        self._tenant.close()
        while self._streams:
            self._streams.popitem()[1].close()
        for endpoints in (*self._plugins, self._own):
            endpoints.close()
        self._world = None
        self.clock = None
