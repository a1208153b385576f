"""ROS endpoints that outlast their users.

A reload makes new plugins before it closes the old ones. Both use the same port, so a topic that
the new model has too never goes down, and its subscribers stay connected.
"""

import abc
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import NDArray
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.core.inputs import Input, Kind
from mujoco_ros.native import stepper
from mujoco_ros.ros.endpoints.actions import Action, RosGoal
from mujoco_ros.ros.endpoints.port_host import PortHost
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.ros.wire.dispatcher import Reply
from mujoco_ros.ros.wire.handles import bytes_sender, native_sink
from mujoco_ros.ros.wire.raw_publish import RawPublisher

Tap = Callable[[bytes], None]  # Gets each message of a topic, serialised.

_LARGE = ("Image", "CompressedImage", "PointCloud2")


def qos_profile(qos: str, kind: Any) -> Any:
    if qos == "latched":
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    depth = 10 if kind.__name__ in _LARGE else limits.UNREAD_MESSAGES
    best_effort = qos == "sensor_data"
    reliability = ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE
    return QoSProfile(depth=depth, reliability=reliability)


class Tenant:
    """One load, as a user of ports. Until it is activated, what it publishes is held, so that a
    load or a change that is refused has sent nothing."""

    def __init__(self) -> None:
        self.active = False
        self.held: list[tuple[PublisherPort, bytes]] | None = []

    def hold(self) -> None:
        self.held = self.held or []

    def drop_held(self) -> None:
        self.held = []

    def activate(self) -> None:
        self.active = True
        held, self.held = self.held, None
        for port, message in held or ():
            port.send_held(message)

    def close(self) -> None:
        self.active = False
        self.drop_held()


@dataclass(eq=False)
class Use:
    """One user's hold on a port. A publisher's `counted` gets the subscribers' (count, joined)."""

    tenant: Tenant
    access: Access | None
    counted: Callable[[int, bool], None] | None = None


class Port(abc.ABC):
    """One endpoint of the node, and those who use it. Its `entity` is None until it is opened.

    What arrives on it enters the door under `input_name`.
    """

    family = "topic"  # Within a family, one name has one type.

    def __init__(self, host: PortHost, kind: Any, name: str, qos: str, input_name: str) -> None:
        self.host = host
        self.kind = kind
        self.name = name
        self.qos = qos
        self.input_name = input_name
        self.uses: list[Use] = []
        self.entity: Any = None

    def is_used_by(self, tenant: Tenant) -> bool:
        return any(use.tenant is tenant for use in self.uses)

    def is_in_active_use(self) -> bool:
        return any(use.tenant.active for use in self.uses)

    @abc.abstractmethod
    def open(self) -> None: ...

    def follow_users(self) -> None:  # noqa: B027
        """Called after it has been opened, and whenever a tenant may have become active."""

    def destroy(self) -> None:
        self.host.dispatcher.remove(self.entity)


