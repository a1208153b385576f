"""Creates the server's own endpoints, and keeps the class that each one declares."""

from collections.abc import Callable
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.ros.endpoints.actions import Action, RosGoal
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.wire.dispatcher import SERVICE_QOS, Attach, Dispatcher, Reply


class ServerEndpoints:
    def __init__(self, pool: PortRegistry, occasional: Dispatcher) -> None:
        self._pool, self._occasional, self.node = pool, occasional, pool.node
        # rclpy adds these by itself.
        by_rclpy = ("/rosout", "/parameter_events", "~/get_type_description")
        self._declared: dict[str, Access | None] = {
            pool.full_name(at): Access.OPEN for at in by_rclpy
        }

    def declared(self) -> dict[str, Access | None]:
        """Of every topic, service and action, those of plugins included."""
        of_ports = {port.name: use.access for port in self._pool.ports() for use in port.uses}
        return self._declared | of_ports

    def publisher(self, kind: Any, topic: str, qos: Any) -> Any:
        self._declared[self._pool.full_name(topic)] = Access.OPEN
        return self.node.create_publisher(kind, topic, qos)

    def subscription(
        self, kind: Any, topic: str, qos: Any, access: Access, handler: Callable[[Any], None]
    ) -> None:
        self._declared[self._pool.full_name(topic)] = access
        self._pool.dispatcher.subscribe(kind, topic, qos, handler)

    def service(
        self,
        kind: Any,
        name: str,
        access: Access,
        handler: Callable[[Any, Reply], None],
        qos: Any = SERVICE_QOS,
    ) -> None:
        self._declared[self._pool.full_name(name)] = access
        self._occasional.serve(kind, name, handler, qos)

    def busy_service(self, kind: Any, name: str, access: Access, attach: Attach) -> None:
        """It waits with the subscriptions, and so acts after their messages."""
        self._declared[self._pool.full_name(name)] = access
        self._pool.dispatcher.watch(kind, name, attach)

    def action(
        self, kind: Any, name: str, access: Access, start: Callable[[RosGoal], None]
    ) -> None:
        self._declared[self._pool.full_name(name)] = access
        Action(self.node, kind, name, start, lambda goal: goal.on_cancel())
        self._pool.executor.wake()
