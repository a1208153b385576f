"""ROS endpoints that outlast their users.

A reload makes new plugins before it closes the old ones. Both use the same port, so a topic that
the new model has too never goes down, and its subscribers stay connected.
"""

import abc
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from rclpy.event_handler import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from mujoco_ros.access import Access
from mujoco_ros.errors import StateError
from mujoco_ros.plugin.endpoints import Publisher
from mujoco_ros.ros.endpoints.actions import Action, RosGoal
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.ros.wire.dispatcher import Reply
from mujoco_ros.sim.outbox import Outbox

if TYPE_CHECKING:
    from mujoco_ros.ros.endpoints.port_registry import PortRegistry

_LARGE = ("Image", "CompressedImage", "PointCloud2")


def qos_profile(qos: str, kind: Any) -> Any:
    if qos == "latched":
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    depth = 10 if kind.__name__ in _LARGE else 100
    best_effort = qos == "sensor_data"
    reliability = ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE
    return QoSProfile(depth=depth, reliability=reliability)


class Owner(Protocol):
    active: bool


@dataclass(eq=False)
class Use:
    """One user's hold on a port."""

    scene: Owner
    callback: Callable[..., None]
    access: Access | None


class Port(abc.ABC):
    family = "topic"  # Within a family, one name has one type.

    def __init__(self, pool: "PortRegistry", kind: Any, name: str, qos: str) -> None:
        self.pool, self.kind, self.name, self.qos = pool, kind, name, qos
        self.uses: list[Use] = []
        self.entity: Any = None

    def active_uses(self) -> list[Use]:
        return [use for use in self.uses if use.scene.active]

    @abc.abstractmethod
    def open(self) -> None: ...

    def destroy(self) -> None:
        self.pool.dispatcher.remove(self.entity)


class PublisherPort(Port):
    """It counts subscribers on the physics thread; a use's callback gets (count, joined)."""

    count = 0
    _joins = 0

    def open(self) -> None:
        events = PublisherEventCallbacks(matched=self._matched)
        profile = qos_profile(self.qos, self.kind)
        entity = self.pool.node.create_publisher(
            self.kind, self.name, profile, event_callbacks=events
        )
        self.publish_raw: Callable[[bytes], None] = entity.handle.publish_raw
        self.entity = entity

    def destroy(self) -> None:
        self.pool.node.destroy_publisher(self.entity)

    def _matched(self, event: Any) -> None:
        joins = event.total_count
        self.pool.server.loop.commands.submit(lambda: self.recount(joins), essential=True)

    def recount(self, joins: int = 0) -> None:
        """`joins` is how many have ever joined, if known: one may have left as another came."""
        if self.entity is None or not self.uses:
            return
        count = self.entity.handle.get_subscription_count()
        joins = max(joins, self._joins + max(0, count - self.count))
        joined, changed = joins > self._joins, count != self.count
        self.count, self._joins = count, joins
        if joined or changed:
            for use in self.active_uses():
                use.callback(count, joined)


class Topic(Publisher):
    """One user's view of a PublisherPort. Physics thread."""

    port: PublisherPort

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._listeners: list[Callable[[bool], None]] = []
        self.closed = False

    def message(self) -> Any:
        return self.port.kind()

    def serialize(self, message: Any) -> bytes:
        return bytes(serialize_message(message))

    def publish(self, message: Any) -> None:
        port, outbox = self.port, self._outbox
        if self.closed or port.entity is None:
            return
        gathering = outbox.gatherer == threading.get_ident()
        if gathering and type(message) is not bytes and isinstance(message, port.kind):
            message = serialize_message(message)  # Its owner may fill it again before it is sent.
        if type(message) is not bytes:
            port.entity.publish(message)
        elif gathering:  # The outbox is flushed before a topic closes, so the port outlasts this.
            outbox.held.append((port.publish_raw, message))
        else:
            port.publish_raw(message)

    def close(self) -> None:
        """Listeners point back here, and that cycle would keep a replaced model in memory."""
        self.closed, self.subscribed, self._listeners = True, False, []

    def watch(self, listener: Callable[[bool], None]) -> None:
        self._listeners.append(listener)

    def counted(self, count: int, joined: bool) -> None:
        self.subscribed = count > 0
        for listener in self._listeners:
            listener(joined and self.subscribed)


class SubscriptionPort(Port):
    def open(self) -> None:
        profile = qos_profile(self.qos, self.kind)
        self.entity = self.pool.dispatcher.subscribe(self.kind, self.name, profile, self._receive)

    def _receive(self, message: Any) -> None:
        def deliver() -> None:
            for use in self.active_uses():
                use.callback(message)

        self.pool.server.loop.commands.submit(deliver)


class ServicePort(Port):
    family = "service"

    def open(self) -> None:
        self.entity = self.pool.dispatcher.serve(self.kind, self.name, self._receive)

    def _receive(self, request: Any, reply: Reply) -> None:
        server, response = self.pool.server, self.kind.Response()

        def serve() -> None:
            server.forbid_loading()
            if not (uses := self.active_uses()):
                raise StateError("its plugin is not running")
            server.gate.check(uses[0].access, self.name, getattr(request, "admin_hash", ""))
            uses[0].callback(request, response)

        future = server.loop.commands.submit(serve)
        future.add_done_callback(
            lambda _: reply(respond(self.name, response, future.result, server.log))
        )


class ActionPort(Port):
    family = "action"

    def open(self) -> None:
        self.entity = Action(self.pool.node, self.kind, self.name, self._start, self._cancel)
        self.pool.executor.wake()

    def destroy(self) -> None:
        self.entity.destroy()

    def _start(self, goal: RosGoal) -> None:
        future = self.pool.server.loop.commands.submit(lambda: self.active_uses()[0].callback(goal))
        future.add_done_callback(lambda _: goal.finish("aborted") if future.exception() else None)

    def _cancel(self, goal: RosGoal) -> None:
        commands = self.pool.server.loop.commands
        future = commands.submit(lambda: goal.finished or goal.on_cancel(), essential=True)
        future.add_done_callback(lambda _: goal.finish("aborted") if future.exception() else None)
