"""A plugin's topics, services, actions and frames. Without ROS they are all closed."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.errors import AccessError, RequestError
from mujoco_ros.plugin import topic_names
from mujoco_ros.plugin.endpoints import Endpoints, Goal, Publisher, Qos, Transform

_SECONDS_BETWEEN_WARNINGS = 2.0
_REMEMBERED_WARNINGS = 16


class PluginRos:
    """Types are classes, or names like `std_msgs/msg/Bool`, which need no import of ROS.

    `access` is an endpoint's class; in evaluation mode, one without a class is closed. Callbacks
    run on the physics thread. One that raises RequestError has refused its input, and is not at
    fault: the message goes into a throttled warning, and into a service's response.
    """

    def __init__(
        self,
        endpoints: Endpoints | None,
        logger: logging.Logger,
        guard: Callable[[str, Callable[[], None]], None],
    ) -> None:
        self._endpoints, self._logger, self._guard = endpoints, logger, guard
        self._warned_at: dict[str, float] = {}
        self.node = endpoints.node if endpoints else None

    @staticmethod
    def topic_part(name: str) -> str:
        """A name from the model, as it can stand in a topic name."""
        return topic_names.topic_part(name)

    def check_distinct(self, topics: Iterable[tuple[str, str]]) -> None:
        """Fails the load if two of these pairs of topic and owner have the same topic."""
        if self._endpoints:
            topic_names.check_distinct(topics)

    def publisher(
        self, kind: Any, topic: str, *, access: Access | None = None, qos: Qos = "reliable"
    ) -> Publisher:
        return (
            self._endpoints.publisher(kind, topic, access, qos) if self._endpoints else Publisher()
        )

    def subscription(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        *,
        access: Access | None = None,
        qos: Qos = "reliable",
    ) -> None:
        def receive(message: Any) -> None:
            self._call(topic, lambda: callback(message))

        if self._endpoints:
            self._endpoints.subscription(kind, topic, receive, access, qos)

    def service(
        self,
        kind: Any,
        name: str,
        callback: Callable[[Any, Any], None],
        *,
        access: Access | None = None,
    ) -> None:
        """`callback(request, response)`. A `success` field is set by whether it returns. In
        evaluation mode, a request's `admin_hash` field opens a service that is not open."""

        def serve(request: Any, response: Any) -> None:
            if refusal := self._call(name, lambda: callback(request, response)):
                raise refusal

        if self._endpoints:
            self._endpoints.service(kind, name, serve, access)

    def action(
        self,
        kind: Any,
        name: str,
        callback: Callable[[Goal], None],
        *,
        access: Access | None = None,
    ) -> None:
        """`callback(goal)` takes over an accepted goal, to finish it then or later."""

        def start(goal: Goal) -> None:
            if self._call(name, lambda: callback(goal)):
                goal.finish("aborted")

        if self._endpoints:
            self._endpoints.action(kind, name, start, access)

    def static_transform(self, transform: Transform) -> None:
        if self._endpoints:
            self._endpoints.static_transform(transform)

    def tf_publisher(
        self, frames: Iterable[tuple[str, str]], *, access: Access | None = None
    ) -> Publisher:
        """/tf, for these pairs of parent and child. A second parent for a frame fails the load."""
        if self._endpoints:
            for parent, child in frames:
                self._endpoints.claim_frame(parent, child)
        return self.publisher("tf2_msgs/msg/TFMessage", "/tf", access=access)

    def frame_parent(self, child: str) -> str | None:
        """The parent that the server gives this frame, if it has given it one."""
        return self._endpoints.frame_parent(child) if self._endpoints else None

    def send_transforms(self, publisher: Publisher, transforms: Sequence[Transform]) -> None:
        """With the stamp of the present state."""
        if self._endpoints and publisher.subscribed:
            self._endpoints.send_transforms(publisher, transforms)

    def clear(self) -> None:
        if self._endpoints:
            self._endpoints.clear()

    def _call(self, name: str, function: Callable[[], None]) -> Exception | None:
        failure: Exception | None = RequestError("the plugin has failed; see the server's log")

        def attempt() -> None:
            nonlocal failure
            try:
                function()
                failure = None
            except (RequestError, AccessError) as refusal:
                failure = refusal
                self._warn(f"{name}: ignored: {refusal}")

        self._guard(f"its callback for {name}", attempt)
        return failure

    def _warn(self, text: str) -> None:
        now = time.monotonic()
        recent = self._warned_at.items()
        self._warned_at = {
            at: then for at, then in recent if now - then < _SECONDS_BETWEEN_WARNINGS
        }
        if text not in self._warned_at and len(self._warned_at) < _REMEMBERED_WARNINGS:
            self._warned_at[text] = now
            self._logger.warning("%s", text)
