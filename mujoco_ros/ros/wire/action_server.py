"""An rclpy action server whose goals are carried out elsewhere, with no task left waiting."""

import contextlib
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse

from mujoco_ros.ros.wire.callers import Caller
from mujoco_ros.ros.wire.dispatcher import Dispatcher

# rclpy's default keeps finished goals for 15 minutes, and sends them all with every status.
_KEEP_RESULTS_SECONDS = 10


class DetachedActionServer(ActionServer):
    """It accepts every goal and every cancel request, and tells `accepted` and `canceled` of their
    goal handles. Those must not block.

    With a `dispatcher`, goals count as commands: they are taken together with its messages, so that
    no later input overtakes them.
    """

    def __init__(
        self,
        node: Any,
        kind: Any,
        name: str,
        accepted: Callable[[Any, Caller], None],
        canceled: Callable[[Any], None],
        dispatcher: Dispatcher | None,
    ) -> None:
        self._tell_accepted = accepted
        self._tell_canceled = canceled
        self._dispatcher = dispatcher
        self._goal_service = f"{node.resolve_service_name(name)}/_action/send_goal"
        self._goal_type = kind.Impl.SendGoalService.Request
        self._request_id: Any = None
        super().__init__(
            node,
            kind,
            name,
            self._never_executed,
            handle_accepted_callback=self._accepted,
            cancel_callback=self._cancel_requested,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )
        if dispatcher is not None:
            dispatcher.add_source(self._take_goals)

    @staticmethod
    def _never_executed(goal_handle: Any) -> None:
        raise NotImplementedError

    def take_data(self) -> Any:
        if self._is_goal_request_ready:
            self._is_goal_request_ready: bool = False
            self._take_arrived()
        return super().take_data()

    def _take_arrived(self) -> None:
        if self._dispatcher is None:
            self._take_goals()
        else:
            self._dispatcher.collect()

    def _take_goals(self) -> None:
        while True:
            with self._lock:
                self._request_id, request = self._handle.take_goal_request(self._goal_type)
            if request is None:
                return
            with contextlib.suppress(StopIteration):  # A coroutine, but one that never waits.
                self._execute_goal_request((self._request_id, request)).send(None)

    def _accepted(self, goal_handle: Any) -> None:
        goal_handle.execute()
        self._tell_accepted(goal_handle, Caller(self._node, self._goal_service, self._request_id))

    def _cancel_requested(self, goal_handle: Any) -> Any:
        self._take_arrived()  # Another thread may still be handing this very goal on.
        self._tell_canceled(goal_handle)
        return CancelResponse.ACCEPT

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        """The goal is now executing, but nothing runs on the executor until `conclude`."""

    def conclude(self, goal_handle: Any, callback: Callable[[Any], Any]) -> None:
        """Has the executor call `callback(goal_handle)`, and send what it returns as the result."""
        if self._node.executor is not None:
            super().notify_execute(goal_handle, callback)

    def destroy(self) -> None:
        if self._dispatcher is not None:
            self._dispatcher.remove_source(self._take_goals)
        super().destroy()
