"""Lets a subscription to Twist take TwistStamped too, and the other way round.

Stacks differ in which they send on `cmd_vel`, and the middleware allows a node one type on a topic.
So the subscription changes to the type of its publishers.
"""

import threading
from functools import partial
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.ports import Port, SubscriptionPort

_KINDS = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
_SECONDS_BETWEEN_LOOKS = 0.5


def _as_kind(kind: Any, message: Any) -> Any:
    return message.twist if kind is Twist else TwistStamped(twist=message)


class TwistTypes:
    """Watches the publishers on a thread, as a ROS timer would make the executor go through every
    endpoint."""

    def __init__(self, registry: PortRegistry) -> None:
        self._registry = registry
        self._host = registry.host
        self._mixed: set[str] = set()  # The topics that have publishers of both types.
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="twist-types", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            ports = self._registry.ports()
            for port in ports:
                if isinstance(port, SubscriptionPort) and port.kind in _KINDS.values():
                    self._look(port, ports)

    def _look(self, port: SubscriptionPort, ports: list[Port]) -> None:
        if (subscription := port.entity) is None:
            return
        publishers = self._host.node.get_publishers_info_by_topic(port.name)
        sent = {_KINDS[one.topic_type] for one in publishers if one.topic_type in _KINDS}
        taken = subscription.msg_type
        if sent <= {taken}:
            self._mixed.discard(port.name)
        elif taken not in sent and sum(other.name == port.name for other in ports) == 1:
            self._host.on_executor(partial(self._change, port, sent.pop()))
        elif port.name not in self._mixed:
            self._mixed.add(port.name)
            self._host.log.warning(
                "%s is used as Twist and as TwistStamped, and only %s is taken; have all publishers"
                " send that, or set the plugin's `stamped` to the other",
                port.name,
                taken.__name__,
            )

    def _change(self, port: SubscriptionPort, kind: Any) -> None:
        if port.entity.msg_type is kind or not port.uses:
            return
        convert = None if kind is port.kind else partial(_as_kind, port.kind)
        self._registry.reopen(port, partial(port.open_as, kind, convert))
        self._host.log.info(
            "%s takes %s now, as its publishers send that", port.name, kind.__name__
        )
