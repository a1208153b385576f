"""A service as a request converter, one operation, and a result converter."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from mujoco_ros.core.server import Operation, Server
from mujoco_ros.futures import failed
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.wire.dispatcher import Reply


@dataclass(frozen=True)
class Service:
    name: str
    kind: Any
    operation: Operation[..., Any]
    arguments: Callable[[Any], tuple[Any, ...]] = lambda request: ()
    fill: Callable[[Any, Any], None] = lambda result, response: None
    respond: Callable[..., Any] = respond


def _handle(server: Server, service: Service, request: Any, reply: Reply) -> None:
    future: Future[Any]
    try:
        admin_hash = getattr(request, "admin_hash", "")
        future = server.request(service.operation, admin_hash, *service.arguments(request))
    except Exception as error:
        future = failed(error)

    def answer(done: Future[Any]) -> None:
        response = service.kind.Response()
        reply(
            service.respond(
                service.name, response, lambda: service.fill(done.result(), response), server.log
            )
        )

    future.add_done_callback(answer)


def offer(server: Server, surface: ServerEndpoints, services: Iterable[Service]) -> None:
    for service in services:
        # An empty response could not even say that it refuses.
        mute = not service.kind.Response.get_fields_and_field_types()
        if not mute or server.gate.allows(service.operation.access):
            handler = partial(_handle, server, service)
            surface.service(service.kind, f"~/{service.name}", service.operation.access, handler)
