"""`model.topic`: the model comes from a latched topic, as robot_state_publisher sends it."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from std_msgs.msg import String

from mujoco_ros.core.operations import models
from mujoco_ros.core.server import Server
from mujoco_ros.model.source import ModelSource
from mujoco_ros.ros.endpoints.ports import qos_profile
from mujoco_ros.ros.endpoints.replies import describe
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints


def follow(
    server: Server,
    surface: ServerEndpoints,
    topic: str,
    first_load: Callable[[Future[Any]], None] | None,
) -> None:
    """The first message is part of starting up. A later one that differs is a reload like any
    other, which evaluation mode refuses."""
    last: str | None = None

    def report(done: Future[Any]) -> None:
        if error := done.exception():
            server.log.error("%s: %s", topic, describe(error, server.log))

    def receive(message: Any) -> None:
        nonlocal last
        previous, last = last, message.data
        source = ModelSource.of_text(message.data)
        if previous is None:
            models.load_at_start(server, source).add_done_callback(first_load or report)
        elif previous != last:
            server.request(models.reload, "", source).add_done_callback(report)

    surface.subscription(
        String, topic, qos_profile("latched", String), models.reload.access, receive
    )
    server.log.info("waiting for a model on %s", topic)
