"""Finds the controller manager whose hardware sends the commands, and asks it for its rate."""

from typing import Any

from mujoco_ros import PluginContext
from mujoco_ros_plugins.joint_control.rates import Rates

_SECONDS_BETWEEN_TRIES = 0.2
_TRIES = 50
_PROCESS_BYTES = 12  # The start of a DDS endpoint's id, which those of one process share.
_MANAGERS_SERVICE = "/list_hardware_components"


def _process(endpoint: Any) -> bytes:
    return bytes(endpoint.endpoint_gid[:_PROCESS_BYTES])


class Manager:
    """The search runs on the ROS executor, for the first seconds after the first command."""

    rates: Rates  # The server's own, which the plugin keeps up to date.

    def __init__(self, context: PluginContext) -> None:
        self._context = context
        self._topic = ""
        self._name = ""
        self._tries_left = _TRIES
        self._timer: Any = None
        self._client: Any = None
        self._answer: Any = None

    @property
    def is_found(self) -> bool:
        return bool(self._name)

    def look_behind(self, topic: str) -> None:
        """Calls after the first do nothing."""
        if not self._topic and (node := self._context.node) is not None:
            self._topic = self._context.ros.full_name(topic)
            self._timer = node.create_timer(_SECONDS_BETWEEN_TRIES, self._try)

    def close(self) -> None:
        self._tries_left = 0
        self._timer = None  # It points back here. The node ends it together with the plugin.

    def _try(self) -> None:
        self._tries_left -= 1
        if self._tries_left < 0:
            self._stop()
        elif not self._name:
            self._name = self._find()
        elif self._answer is None:
            self._ask()
        elif self._answer.done():
            self._judge(self._answer.result().values)
            self._stop()

    def _stop(self) -> None:
        if (timer := self._timer) is not None:
            timer.cancel()

    def _find(self) -> str:
        node = self._context.node
        senders = set(map(_process, node.get_publishers_info_by_topic(self._topic)))
        services = {name for name, _ in node.get_service_names_and_types()}
        for endpoint in node.get_publishers_info_by_topic("/parameter_events"):
            name = f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
            if _process(endpoint) in senders and name + _MANAGERS_SERVICE in services:
                return name
        return ""

    def _ask(self) -> None:
        from rcl_interfaces.srv import GetParameters  # Here, as the plugin also runs without ROS.

        if self._client is None:
            service = f"{self._name}/get_parameters"
            self._client = self._context.node.create_client(GetParameters, service)
        elif self._client.service_is_ready():
            request = GetParameters.Request(names=["update_rate", "use_sim_time"])
            self._answer = self._client.call_async(request)

    def _judge(self, values: list[Any]) -> None:
        log = self._context.logger
        if len(values) < 2 or values[0].integer_value <= 0:
            log.warning(f"{self._name} gives no update_rate; set rate and clock_rate to match it")
            return
        update_rate = values[0].integer_value
        if mends := self.rates.mends_for(update_rate, values[1].bool_value):
            log.warning(
                f"{self._name} has an update_rate of {update_rate} Hz, but will not get one cycle"
                f" and a new state in each of its periods; set {', and '.join(mends)}"
            )
        else:
            log.info(f"{self._name} sends the commands, at {update_rate} Hz")
