"""Hands out ports, and takes down those that nobody uses."""

import importlib
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from mujoco_ros.errors import ConfigError, StateError
from mujoco_ros.ros.endpoints.port_host import PortHost
from mujoco_ros.ros.endpoints.ports import Port, PublisherPort, Tap, Use
from mujoco_ros.ros.wire.handles import forget_destroyed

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


def _input_name(name: str, qos: str, kind: Any, has_rivals: bool) -> str:
    """Two ports of one name must not get each other's input."""
    details = [qos] if qos not in ("", "reliable") else []
    details += [kind.__name__] if has_rivals else []
    return f"{name} ({', '.join(details)})" if details else name


class PortRegistry:
    """All ports of the node. The loader thread and the physics thread both use it."""

    def __init__(self, host: PortHost) -> None:
        self.host = host
        self._ports: dict[tuple[type, Any, str, str], Port] = {}
        self._by_name: dict[tuple[str, str], list[Port]] = {}  # By family and name.
        self._unused: list[Port] = []  # Those that the executor is yet to destroy.
        self._lock = threading.RLock()
        self._recounted = 0.0
        self._tap_for: Callable[[PublisherPort], Tap | None] | None = None
        self._closed = False

    def ports(self) -> list[Port]:
        with self._lock:
            return list(self._ports.values())

    def rivals(self, family: str, kind: Any, name: str) -> list[Port]:
        """The ports that have this name and another type."""
        with self._lock:
            return [port for port in self._by_name.get((family, name), ()) if port.kind is not kind]

    def acquire(self, port_type: type[P], kind: Any, name: str, qos: str, use: Use) -> P:
        kind = interface(kind)
        name = self.host.full_name(name)
        key = (port_type, kind, name, qos)
        with self._lock:
            if self._closed:
                raise StateError("the simulation is shut down")
            rivals = self.rivals(port_type.family, kind, name)
            for rival in rivals:
                if rival.is_used_by(use.tenant):
                    raise ConfigError(
                        f"{name} is needed as {rival.kind.__name__} and as {kind.__name__}"
                    )
            if (port := self._ports.get(key)) is None:
                port = port_type(
                    self.host, kind, name, qos, _input_name(name, qos, kind, bool(rivals))
                )
                if self._tap_for is not None and isinstance(port, PublisherPort):
                    port.set_tap(self._tap_for(port))
                if not rivals:  # Else it opens when the old one has gone.
                    port.open()
                self._ports[key] = port
                self._by_name.setdefault((port.family, name), []).append(port)
            assert isinstance(port, port_type)
            if port.family != "topic" and port.is_used_by(use.tenant):
                raise ConfigError(f"two plugins offer {name}; give one a `namespace`")
            port.uses.append(use)
            port.follow_users()
            return port

    def sweep(self) -> None:
        """After tenants or their uses have changed."""
        with self._lock:
            is_asked = bool(self._unused)
            for key in [key for key, port in self._ports.items() if not port.uses]:
                self._retire(self._ports.pop(key))
            for port in self._ports.values():
                port.follow_users()
            # Each task makes the executor go through every publisher, so one serves for many.
            must_ask = self._unused and not is_asked
        if must_ask:
            self.host.on_executor(self._replace)

    def _retire(self, port: Port) -> None:
        self._unused.append(port)
        namesakes = self._by_name[port.family, port.name]
        namesakes.remove(port)
        if not namesakes:
            del self._by_name[port.family, port.name]

    def _replace(self) -> None:
        with self._lock:
            unused, self._unused = self._unused, []
        for port in unused:
            if port.entity is not None:
                port.destroy()
        forget_destroyed(self.host.node.default_callback_group)
        with self._lock:
            for port in self._ports.values():
                if port.entity is None and not self.rivals(port.family, port.kind, port.name):
                    port.open()
                    port.follow_users()

    def reopen(self, port: Port, open_anew: Callable[[], None]) -> None:
        """On the executor: replaces the endpoint of a port that stays in use."""
        with self._lock:
            if self._closed:
                return
            port.destroy()
            try:
                open_anew()
            except Exception as error:  # Something else on the node holds the topic's type.
                self.host.log.warning("%s cannot change its type: %s", port.name, error)
                port.open()
            port.follow_users()

    def tap_with(self, tap_for: Callable[[PublisherPort], Tap | None] | None) -> None:
        """Physics thread. `tap_for` is asked about each publisher, now and in future."""
        with self._lock:
            self._tap_for = tap_for
        for port in self.ports():
            if isinstance(port, PublisherPort):
                port.set_tap(tap_for(port) if tap_for else None)
                port.recount()

    def recount_subscribers(self) -> None:
        """A client may subscribe and ask for steps at once, before its match event is through."""
        if (now := time.monotonic()) - self._recounted > _SECONDS_BETWEEN_RECOUNTS:
            self._recounted = now
            for port in self.ports():
                if isinstance(port, PublisherPort):
                    port.recount()

    def close(self) -> None:
        """A load that is still under way can open nothing more."""
        with self._lock:
            self._closed = True
