"""A service as a request converter, one operation, and a result converter."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from mujoco_ros.core.operations.lockstep import PendingObservation
from mujoco_ros.core.server import Operation, Server
from mujoco_ros.ros.dispatcher import Reply
from mujoco_ros.ros.image_thread import ImageThread
from mujoco_ros.ros.replies import respond
from mujoco_ros.ros.surface import Surface
from mujoco_ros.sim.commands import new_future


@dataclass(frozen=True)
class Service:
    name: str
    kind: Any
    operation: Operation[..., Any]
    arguments: Callable[[Any], tuple[Any, ...]] = lambda request: ()
    fill: Callable[[Any, Any], None] = lambda result, response: None
    respond: Callable[..., Any] = respond
    busy: bool = False  # It waits with the subscriptions, and so acts after their messages.


def _handle(
    server: Server, images: ImageThread, service: Service, request: Any, reply: Reply
) -> None:
    future: Future[Any]
    try:
        admin_hash = getattr(request, "admin_hash", "")
        future = server.request(service.operation, admin_hash, *service.arguments(request))
    except Exception as error:
        future = new_future()
        future.set_exception(error)

    def answer(done: Future[Any]) -> None:
        response = service.kind.Response()
        reply(
            service.respond(
                service.name, response, lambda: service.fill(done.result(), response), server.log
            )
        )

    def route(done: Future[Any]) -> None:
        result = None if done.exception() else done.result()
        if isinstance(result, PendingObservation) and result.captures:
            images.submit(partial(answer, done))
        else:
            answer(done)

    future.add_done_callback(route)


def offer(
    server: Server, surface: Surface, images: ImageThread, services: Iterable[Service]
) -> None:
    for service in services:
        # An empty response could not even say that it refuses.
        mute = not service.kind.Response.get_fields_and_field_types()
        if not mute or server.gate.allows(service.operation.access):
            handler = partial(_handle, server, images, service)
            surface.service(
                service.kind,
                f"~/{service.name}",
                service.operation.access,
                handler,
                busy=service.busy,
            )
