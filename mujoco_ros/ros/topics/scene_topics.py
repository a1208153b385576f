"""The topics and frames of one load."""

from mujoco_ros_msgs.msg import SegmentationLabels
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from mujoco_ros.cameras.camera_set import CameraSet, SettingsByCamera
from mujoco_ros.config.config import Config
from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.topic_names import check_distinct
from mujoco_ros.ros.endpoints.owned_endpoints import OwnedEndpoints
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.tf_tree import TfTree, tf_bytes
from mujoco_ros.ros.topics.camera_stream import CameraStream
from mujoco_ros.ros.topics.camera_topics import claims_of, owner_name, topics_of
from mujoco_ros.ros.topics.clock import ClockPublisher
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import World


class RosSceneTopics:
    def __init__(self, pool: PortRegistry, image_thread: ImageThread) -> None:
        self._pool, self._image_thread = pool, image_thread
        self._frames = TfTree()
        self._plugins: list[OwnedEndpoints] = []
        self._streams: dict[str, CameraStream] = {}
        self._own = self._endpoints("the server")
        self._static_tf = self._own.topic(TFMessage, "/tf_static", "latched")
        self._labels = self._own.topic(SegmentationLabels, "~/segmentation_labels", "latched")
        self._static_sent: object = None
        self._world: World | None = None
        self._labelled: World | None = None
        self.clock: ClockPublisher | None = None
        self.active = False

    def _endpoints(self, owner: str) -> OwnedEndpoints:
        return OwnedEndpoints(self._pool, self, self._frames, owner)

    def endpoints(self, plugin: str) -> OwnedEndpoints:
        self._plugins.append(self._endpoints(f"plugin '{plugin}'"))
        return self._plugins[-1]

    def check_cameras(self, rig: CameraSet, settings: SettingsByCamera) -> None:
        cameras = set(map(owner_name, self._streams))
        frames = TfTree(claim for claim in self._frames.claims() if claim.owner not in cameras)
        topics = []
        for name, own in settings.items():
            for claim in claims_of(rig.world, name, own):
                frames.add(claim)
            try:
                topics += [
                    (at.kind, self._pool.full_name(at.name), name) for at in topics_of(name, own)
                ]
            except ConfigError as error:
                raise ConfigError(f"cam_config.{name}: {error}") from None
        check_distinct((topic, owner_name(name)) for _, topic, name in topics)
        for kind, topic, name in topics:
            for rival in self._pool.rivals("topic", kind, topic):
                if any(use.scene is self for use in rival.uses):
                    raise ConfigError(
                        f"cam_config.{name}: {topic} is in use as {rival.kind.__name__}"
                    )

    def serve(self, sim: Simulation, rig: CameraSet, config: Config) -> None:
        self.check_cameras(rig, {name: camera.settings for name, camera in rig.cameras.items()})
        self._world = rig.world
        if self.clock is None and config.settings.clock_rate >= 0:
            self.clock = ClockPublisher(
                self._own.topic(Clock, "/clock"), sim, config.settings.clock_rate
            )
        for name, stream in list(self._streams.items()):
            self._frames.remove(owner_name(name))
            if (
                rig.cameras.get(name) is not stream.camera
                or stream.settings != stream.camera.settings
            ):
                self._streams.pop(name).close()
        for name, camera in rig.cameras.items():
            for claim in claims_of(rig.world, name, camera.settings):
                self._frames.add(claim)
            if name not in self._streams:
                endpoints, loop = self._endpoints(owner_name(name)), self._pool.server.loop
                self._streams[name] = CameraStream(
                    camera, rig, sim, loop, endpoints, self._image_thread
                )

    def _all_endpoints(self) -> list[OwnedEndpoints]:
        return [self._own, *self._plugins, *(stream.endpoints for stream in self._streams.values())]

    def activate(self) -> None:
        self.active = True
        for endpoints in self._all_endpoints():
            endpoints.take_counts()
        if (static := self._frames.static_transforms()) != self._static_sent:
            self._static_sent = static
            self._static_tf.publish(tf_bytes(static, self._pool.server.loop.clock.time_ns))
        if (world := self._world) is not None and world is not self._labelled:
            self._labelled, geoms = world, range(world.model.ngeom)
            labels = SegmentationLabels(id=[geom + 1 for geom in geoms])
            labels.geom = [world.names.name("geom", geom) for geom in geoms]
            labels.body = [world.names.name("body", body) for body in world.model.geom_bodyid]
            self._labels.publish(labels)
        self._pool.sweep()

    def close(self) -> None:
        self.active = False
        for endpoints in self._all_endpoints():
            endpoints.close()
        self._streams.clear()
