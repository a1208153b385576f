"""The parameter services, answered from the core itself.

rclpy's own would keep a second copy of each value, block while a change is tried, and announce
the admin hash on /parameter_events.
"""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from rcl_interfaces import srv
from rcl_interfaces.msg import ParameterDescriptor, ParameterEvent, SetParametersResult
from rclpy.qos import qos_profile_parameter_events, qos_profile_parameters

from mujoco_ros import messages
from mujoco_ros.config.layers import is_ros_own
from mujoco_ros.config.options import OPTIONS, SHORT_NAMES
from mujoco_ros.config.reference import describe_setting
from mujoco_ros.core.operations import parameters
from mujoco_ros.core.server import Server
from mujoco_ros.futures import new_future, settle
from mujoco_ros.ros.endpoints.replies import describe
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.wire.dispatcher import Reply

Values = dict[str, Any]


def _value(values: Values, name: str) -> Any:
    return convert.to_parameter(name, values.get(SHORT_NAMES.get(name, name))).value


def _get(values: Values, request: Any, response: Any) -> None:
    response.values = [_value(values, name) for name in request.names]


def _get_types(values: Values, request: Any, response: Any) -> None:
    response.types = [_value(values, name).type for name in request.names]


def _describe(values: Values, request: Any, response: Any) -> None:
    for name in request.names:
        descriptor = ParameterDescriptor(
            name=name, type=_value(values, name).type, dynamic_typing=True
        )
        if option := OPTIONS.get(SHORT_NAMES.get(name, name)):
            descriptor.description, descriptor.additional_constraints = option.meaning, option.valid
        elif name in values:
            descriptor.description = describe_setting(name)
            descriptor.read_only = not (parameters.is_writable(name) or is_ros_own(name))
        response.descriptors.append(descriptor)


def _list(values: Values, request: Any, response: Any) -> None:
    def within(name: str, prefix: str) -> bool:
        below = not prefix or name == prefix or name.startswith(f"{prefix}.")
        return below and not 0 < request.depth <= name[len(prefix) :].lstrip(".").count(".")

    prefixes = request.prefixes or [""]
    names = sorted(name for name in values if any(within(name, prefix) for prefix in prefixes))
    response.result.names = names
    response.result.prefixes = sorted({name.rpartition(".")[0] for name in names if "." in name})


class Parameters:
    def __init__(self, server: Server, surface: ServerEndpoints, use_sim_time: bool) -> None:
        self._server, self._node = server, surface.node
        self._ros_own = {"use_sim_time": use_sim_time}  # Accepted and shown; it has no effect here.
        self._announced: Values = {}
        self._events = surface.publisher(
            ParameterEvent, "/parameter_events", qos_profile_parameter_events
        )
        offer = partial(surface.service, qos=qos_profile_parameters)
        for name, kind, fill in (
            ("get_parameters", srv.GetParameters, _get),
            ("get_parameter_types", srv.GetParameterTypes, _get_types),
            ("describe_parameters", srv.DescribeParameters, _describe),
            ("list_parameters", srv.ListParameters, _list),
        ):
            offer(
                kind, f"~/{name}", parameters.get_parameters.access, partial(self._read, kind, fill)
            )
        access = parameters.set_parameters.access
        offer(srv.SetParameters, "~/set_parameters", access, self._set_each)
        offer(
            srv.SetParametersAtomically, "~/set_parameters_atomically", access, self._set_together
        )
        server.settings_changed.connect(self._announce)

    def _read(
        self, kind: Any, fill: Callable[[Values, Any, Any], None], request: Any, reply: Reply
    ) -> None:
        def answer(future: Future[Values]) -> None:
            response = kind.Response()
            if not future.exception():
                fill(future.result() | self._ros_own, request, response)
            reply(response)

        self._server.request(parameters.get_parameters, "").add_done_callback(answer)

    def _set(self, given: list[Any]) -> Future[None]:
        def submit() -> Future[None]:
            values = convert.to_values(given)
            future = self._server.request(parameters.set_parameters, "", values)
            if isinstance(value := values.get("use_sim_time"), bool):
                future.add_done_callback(
                    lambda _: future.exception() or self._ros_own.update(use_sim_time=value)
                )
            return future

        outcome = new_future()
        settle(outcome, submit)
        return outcome

    def _result(self, future: Future[None]) -> Any:
        error = future.exception()
        return SetParametersResult(
            successful=not error, reason=describe(error, self._server.log) if error else ""
        )

    def _set_together(self, request: Any, reply: Reply) -> None:
        response = srv.SetParametersAtomically.Response
        self._set(request.parameters).add_done_callback(
            lambda done: reply(response(result=self._result(done)))
        )

    def _set_each(self, request: Any, reply: Reply) -> None:
        futures = [self._set([parameter]) for parameter in request.parameters]

        def answer_when_all_are_done(_: object = None) -> None:
            if waiting := [future for future in futures if not future.done()]:
                waiting[-1].add_done_callback(answer_when_all_are_done)
            else:
                reply(srv.SetParameters.Response(results=list(map(self._result, futures))))

        answer_when_all_are_done()

    def _announce(self) -> None:
        old, new = self._announced, parameters.get_parameters.function(self._server)
        self._announced = new
        if old == new:
            return
        event = ParameterEvent(node=self._node.get_fully_qualified_name())
        messages.set_time(event.stamp, self._server.loop.clock.time_ns)
        for name, value in new.items():
            if name not in old or old[name] != value:
                changes = event.changed_parameters if name in old else event.new_parameters
                changes.append(convert.to_parameter(name, value))
        event.deleted_parameters = [convert.to_parameter(name, None) for name in old.keys() - new]
        self._events.publish(event)
