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
from mujoco_ros.futures import failed
from mujoco_ros.ros.endpoints.replies import describe
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.wire.dispatcher import Reply

Values = dict[str, Any]
Fill = Callable[[Values, Any, Any], None]  # Completes a response, given its request.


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


def _is_within(name: str, prefix: str, depth: int) -> bool:
    """A depth of 0 means any."""
    if prefix and name != prefix and not name.startswith(f"{prefix}."):
        return False
    return depth == 0 or name[len(prefix) :].lstrip(".").count(".") < depth


def _list(values: Values, request: Any, response: Any) -> None:
    prefixes = request.prefixes or [""]
    names = sorted(
        name
        for name in values
        if any(_is_within(name, prefix, request.depth) for prefix in prefixes)
    )
    response.result.names = names
    response.result.prefixes = sorted({name.rpartition(".")[0] for name in names if "." in name})


class Parameters:
    """Offers the six parameter services, and announces changes on /parameter_events."""

    def __init__(self, server: Server, endpoints: ServerEndpoints, use_sim_time: bool) -> None:
        self._server = server
        self._node = endpoints.node
        self._ros_own = {"use_sim_time": use_sim_time}  # Accepted and shown; it has no effect here.
        self._announced: Values = {}
        self._events = endpoints.publisher(
            ParameterEvent, "/parameter_events", qos_profile_parameter_events
        )
        offer = partial(endpoints.service, qos=qos_profile_parameters)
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
        server.config.changed.connect(self._announce)

    def _read(self, kind: Any, fill: Fill, request: Any, reply: Reply) -> None:
        ticket = self._server.request(parameters.get_parameters, "")
        ticket.add_done_callback(partial(self._answer_read, kind.Response(), fill, request, reply))

    def _answer_read(
        self, response: Any, fill: Fill, request: Any, reply: Reply, outcome: Future[Values]
    ) -> None:
        if not outcome.exception():
            fill(outcome.result() | self._ros_own, request, response)
        reply.send(response)

    def _set(self, given: list[Any]) -> Future[None]:
        try:
            values = convert.to_values(given)
        except Exception as error:
            return failed(error)
        ticket = self._server.request(parameters.set_parameters, "", values)
        if isinstance(use_sim_time := values.get("use_sim_time"), bool):
            ticket.add_done_callback(partial(self._show_use_sim_time, use_sim_time))
        return ticket

    def _show_use_sim_time(self, value: bool, outcome: Future[None]) -> None:
        if not outcome.exception():
            self._ros_own["use_sim_time"] = value

    def _result(self, outcome: Future[None]) -> Any:
        error = outcome.exception()
        return SetParametersResult(
            successful=not error, reason=describe(error, self._server.log) if error else ""
        )

    def _set_together(self, request: Any, reply: Reply) -> None:
        self._set(request.parameters).add_done_callback(partial(self._answer_together, reply))

    def _answer_together(self, reply: Reply, outcome: Future[None]) -> None:
        reply.send(srv.SetParametersAtomically.Response(result=self._result(outcome)))

    def _set_each(self, request: Any, reply: Reply) -> None:
        self._answer_each(reply, [self._set([parameter]) for parameter in request.parameters])

    def _answer_each(self, reply: Reply, outcomes: list[Future[None]], _: object = None) -> None:
        if waiting := [outcome for outcome in outcomes if not outcome.done()]:
            waiting[-1].add_done_callback(partial(self._answer_each, reply, outcomes))
        else:
            reply.send(srv.SetParameters.Response(results=list(map(self._result, outcomes))))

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
