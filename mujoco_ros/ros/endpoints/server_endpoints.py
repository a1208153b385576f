"""Creates the server's own endpoints, and keeps the class that each one declares."""

from collections.abc import Callable
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.ros.endpoints.actions import Action, RosGoal
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.wire.dispatcher import SERVICE_QOS, Attach, Dispatcher, Reply

_ADDED_BY_RCLPY = ("/rosout", "/parameter_events", "~/get_type_description")


def _cancel(goal: RosGoal) -> None:
    goal.on_cancel()


class ServerEndpoints:
    """The endpoints that belong to no model. `occasional` waits for those that are seldom used."""

    def __init__(self, registry: PortRegistry, occasional: Dispatcher) -> None:
        self._registry = registry
        self._host = registry.host
        self._occasional = occasional
        self.node = registry.host.node
        self._declared: dict[str, Access | None] = {}
        for name in _ADDED_BY_RCLPY:
            self._declare(name, Access.OPEN)

    def declared(self) -> dict[str, Access | None]:
        """The class of every topic, service and action, those of plugins included."""
        of_ports = {port.name: use.access for port in self._registry.ports() for use in port.uses}
        return self._declared | of_ports

    def _declare(self, name: str, access: Access) -> None:
        self._declared[self._host.full_name(name)] = access

    def publisher(self, kind: Any, topic: str, qos: Any) -> Any:
        self._declare(topic, Access.OPEN)
        return self.node.create_publisher(kind, topic, qos)

    def subscription(
        self, kind: Any, topic: str, qos: Any, access: Access, handler: Callable[[Any], None]
    ) -> Any:
        self._declare(topic, access)
        subscription = self._host.dispatcher.subscribe(kind, topic, qos, handler)
        self._host.dispatcher.start_taking(subscription)
        return subscription

    def unsubscribe(self, topic: str, subscription: Any) -> None:
        del self._declared[self._host.full_name(topic)]
        self._host.dispatcher.remove(subscription)

    def service(
        self,
        kind: Any,
        name: str,
        access: Access,
        handler: Callable[[Any, Reply], None],
        qos: Any = SERVICE_QOS,
    ) -> None:
        self._declare(name, access)
        self._occasional.serve(kind, name, handler, qos)

    def busy_service(self, kind: Any, name: str, access: Access, attach: Attach) -> None:
        """It waits with the subscriptions, in the smaller of the two wait sets."""
        self._declare(name, access)
        self._host.dispatcher.watch(kind, name, attach)

    def action(
        self, kind: Any, name: str, access: Access, start: Callable[[RosGoal], object]
    ) -> None:
        self._declare(name, access)
        Action(self._host, kind, name, start, _cancel, commands=False)
