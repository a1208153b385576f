"""A plugin's topics, services, actions and frames. Without ROS they are all closed."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.errors import AccessError, RequestError
from mujoco_ros.model.scope import SCENE, Scope
from mujoco_ros.plugin import topic_names
from mujoco_ros.plugin.endpoints import Endpoints, Goal, Publisher, Qos, Transform
from mujoco_ros.plugin.receivers import Family, Receiver, Receivers
from mujoco_ros.throttle import ThrottledWarnings

_TAKEN = object()  # What a callback's attempt gives if it neither refused nor failed.


class PluginRos:
    """One plugin's ROS endpoints. Types are classes, or names like `std_msgs/msg/Bool`, which need
    no import of ROS.

    `access` is an endpoint's class; in evaluation mode, one without a class is closed. Callbacks
    run on the physics thread. One that raises RequestError has refused its input, and is not at
    fault: the message goes into a throttled warning, and into a service's response.
    """

    def __init__(
        self,
        endpoints: Endpoints | None,
        receivers: Receivers,
        logger: logging.Logger,
        guard: Callable[..., Any],
        scope: Scope = SCENE,
    ) -> None:
        self.namespace = scope.namespace  # Of the plugin's entity. It is put before names here.
        self._scope = scope
        self._used: list[str] = []
        self._endpoints = endpoints
        self._receivers = receivers
        self._warnings = ThrottledWarnings(logger)
        self._guard = guard
        self._own: list[Receiver] = []
        self.node = endpoints.node if endpoints else None

    def frame(self, name: str) -> str:
        """A frame as it stands in a message: after the namespace of the plugin's entity."""
        return self._scope.frame(name)

    def full_name(self, topic: str) -> str:
        """A topic's name as other nodes see it."""
        name = topic_names.in_scope(self._scope, topic)
        return str(self.node.resolve_topic_name(name)) if self.node else name

    def _use(self, name: str, may_share_with_scene: bool = False) -> str:
        """Returns the name as it is in the plugin's scope."""
        name = topic_names.in_scope(self._scope, name)
        self._receivers.users.add(name, self._scope.entity, may_share_with_scene)
        self._used.append(name)
        return name

    def _in_scope(self, transform: Transform) -> Transform:
        parent, child, *pose = transform
        return Transform(self.frame(parent), self.frame(child), *pose)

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
        is_joint_state = str(getattr(kind, "__name__", kind)).endswith("JointState")
        topic = self._use(topic, may_share_with_scene=is_joint_state)  # It names its joints.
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
        topic = self._use(topic)
        if self._endpoints:
            full_name = self._endpoints.subscription(kind, topic, access, qos)
            self._receive("message", full_name, access, partial(self._call, topic, callback))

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
        name = self._use(name)
        if self._endpoints:
            full_name = self._endpoints.service(kind, name, access)
            self._receive("request", full_name, access, partial(self._serve, name, callback))

    def action(
        self,
        kind: Any,
        name: str,
        callback: Callable[[Goal], None],
        *,
        access: Access | None = None,
    ) -> None:
        """`callback(goal)` takes over an accepted goal, to finish it then or later."""
        name = self._use(name)
        if self._endpoints:
            full_name = self._endpoints.action(kind, name, access)
            self._receive("goal", full_name, access, partial(self._start, name, callback))
            self._receive("cancellation", full_name, access, partial(self._cancel, name))

    def static_transform(self, transform: Transform) -> None:
        if self._endpoints:
            self._endpoints.static_transform(self._in_scope(transform))

    def tf_publisher(
        self, frames: Iterable[tuple[str, str]], *, access: Access | None = None
    ) -> Publisher:
        """/tf, for these pairs of parent and child. A second parent for a frame fails the load."""
        if self._endpoints:
            for parent, child in frames:
                self._endpoints.claim_frame(self.frame(parent), self.frame(child))
        return self.publisher("tf2_msgs/msg/TFMessage", "/tf", access=access)

    def frame_parent(self, child: str) -> str | None:
        """The parent that the server gives this frame, if it has given it one."""
        parent = self._endpoints.frame_parent(self.frame(child)) if self._endpoints else None
        return parent and self._scope.own_frame(parent)

    def send_transforms(self, publisher: Publisher, transforms: Sequence[Transform]) -> None:
        """With the stamp of the present state."""
        if self._endpoints and publisher.subscribed:
            if self.namespace:
                transforms = list(map(self._in_scope, transforms))
            self._endpoints.send_transforms(publisher, transforms)

    def clear(self) -> None:
        while self._used:
            self._receivers.users.remove(self._used.pop(), self._scope.entity)
        while self._own:
            self._receivers.remove(self._own.pop())
        if self._endpoints:
            self._endpoints.clear()

    def _receive(
        self, family: Family, name: str | None, access: Access | None, callback: Callable[..., Any]
    ) -> None:
        if name is not None:
            self._own.append(Receiver(family, name, access, callback))
            self._receivers.add(self._own[-1])

    def _serve(self, name: str, callback: Callable[..., None], request: Any, response: Any) -> None:
        if refusal := self._call(name, callback, request, response):
            raise refusal

    def _start(self, name: str, callback: Callable[[Goal], None], goal: Goal) -> None:
        assert self._endpoints is not None
        self._endpoints.adopt(goal)
        if self._call(name, callback, goal):
            goal.finish("aborted")

    def _cancel(self, name: str, goal: Goal) -> None:
        if self._call(name, goal.on_cancel):
            goal.finish("aborted")

    def _call(self, name: str, callback: Callable[..., None], *arguments: Any) -> Exception | None:
        """Returns why the input was not taken, if it was not."""
        outcome = self._guard(f"its callback for {name}", self._attempt, name, callback, arguments)
        if outcome is _TAKEN:
            return None
        return outcome or RequestError("the plugin has failed; see the server's log")

    def _attempt(self, name: str, callback: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
        try:
            callback(*arguments)
        except (RequestError, AccessError) as refusal:
            self._warnings.warn(f"{name}: ignored: {refusal}")
            return refusal.with_traceback(None)
        return _TAKEN
