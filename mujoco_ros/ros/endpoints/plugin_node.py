"""The node as a plugin sees it: what it creates there ends with it, and evaluation mode holds."""

from collections.abc import Callable
from functools import partial
from typing import Any

_DESTROYERS = {
    "create_publisher": "destroy_publisher",
    "create_subscription": "destroy_subscription",
    "create_service": "destroy_service",
    "create_client": "destroy_client",
    "create_timer": "destroy_timer",
    "create_guard_condition": "destroy_guard_condition",
}
_WAYS_IN_AND_OUT = ("create_publisher", "create_subscription", "create_service")


class _Closed:
    """Stands in for an endpoint that has no declared class."""

    def publish(self, message: Any) -> None:
        pass

    def get_subscription_count(self) -> int:
        return 0


class PluginNode:
    """Callbacks of what is created here run on the ROS executor, not on the physics thread."""

    def __init__(self, node: Any, eval_mode: bool) -> None:
        self._node, self._eval_mode = node, eval_mode
        self._cleanups: list[Callable[[], object]] = []

    def __getattr__(self, name: str) -> Any:
        return partial(self._create, name) if name in _DESTROYERS else getattr(self._node, name)

    def _create(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        if self._eval_mode and method in _WAYS_IN_AND_OUT:
            return _Closed()
        entity = getattr(self._node, method)(*arguments, **keywords)
        self._cleanups.append(partial(getattr(self._node, _DESTROYERS[method]), entity))
        return entity

    def add_waitable(self, waitable: Any) -> None:
        """How an rclpy ActionServer joins the node. One that is left out never takes a goal."""
        if not self._eval_mode:
            self._node.add_waitable(waitable)
            self._cleanups.append(
                lambda: waitable in list(self._node.waitables) and waitable.destroy()
            )

    def remove_waitable(self, waitable: Any) -> None:
        if not self._eval_mode:
            self._node.remove_waitable(waitable)

    def release(self) -> None:
        while self._cleanups:
            self._node.executor.create_task(self._cleanups.pop())
