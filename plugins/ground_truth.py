"""`ground_truth`: where bodies and sites really are. Evaluation mode hides all of it."""

from functools import partial
from typing import Literal

import mujoco
import numpy as np

from mujoco_ros import Access, Publisher, Transform, messages
from mujoco_ros_plugins import odometry_frames
from mujoco_ros_plugins.frames import frame_of
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, setting
from mujoco_ros_plugins.true_odometry import TrueOdometry, TrueOdometrySettings


class GroundTruthSettings(PluginSettings):
    """The settings of `ground_truth`."""

    bodies: tuple[str, ...] = setting((), "Sent as world -> body; all if empty.")
    sites: tuple[str, ...] = setting((), "Sent as body -> site.")
    odometry: tuple[str, ...] = setting((), "Bodies that get `~/ground_truth/<body>/odom`.")
    true_odometry: dict[str, TrueOdometrySettings] = setting({}, "Odometry with names of your own.")
    rate: NotNegative = setting(100.0, "Hz; 0 is every step.")
    publish_tf: bool = setting(True, "Send the bodies and the sites.")
    odom_tf: Literal["auto", "always", "never"] = setting(
        "auto", "Send world -> odom: `always`, `never`, or `auto`, unless `map` has a publisher."
    )


class GroundTruth(RebindingPlugin):
    """Publishes true poses on TF, and true odometry."""

    Config = GroundTruthSettings
    config: GroundTruthSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        context = self.context
        ros = context.ros
        names = context.names
        self._model = model
        self._data = data
        sites = [names.find("site", name, "sites") for name in config.sites]
        bodies = [
            names.find("body", name, "bodies") for name in config.bodies
        ] or context.own_bodies()
        self._bodies = sorted({*bodies, *model.site_bodyid[sites].tolist()} - {0})
        self._frames: list[str] = []
        if config.publish_tf and context.gate.allows(Access.GROUND_TRUTH):
            self._tf = ros.tf_publisher([], access=Access.GROUND_TRUTH)
            context.every(config.rate, self._publish_tf, publishes=[self._tf])
            for site in sites:
                if transform := frame_of(model, names, mujoco.mjtObj.mjOBJ_SITE, site).transform:
                    ros.static_transform(transform)
        topics = {
            name: config.resolve(f"~/ground_truth/{ros.topic_part(name)}/odom")
            for name in config.odometry
        }
        ros.check_distinct((topic, f"body '{name}'") for name, topic in topics.items())
        for name, topic in topics.items():
            publisher = ros.publisher("nav_msgs/msg/Odometry", topic, access=Access.GROUND_TRUTH)
            publish = partial(
                self._publish_odometry, publisher, names.find("body", name, "odometry")
            )
            context.every(config.rate, publish, publishes=[publisher])
        for own in config.true_odometry.values():
            resolved = own.model_copy(update={"topic": config.resolve(own.topic)})
            TrueOdometry(context, model, data, resolved, config.rate)

    def _frame(self, body: int) -> str:
        """A body that has a parent frame already, such as `odom`, gets a second frame."""
        name = self.context.names.label("body", body)
        return f"{name}_gt" if self.context.ros.frame_parent(name) else name

    def _publish_tf(self) -> None:
        # Named here and not at load, when plugins further down the list have not claimed theirs.
        self._frames = self._frames or list(map(self._frame, self._bodies))
        positions = self._data.xpos[self._bodies].tolist()
        quaternions = self._data.xquat[self._bodies].tolist()
        poses = zip(self._frames, positions, quaternions, strict=True)
        transforms = [Transform("world", *pose) for pose in poses]
        for transform in odometry_frames.world_to_odometry(self.context, self._data):
            if self._adopts(transform.child):
                transforms.append(transform)
        self.context.ros.send_transforms(self._tf, transforms)

    def _adopts(self, odom: str) -> bool:
        """Where there is a map, AMCL or SLAM sends map -> odom, and a frame has one parent."""
        if self.config.odom_tf != "auto":
            return self.config.odom_tf == "always"
        ros = self.context.ros
        namespace = ros.topic_part(ros.frame(odom).lstrip("/")).rpartition("/")[0]
        topics = {"map", f"{namespace}/map".lstrip("/")}
        return not any(map(self.context.node.count_publishers, topics))

    def _publish_odometry(self, publisher: Publisher, body: int) -> None:
        message = publisher.message()
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self._model, self._data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, 1)
        messages.set_header(message.header, self.context.time_ns, "world")
        message.child_frame_id = self.context.ros.frame(self._frame(body))
        messages.set_pose(message.pose.pose, self._data.xpos[body], self._data.xquat[body])
        messages.set_xyz(message.twist.twist.angular, twist[:3])
        messages.set_xyz(message.twist.twist.linear, twist[3:])
        publisher.publish(message)
