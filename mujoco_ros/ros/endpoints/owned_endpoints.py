"""The ports and frames that one owner holds: a plugin, a camera, or the scene itself."""

from collections.abc import Sequence
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.plugin.endpoints import Goal, Publisher, Qos, Transform
from mujoco_ros.ros.endpoints.actions import RosGoal
from mujoco_ros.ros.endpoints.plugin_node import PluginNode
from mujoco_ros.ros.endpoints.port_registry import PortRegistry, interface
from mujoco_ros.ros.endpoints.ports import (
    ActionPort,
    Port,
    ServicePort,
    SubscriptionPort,
    Tenant,
    Use,
)
from mujoco_ros.ros.endpoints.tf_tree import Claim, TfTree
from mujoco_ros.ros.endpoints.topic import Topic
from mujoco_ros.ros.wire.cdr import tf_bytes


class OwnedEndpoints:
    """One owner's share of the node. What evaluation mode closes, and no hash could open, is not
    created at all."""

    def __init__(self, registry: PortRegistry, tenant: Tenant, frames: TfTree, owner: str) -> None:
        self._registry = registry
        self._tenant = tenant
        self._frames = frames
        self._owner = owner
        self._gate = registry.host.gate
        self._loop = registry.host.loop
        self._inputs: list[tuple[Port, Use]] = []
        self._topics: list[Topic] = []
        self._goals: list[RosGoal] = []
        self.is_closed = False
        self.node = PluginNode(registry.host)

    def topic(
        self, kind: Any, name: str, qos: Qos = "reliable", access: Access | None = Access.OPEN
    ) -> Topic:
        self._topics.append(Topic(self._registry, self._tenant, kind, name, qos, access))
        return self._topics[-1]

    def publisher(self, kind: Any, topic: str, access: Access | None, qos: Qos) -> Publisher:
        return self.topic(kind, topic, qos, access) if self._gate.allows(access) else Publisher()

    def subscription(self, kind: Any, topic: str, access: Access | None, qos: Qos) -> str | None:
        if not self._gate.allows(access):
            return None
        return self._take_input(SubscriptionPort, kind, topic, qos, access)

    def service(self, kind: Any, name: str, access: Access | None) -> str | None:
        opens_with_hash = access is not None and hasattr(interface(kind).Request, "admin_hash")
        if not (self._gate.allows(access) or opens_with_hash):
            return None
        return self._take_input(ServicePort, kind, name, "", access)

    def action(self, kind: Any, name: str, access: Access | None) -> str | None:
        if not self._gate.allows(access):
            return None
        return self._take_input(ActionPort, kind, name, "", access)

    def _take_input(
        self, port_type: type[Port], kind: Any, name: str, qos: str, access: Access | None
    ) -> str:
        use = Use(self._tenant, access)
        port = self._registry.acquire(port_type, kind, name, qos, use)
        self._inputs.append((port, use))
        return port.input_name

    def adopt(self, goal: Goal) -> None:
        assert isinstance(goal, RosGoal)
        self._goals = [*(other for other in self._goals if not other.finished), goal]

    def claim_frame(self, parent: str, child: str) -> None:
        self._frames.add(Claim(self._owner, parent, child))

    def frame_parent(self, child: str) -> str | None:
        return self._frames.parent(child)

    def static_transform(self, transform: Transform) -> None:
        self._frames.add(Claim.fixed(self._owner, transform))

    def send_transforms(self, publisher: Publisher, transforms: Sequence[Transform]) -> None:
        publisher.publish(tf_bytes(transforms, self._loop.clock.time_ns))

    def take_counts(self) -> None:
        for topic in self._topics:
            topic.take_count()

    def clear(self) -> None:
        self._loop.outbox.flush()
        while self._inputs:
            port, use = self._inputs.pop()
            port.uses.remove(use)
        while self._topics:
            self._topics.pop().close()
        self._frames.remove(self._owner)
        self.node.expect_replacements()

    def close(self) -> None:
        if self.is_closed:  # Its owner's name may be another's by now.
            return
        self.is_closed = True
        while self._goals:
            self._goals.pop().finish("aborted")
        self.clear()
        self.node.release()
        self._registry.sweep()
