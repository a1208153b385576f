"""The native end of `step_and_observe`, which takes and answers requests as C messages."""

import contextlib
from typing import Any

from rclpy.exceptions import InvalidHandle

from mujoco_ros._lockstep import Endpoint, RequestId
from mujoco_ros.core.observation import Observation
from mujoco_ros.ros.wire.callers import Caller


class LockstepEndpoint:
    """One rclpy service of type StepAndObserve. An answer after the node has closed is dropped."""

    def __init__(self, node: Any, service: Any) -> None:
        self._node = node
        self._name = service.service_name
        self._handle = service.handle
        self._native = Endpoint(service)
        self.take = self._native.take

    def caller(self, request: RequestId) -> Caller:
        return Caller(self._node, self._name, request)

    def send_observation(self, request: RequestId, seen: Observation) -> None:
        try:  # `suppress` is slower, and a policy waits for this.
            with self._handle:
                self._native.send_observation(request, seen)
        except InvalidHandle:
            return

    def send_message(self, request: RequestId, response: Any) -> None:
        with contextlib.suppress(InvalidHandle), self._handle:
            self._native.send_message(request, response)
