"""A topic, as one of its publishers sees it."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.serialization import serialize_message

from mujoco_ros.access import Access
from mujoco_ros.native import stepper
from mujoco_ros.plugin.endpoints import Publisher, Qos
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.ports import PublisherPort, Tenant, Use


class Topic(Publisher):
    """One user's hold on a PublisherPort, until `close`. Physics thread."""

    def __init__(
        self,
        registry: PortRegistry,
        tenant: Tenant,
        kind: Any,
        name: str,
        qos: Qos,
        access: Access | None,
    ) -> None:
        self._tenant = tenant
        self._outbox = registry.host.loop.outbox
        self._listeners: list[Callable[[bool], None]] = []
        self._use: Use | None = Use(tenant, access, self._counted)
        self.port = registry.acquire(PublisherPort, kind, name, qos, self._use)
        self.subscribed = self.port.count > 0

    def message(self) -> Any:
        return self.port.kind()

    def serialize(self, message: Any) -> bytes:
        return bytes(serialize_message(message))

    def publish(self, message: Any) -> None:
        port, outbox, held = self.port, self._outbox, self._tenant.held
        if self._use is None:
            return
        later = held is not None or outbox.gatherer == threading.get_ident()
        if type(message) is not bytes:
            if not isinstance(message, port.kind):
                raise TypeError(f"{port.name} takes {port.kind.__name__}, not {type(message)}")
            if later:  # Its owner may fill it again before it is sent.
                message = serialize_message(message)
        if held is not None:
            held.append((port, message))
        elif port.entity is None:
            return
        elif later:  # The outbox is flushed before a topic closes, so the port outlasts this.
            outbox.held.append((port.send_bytes, message))
        elif type(message) is bytes:
            port.send_bytes(message)
        else:
            port.send_message(message)

    def _sink(self) -> stepper.Sink | None:
        sink, is_live = self.port.sink, self._use is not None and self._tenant.held is None
        return sink if is_live and sink is not None and sink.is_open() else None

    def watch(self, listener: Callable[[bool], None]) -> None:
        self._listeners.append(listener)

    def take_count(self) -> None:
        """Subscribers may have come or gone while its load was not active."""
        if self.subscribed != (self.port.count > 0):
            self._counted(self.port.count, False)

    def close(self) -> None:
        """Listeners point back here, and that cycle would keep a replaced model in memory."""
        if self._use is not None:
            self.port.uses.remove(self._use)
        self._use = None
        self.subscribed = False
        self._listeners = []

    def _counted(self, count: int, joined: bool) -> None:
        self.subscribed = count > 0
        for listener in self._listeners:
            listener(joined and self.subscribed)
