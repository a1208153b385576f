"""What the `mujoco_server` fixture gives to a test."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from mujoco_ros_msgs.msg import JointCommand
from mujoco_ros_msgs.srv import StepAndObserve
from rclpy.qos import QoSProfile

from mujoco_ros.errors import RequestError, StateError, nearest
from mujoco_ros.ros.clients.connection import Connection, Deadline, NotOfferedError

T = TypeVar("T")

_QUEUE_LENGTH = 1000


class ServerClient:
    """A client of one test's server. Messages arrive only while one of its methods waits.

    Each wait raises StateError after `timeout` seconds of wall time, or once the server has ended.
    """

    def __init__(self, connection: Connection) -> None:
        self.timeout = 60.0
        self._connection = connection
        self._publishers: dict[tuple[Any, str], Any] = {}

    @property
    def node(self) -> Any:
        """The client's rclpy node, for action clients and whatever else the methods lack."""
        return self._connection.node

    def call(self, kind: Any, service: str, /, **fields: Any) -> Any:
        """Calls a service with those request fields, and returns the response.

        A name without a leading slash is one of the server's, such as `set_pause`. A response
        whose `success` is false raises RequestError.
        """
        request = kind.Request(**fields)
        try:
            response = self._connection.call(kind, service, request, Deadline(self.timeout))
        except NotOfferedError as error:
            offered = _listed(service, self.node.get_service_names_and_types())
            raise StateError(f"{error}; the nearest services are {offered}") from None
        if not getattr(response, "success", True):
            raise RequestError(f"{service}: {getattr(response, 'status_message', response)}")
        return response

    def step(self, n: int = 1, positions: Mapping[str, float] | None = None) -> Any:
        """Gives joints those position targets, and takes exactly `n` steps of a paused server.

        Returns the response of `step_and_observe`: `stamp`, `joints` and `sensors`.
        """
        targets = positions or {}
        command = JointCommand(name=list(targets), position=list(map(float, targets.values())))
        return self.call(StepAndObserve, "step_and_observe", num_steps=n, joints=command)

    def joint_positions(self) -> dict[str, float]:
        """Of the hinge and slide joints by name, in radians or metres."""
        joints = self.step(0).joints
        return dict(zip(joints.name, joints.position, strict=True))

    def publish(self, topic: str, message: Any) -> None:
        """Waits for a subscriber, and sends the message. A command acts before the next `step`."""
        key = (type(message), topic)
        if key not in self._publishers:
            publisher = self.node.create_publisher(type(message), topic, _QUEUE_LENGTH)
            self._wait_for_peer(publisher.get_subscription_count, "subscribes to", *key)
            self._publishers[key] = publisher
        self._publishers[key].publish(message)

    def subscribe(self, kind: Any, topic: str) -> list[Any]:
        """Waits for a publisher, and returns the topic's messages as a list that grows.

        It takes the publisher's quality of service, so latched and best-effort topics work too.
        """
        self._wait_for_peer(lambda: self._offers(kind, topic), "publishes", kind, topic)
        offer = self._offers(kind, topic)[0]
        qos = QoSProfile(
            depth=_QUEUE_LENGTH, reliability=offer.reliability, durability=offer.durability
        )
        received: list[Any] = []
        subscription = self.node.create_subscription(kind, topic, received.append, qos)
        self._wait_for_peer(subscription.get_publisher_count, "publishes", kind, topic)
        return received

    def wait_until(self, condition: Callable[[], T]) -> T:
        """Receives messages until the condition gives a true value, and returns that."""
        if not (value := self._connection.spin_until(condition, Deadline(self.timeout))):
            raise StateError(
                f"the condition is still {value!r} after {self.timeout:g} s;"
                " the server is paused between steps, unless it got unpause:=true"
            )
        return value

    def _offers(self, kind: Any, topic: str) -> list[QoSProfile]:
        """The qualities of service with which the topic is published."""
        publishers = self.node.get_publishers_info_by_topic(topic)
        return [
            publisher.qos_profile
            for publisher in publishers
            if publisher.topic_type.endswith(f"/{kind.__name__}")
        ]

    def _wait_for_peer(self, found: Callable[[], Any], verb: str, kind: Any, topic: str) -> None:
        deadline = Deadline(self.timeout)
        if not self._connection.spin_until(found, deadline):
            topics = _listed(topic, self.node.get_topic_names_and_types())
            raise StateError(
                f"nobody {verb} {topic} as {kind.__name__}; the nearest topics are {topics}"
            )
        self._connection.introduce_endpoints(Deadline(self.timeout))


def _listed(wanted: str, endpoints: list[tuple[str, list[str]]]) -> str:
    return nearest(wanted, (f"{name} ({' or '.join(types)})" for name, types in endpoints), 3)
