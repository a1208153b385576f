"""A node that calls a server's services, and never waits without a limit."""

import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from mujoco_ros_msgs.srv import GetSimInfo
from rclpy.executors import SingleThreadedExecutor

from mujoco_ros.errors import StateError

T = TypeVar("T")

SECONDS_BETWEEN_TRIES = 0.1
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_UNTIL_A_HINT = 5.0
# DDS loses the answer to a new client if the server has not discovered that client in time.
_SECONDS_UNTIL_ASKING_AGAIN = 2.0


class Deadline:
    """The end of a wait that begins now."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def at_most(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.remaining))


class Connection:
    """A node in a ROS context of its own. It spins only while a method waits.

    `server` is the name of the server's node. `watch` is called throughout each wait, and raises
    if there is no point in waiting.
    """

    def __init__(self, name: str, server: str, watch: Callable[[], None] | None = None) -> None:
        self.server = server.rstrip("/")
        self._watch = watch
        self._context = rclpy.Context()
        self._context.init([])
        self.node = rclpy.create_node(
            f"mujoco_ros_{name}_{os.getpid()}",
            context=self._context,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients: dict[tuple[Any, str], Any] = {}

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def spin_until(self, condition: Callable[[], T], deadline: Deadline) -> T:
        """The condition's first true value, or its false one at the deadline."""
        while not (value := condition()) and deadline.remaining:
            if self._watch is not None:
                self._watch()
            self._executor.spin_once(min(_SECONDS_BETWEEN_LOOKS, deadline.remaining))
        return value

    def call(self, kind: Any, service: str, request: Any, deadline: Deadline) -> Any:
        """The response. A service's name without a leading slash is one of the server's."""
        answer = self._client(kind, service, deadline).call_async(request)
        if not self.spin_until(answer.done, deadline):
            raise StateError(
                f"{self._full_name(service)} has not answered within {deadline.seconds:g} s"
            )
        return answer.result()

    def wait_for_model(self, deadline: Deadline) -> None:
        """Returns once the server has a model, and is not loading another."""
        client = self._client(GetSimInfo, "get_sim_info", deadline)
        reason = "it does not answer"
        while deadline.remaining:
            answer = client.call_async(GetSimInfo.Request())
            if not self.spin_until(answer.done, deadline.at_most(_SECONDS_UNTIL_ASKING_AGAIN)):
                continue
            info = answer.result().state
            if info.loading_state.value:
                reason = "it is still loading"
            elif info.model_valid:
                return
            else:
                reason = "it has been given none"
            time.sleep(SECONDS_BETWEEN_TRIES)
        raise StateError(
            f"{self.server} has no active model after {deadline.seconds:g} s: {reason}"
        )

    def introduce_endpoints(self, deadline: Deadline) -> None:
        """Returns once the server knows all endpoints that this node has made so far.

        They are announced in order, so a server that answers a new client knows the older ones.
        """
        if old := self._clients.pop((GetSimInfo, "get_sim_info"), None):
            self.node.destroy_client(old)
        self.wait_for_model(deadline)

    def _full_name(self, service: str) -> str:
        return service if service.startswith("/") else f"{self.server}/{service}"

    def _client(self, kind: Any, service: str, deadline: Deadline) -> Any:
        if (kind, service) not in self._clients:
            self._clients[kind, service] = self.node.create_client(kind, self._full_name(service))
        client = self._clients[kind, service]
        if self.spin_until(client.service_is_ready, deadline.at_most(_SECONDS_UNTIL_A_HINT)):
            return client
        if deadline.remaining:
            print(f"waiting for {client.srv_name}", file=sys.stderr)
        if not self.spin_until(client.service_is_ready, deadline):
            domain = self._context.get_domain_id()
            raise NotOfferedError(
                f"nobody offers {client.srv_name} as {kind.__name__} in ROS domain {domain}"
            )
        return client


class NotOfferedError(StateError):
    """A service has not appeared in time."""
