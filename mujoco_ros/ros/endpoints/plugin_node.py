"""The node as a plugin sees it: what it creates there ends with it, and evaluation mode holds."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

from mujoco_ros.ros.endpoints.port_host import PortHost
from mujoco_ros.ros.wire.handles import forget_destroyed

_KINDS = ("publisher", "subscription", "service", "client", "timer", "rate", "guard_condition")
_WAYS_IN_AND_OUT = ("publisher", "subscription", "service")


class _Closed:
    """Stands in for an endpoint that has no declared class."""

    def publish(self, message: Any) -> None:
        pass

    def get_subscription_count(self) -> int:
        return 0


class _Made(NamedTuple):
    """What one entity on the node is. Entities that serve the same end have the same `purpose`."""

    kind: str
    purpose: Hashable


def _purpose(arguments: list[Any]) -> Hashable:
    """The names and the types among the arguments, and the code of the callbacks."""
    named = [given for given in arguments if isinstance(given, str | type)]
    functions = [getattr(given, "func", given) for given in arguments if callable(given)]
    return (*named, *(getattr(function, "__code__", None) for function in functions))


class PluginNode:
    """Stands for the rclpy node. Callbacks of what is created here run on the ROS executor, not on
    the physics thread."""

    def __init__(self, host: PortHost) -> None:
        self._host = host
        self._node = host.node
        self._made: dict[Any, _Made] = {}
        self._replaceable: set[Any] = set()
        self._released = False

    def __getattr__(self, name: str) -> Any:
        verb, _, kind = name.partition("_")
        if verb == "create" and kind in _KINDS:
            return partial(self._create, kind)
        if verb == "destroy" and kind in _KINDS:
            return partial(self._destroy_now, kind)
        return getattr(self._node, name)

    def _create(self, kind: str, *arguments: Any, **keywords: Any) -> Any:
        if self._host.gate.eval_mode and kind in _WAYS_IN_AND_OUT:
            return _Closed()
        entity = getattr(self._node, f"create_{kind}")(*arguments, **keywords)
        self._keep(entity, _Made(kind, _purpose([*arguments, *keywords.values()])))
        return entity

    def _keep(self, entity: Any, made: _Made) -> None:
        for earlier in list(self._replaceable):
            if self._made.get(earlier) == made:
                self._destroy_soon(earlier)
        self._made[entity] = made
        if self._released:  # A thread of the plugin has outlived it.
            self._destroy_soon(entity)

    def add_waitable(self, waitable: Any) -> None:
        """How an rclpy action server or client joins the node. One that is left out never takes a
        goal."""
        if not self._host.gate.eval_mode:
            self._node.add_waitable(waitable)
            self._keep(waitable, _Made("waitable", id(waitable)))

    def remove_waitable(self, waitable: Any) -> None:
        self._made.pop(waitable, None)
        if not self._host.gate.eval_mode:
            self._node.remove_waitable(waitable)

    def expect_replacements(self) -> None:
        """The plugin sets itself up anew. What it makes again takes the place of the earlier one,
        and what it made only once stays."""
        self._replaceable = set(self._made)

    def release(self) -> None:
        self._released = True
        for entity in list(self._made):
            self._destroy_soon(entity)

    def _destroy_soon(self, entity: Any) -> None:
        self._replaceable.discard(entity)
        if (made := self._made.pop(entity, None)) is not None:
            if made.kind == "timer":
                entity.cancel()
            self._host.on_executor(partial(self._destroy_now, made.kind, entity))

    def _destroy_now(self, kind: str, entity: Any) -> Any:
        self._made.pop(entity, None)
        self._replaceable.discard(entity)
        forget_destroyed(self._node.default_callback_group)
        if kind != "waitable":
            return getattr(self._node, f"destroy_{kind}")(entity)
        return entity in list(self._node.waitables) and entity.destroy()
