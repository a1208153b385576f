"""`model.topic`: the model comes from a latched topic, as robot_state_publisher sends it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from std_msgs.msg import String

from mujoco_ros.core.loader import AbandonedError
from mujoco_ros.core.operations import models
from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.ros.endpoints.ports import qos_profile
from mujoco_ros.ros.endpoints.replies import describe
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints


class DescriptionTopic:
    """Loads each description that differs from the one before it.

    The first is part of starting up, and `cannot_start` is told if it fails. A later one is a
    reload like any other, which evaluation mode refuses.
    """

    def __init__(
        self,
        server: Server,
        endpoints: ServerEndpoints,
        cannot_start: Callable[[BaseException], None] | None,
    ) -> None:
        self._server = server
        self._endpoints = endpoints
        self._cannot_start = cannot_start
        self._topic = ""
        self._subscription: Any = None
        self._loaded: str | None = None
        self._loading: str | None = None
        self._subscribe(server.config.settings.model.topic)
        server.loader.model_replaced.connect(self._follow_settings)

    def _follow_settings(self) -> None:
        try:
            self._subscribe(self._server.config.settings.model.topic)
        except ConfigError as error:
            self._server.log.error("model.topic: %s", error)

    def _subscribe(self, topic: str) -> None:
        if topic == self._topic:
            return
        if self._subscription is not None:
            self._endpoints.unsubscribe(self._topic, self._subscription)
            self._subscription = None
        self._topic = topic
        self._loaded = None
        if topic:
            self._subscription = self._endpoints.subscription(
                String, topic, qos_profile("latched", String), models.reload.access, self._receive
            )
            self._server.log.info("waiting for a model on %s", topic)

    def _receive(self, message: Any) -> None:
        text = message.data
        if text == (self._loaded if self._loading is None else self._loading):
            return
        is_first = self._loading is None and self._server.loader.count == 0
        self._loading = text
        value = models.reload.input(ModelSource.of_text(text))
        ticket = self._server.door.enter(value, trusted=is_first)
        ticket.add_done_callback(partial(self._conclude, text, is_first))

    def _conclude(self, text: str, is_first: bool, outcome: Future[Any]) -> None:
        if self._loading is text:
            self._loading = None
        if (error := outcome.exception()) is None:
            self._loaded = text
        elif isinstance(error, AbandonedError):
            self._server.log.info("%s: %s", self._topic, error)
        elif is_first and self._cannot_start is not None:
            self._cannot_start(error)
        else:
            self._server.log.error("%s: %s", self._topic, describe(error, self._server.log))