class PublisherPort(Port):
    """A publisher. It counts its subscribers on the physics thread. A tap counts as one."""

    count = 0
    sink: stepper.Sink | None = None  # While the stepper may publish on it.
    _tap: Tap | None = None
    _send: Tap | None = None
    _latched: bytes | None = None
    _joins = 0
    _first_message: bytes | None = None
    _has_had_users = False

    def open(self) -> None:
        events = PublisherEventCallbacks(matched=self._matched)
        profile = qos_profile(self.qos, self.kind)
        entity = self.host.node.create_publisher(
            self.kind, self.name, profile, event_callbacks=events
        )
        self._send = bytes_sender(entity)
        self._choose_sender(entity)
        self.entity = entity
        if self._first_message is not None:
            self.send_bytes(self._first_message)

    def set_tap(self, tap: Tap | None) -> None:
        self._tap = tap
        self._choose_sender(self.entity)
        if tap is not None and self._latched is not None:
            tap(self._latched)
        if tap is not None and not self.uses:
            self.count = 1

    def _choose_sender(self, entity: Any) -> None:
        is_plain = self._tap is None and self.qos != "latched"
        self.send_bytes: Tap = self._send if is_plain and self._send else self._send_and_tell
        self._close_sink()
        if is_plain and entity is not None:
            self.sink = native_sink(entity)

    def _close_sink(self) -> None:
        sink, self.sink = self.sink, None
        if sink is not None:
            sink.close()

    def _send_and_tell(self, message: bytes) -> None:
        if self.qos == "latched":
            self._latched = message
        if (tap := self._tap) is not None:
            tap(message)
        if self._send is not None:
            self._send(message)

    def send_message(self, message: Any) -> None:
        if self.send_bytes is self._send:
            self.entity.publish(message)
        else:
            with self.entity.handle:  # It raises if another thread has destroyed it.
                self.send_bytes(serialize_message(message))

    def send_large(self, raw: RawPublisher, message: Any, payload: NDArray[Any]) -> None:
        """`message`, with `payload` as its data."""
        if (tap := self._tap) is not None:
            tap(raw.serialize(message, payload).tobytes())
        raw.publish(self.entity, message, payload)

    def follow_users(self) -> None:
        if not self._has_had_users:  # A subscriber may have matched while it was being opened.
            self._has_had_users = True
            self.host.loop.commands.post(self.recount)

    def send_held(self, message: bytes) -> None:
        if self.entity is None:  # It waits for a port of another type to give up its name.
            self._first_message = message
        elif self.uses:
            self.send_bytes(message)

    def destroy(self) -> None:
        self._close_sink()
        self.host.node.destroy_publisher(self.entity)

    def _matched(self, event: Any) -> None:
        self.host.loop.commands.post(partial(self.recount, event.total_count))

    def recount(self, joins: int = 0) -> None:
        """`joins` is how many have ever joined, if known: one may have left as another came."""
        if self.entity is None or not self.uses:
            return
        count = self.entity.get_subscription_count() + (self._tap is not None)
        joins = max(joins, self._joins + max(0, count - self.count))
        joined = joins > self._joins
        changed = count != self.count
        self.count = count
        self._joins = joins
        if joined or changed:
            for use in list(self.uses):
                if use.tenant.active and use.counted is not None:
                    use.counted(count, joined)


class SubscriptionPort(Port):
    """A subscription. Its first messages stay with the middleware until its load is active."""

    def open(self) -> None:
        self.open_as(self.kind, None)

    def open_as(self, kind: Any, convert: Callable[[Any], Any] | None) -> None:
        """`convert` makes a message of that type into one of the port's own."""
        receive = partial(self._receive, convert)
        profile = qos_profile(self.qos, kind)
        self.entity = self.host.dispatcher.subscribe(kind, self.name, profile, receive)

    def follow_users(self) -> None:
        if self.entity is not None and self.is_in_active_use():
            self.host.dispatcher.start_taking(self.entity)

    def _receive(self, convert: Callable[[Any], Any] | None, message: Any) -> None:
        message = convert(message) if convert else message
        self.host.door.enter(Input(Kind.MESSAGE, self.input_name, (message,)))


class ServicePort(Port):
    """A plugin's service."""

    family = "service"

    def open(self) -> None:
        self.entity = self.host.dispatcher.serve(self.kind, self.name, self._receive)

    def _receive(self, request: Any, reply: Reply) -> None:
        if admin_hash := getattr(request, "admin_hash", ""):
            request.admin_hash = ""
        response = self.kind.Response()
        value = Input(Kind.REQUEST, self.input_name, (request,))
        ticket = self.host.door.enter(value, admin_hash, caller=response, is_gone=reply.is_gone)
        ticket.add_done_callback(partial(self._answer, reply, response))

    def _answer(self, reply: Reply, response: Any, ticket: Future[None]) -> None:
        reply.send(respond(self.name, response, ticket.result, self.host.log))


class ActionPort(Port):
    """A plugin's action."""

    family = "action"

    def open(self) -> None:
        self.entity = Action(
            self.host, self.kind, self.name, self._start, self._cancel, commands=True
        )

    def destroy(self) -> None:
        self.entity.destroy()

    def _start(self, goal: RosGoal) -> None:
        self._enter(Input(Kind.GOAL, self.input_name, (goal.id, goal.request)), goal)

    def _cancel(self, goal: RosGoal) -> None:
        self._enter(Input(Kind.CANCELLATION, self.input_name, (goal.id,)), goal)

    def _enter(self, value: Input, goal: RosGoal) -> None:
        self.host.door.enter(value, caller=goal).add_done_callback(partial(_abort_if_refused, goal))


def _abort_if_refused(goal: RosGoal, ticket: Future[None]) -> None:
    if ticket.exception():
        goal.finish("aborted")
