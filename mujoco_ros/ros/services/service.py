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


def _no_arguments(request: Any) -> tuple[Any, ...]:
    return ()


def _no_result(result: Any, response: Any) -> None:
    pass


@dataclass(frozen=True)
class Service:
    """One service. `arguments` turns a request into those of the operation, `fill` puts its result
    into the response, and `respond` says there whether it succeeded."""

    name: str
    kind: Any
    operation: Operation[..., Any]
    arguments: Callable[[Any], tuple[Any, ...]] = _no_arguments
    fill: Callable[[Any, Any], None] = _no_result
    respond: Callable[..., Any] = respond


def _handle(server: Server, service: Service, request: Any, reply: Reply) -> None:
    outcome: Future[Any]
    try:
        value = service.operation.input(*service.arguments(request))
    except Exception as error:
        outcome = failed(error)
    else:
        admin_hash = getattr(request, "admin_hash", "")
        outcome = server.door.enter(value, admin_hash, is_gone=reply.is_gone)
    outcome.add_done_callback(partial(_answer, server, service, reply))


def _answer(server: Server, service: Service, reply: Reply, outcome: Future[Any]) -> None:
    response = service.kind.Response()
    fill = partial(_fill, service, outcome, response)
    reply.send(service.respond(service.name, response, fill, server.log))


def _fill(service: Service, outcome: Future[Any], response: Any) -> None:
    service.fill(outcome.result(), response)


def offer(server: Server, endpoints: ServerEndpoints, services: Iterable[Service]) -> None:
    for service in services:
        # An empty response could not even say that it refuses.
        mute = not service.kind.Response.get_fields_and_field_types()
        if not mute or server.gate.allows(service.operation.access):
            handler = partial(_handle, server, service)
            endpoints.service(service.kind, f"~/{service.name}", service.operation.access, handler)
