"""The ports and frames that one owner holds: a plugin, a camera, or the scene itself."""

from collections.abc import Callable, Sequence
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.plugin.endpoints import Goal, Publisher, Qos, Transform
from mujoco_ros.ros.endpoints.actions import RosGoal
from mujoco_ros.ros.endpoints.plugin_node import PluginNode
from mujoco_ros.ros.endpoints.port_registry import PortRegistry, interface
from mujoco_ros.ros.endpoints.ports import (
    ActionPort,
    Owner,
    Port,
    PublisherPort,
    ServicePort,
    SubscriptionPort,
    Topic,
    Use,
)
from mujoco_ros.ros.endpoints.tf_tree import Claim, TfTree, tf_bytes


class OwnedEndpoints:
    """What evaluation mode closes, and no hash could open, is not created at all."""

    def __init__(self, pool: PortRegistry, scene: Owner, frames: TfTree, owner: str) -> None:
        self._pool, self._scene, self._frames, self._owner = pool, scene, frames, owner
        self._gate = pool.server.gate
        self._held: list[tuple[Port, Use]] = []
        self._topics: list[Topic] = []
        self._goals: list[RosGoal] = []
        self.node = PluginNode(pool.node, self._gate.eval_mode)

    def _hold(
        self,
        port_type: type[Port],
        kind: Any,
        name: str,
        qos: str,
        callback: Callable[..., None],
        access: Access | None,
    ) -> Any:
        use = Use(self._scene, callback, access)
        port = self._pool.acquire(port_type, kind, name, qos, use)
        self._held.append((port, use))
        return port

    def topic(
        self, kind: Any, name: str, qos: Qos = "reliable", access: Access | None = Access.OPEN
    ) -> Topic:
        topic = Topic(self._pool.server.loop.outbox)
        topic.port = self._hold(PublisherPort, kind, name, qos, topic.counted, access)
        topic.subscribed = topic.port.count > 0
        self._topics.append(topic)
        return topic

    def publisher(self, kind: Any, topic: str, access: Access | None, qos: Qos) -> Publisher:
        return self.topic(kind, topic, qos, access) if self._gate.allows(access) else Publisher()

    def subscription(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        access: Access | None,
        qos: Qos,
    ) -> None:
        if self._gate.allows(access):
            self._hold(SubscriptionPort, kind, topic, qos, callback, access)

    def service(
        self, kind: Any, name: str, callback: Callable[[Any, Any], None], access: Access | None
    ) -> None:
        has_hash = hasattr(interface(kind).Request, "admin_hash")
        if self._gate.allows(access) or (access is not None and has_hash):
            self._hold(ServicePort, kind, name, "", callback, access)

    def action(
        self, kind: Any, name: str, callback: Callable[[Goal], None], access: Access | None
    ) -> None:
        def start(goal: RosGoal) -> None:
            self._goals = [*(other for other in self._goals if not other.finished), goal]
            callback(goal)

        if self._gate.allows(access):
            self._hold(ActionPort, kind, name, "", start, access)

    def claim_frame(self, parent: str, child: str) -> None:
        self._frames.add(Claim(self._owner, parent, child))

    def frame_parent(self, child: str) -> str | None:
        return self._frames.parent(child)

    def static_transform(self, transform: Transform) -> None:
        self._frames.add(Claim.fixed(self._owner, transform))

    def send_transforms(self, publisher: Publisher, transforms: Sequence[Transform]) -> None:
        publisher.publish(tf_bytes(transforms, self._pool.server.loop.clock.time_ns))

    def take_counts(self) -> None:
        """Subscribers may have come or gone while the scene was not active."""
        for topic in self._topics:
            if topic.subscribed != (topic.port.count > 0):
                topic.counted(topic.port.count, False)

    def clear(self) -> None:
        self._pool.server.loop.outbox.flush()
        for port, use in self._held:
            port.uses.remove(use)
        for topic in self._topics:
            topic.close()
        self._held, self._topics = [], []
        self._frames.remove(self._owner)

    def close(self) -> None:
        for goal in self._goals:
            goal.finish("aborted")
        self.clear()
        self.node.release()
        self._pool.sweep()
