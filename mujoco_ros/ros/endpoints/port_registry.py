"""Hands out ports, and takes down those that nobody uses."""

import importlib
import threading
import time
from typing import Any, TypeVar

from rclpy.expand_topic_name import expand_topic_name
from rclpy.validate_full_topic_name import validate_full_topic_name

from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError
from mujoco_ros.ros.endpoints.ports import Port, PublisherPort, Use
from mujoco_ros.ros.wire.dispatcher import Dispatcher

P = TypeVar("P", bound=Port)
_SECONDS_BETWEEN_RECOUNTS = 0.02


def interface(kind: Any) -> Any:
    """A class, from itself or from a name like `std_msgs/msg/Bool`."""
    if not isinstance(kind, str):
        return kind
    module, _, name = kind.rpartition("/")
    try:
        return getattr(importlib.import_module(module.replace("/", ".")), name)
    except (ImportError, AttributeError, ValueError):
        raise ConfigError(f"no ROS interface {kind}; install {kind.partition('/')[0]}") from None


class PortRegistry:
    """The loader thread and the physics thread both use it."""

    def __init__(self, server: Server, node: Any, executor: Any, dispatcher: Dispatcher) -> None:
        self.server, self.node, self.executor, self.dispatcher = server, node, executor, dispatcher
        self._ports: dict[tuple[type, Any, str, str], Port] = {}
        self._lock = threading.RLock()
        self._recounted = 0.0

    def full_name(self, name: str) -> str:
        try:
            full = str(expand_topic_name(name, self.node.get_name(), self.node.get_namespace()))
            validate_full_topic_name(full)
        except Exception as error:
            raise ConfigError(
                f"'{name}' is not a valid ROS name: {str(error).splitlines()[0]}"
            ) from None
        return full

    def ports(self) -> list[Port]:
        with self._lock:
            return list(self._ports.values())

    def rivals(self, family: str, kind: Any, name: str) -> list[Port]:
        """The ports that have this name and another type."""
        return [
            at
            for at in self.ports()
            if (at.family, at.name) == (family, name) and at.kind is not kind
        ]

    def acquire(self, port_type: type[P], kind: Any, name: str, qos: str, use: Use) -> P:
        kind, name = interface(kind), self.full_name(name)
        key = (port_type, kind, name, qos)
        with self._lock:
            port = self._ports.get(key) or port_type(self, kind, name, qos)
            assert isinstance(port, port_type)
            rivals = self.rivals(port.family, kind, name)
            for rival in rivals:
                if any(other.scene is use.scene for other in rival.uses):
                    raise ConfigError(
                        f"{name} is needed as {rival.kind.__name__} and as {kind.__name__}"
                    )
            if port.family != "topic" and any(other.scene is use.scene for other in port.uses):
                raise ConfigError(f"two plugins offer {name}; give one a `namespace`")
            if key not in self._ports and not rivals:  # Else it opens when the old one has gone.
                port.open()
            self._ports[key] = port
            port.uses.append(use)
            return port

    def sweep(self) -> None:
        with self._lock:
            unused = [
                self._ports.pop(key) for key, port in list(self._ports.items()) if not port.uses
            ]
        if unused:  # On the executor, which otherwise has their handles in its wait set.
            self.executor.create_task(self._replace, unused)

    def _replace(self, unused: list[Port]) -> None:
        for port in unused:
            if port.entity is not None:
                port.destroy()
        with self._lock:
            for port in self._ports.values():
                if port.entity is None and not self.rivals(port.family, port.kind, port.name):
                    port.open()

    def recount_subscribers(self) -> None:
        """A client may subscribe and ask for steps at once, before its match event is through."""
        if (now := time.monotonic()) - self._recounted > _SECONDS_BETWEEN_RECOUNTS:
            self._recounted = now
            for port in self.ports():
                if isinstance(port, PublisherPort):
                    port.recount()
