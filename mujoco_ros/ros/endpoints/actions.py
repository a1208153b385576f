"""Action servers whose goals are carried out by the physics thread, with no task left waiting."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse

from mujoco_ros.plugin.endpoints import Outcome

# rclpy's default keeps finished goals for 15 minutes, and sends them all with every status.
_KEEP_RESULTS_SECONDS = 10


class RosGoal:
    def __init__(self, server: "Action", handle: Any) -> None:
        self._server, self._handle = server, handle
        self.request = handle.request
        self.feedback = server.action_type.Feedback()
        self.result = server.action_type.Result()
        self.on_cancel: Callable[[], None] = lambda: self.finish("canceled")
        self.finished = False

    def send_feedback(self) -> None:
        if not self.finished:
            self._handle.publish_feedback(self.feedback)

    def finish(self, outcome: Outcome) -> None:
        def conclude(handle: Any) -> Any:  # On the executor, so after any cancel request.
            if outcome == "succeeded":
                handle.succeed()
            elif outcome == "canceled" and handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.abort()
            return self.result

        if not self.finished:
            self.finished = True
            self._server.conclude(self._handle, conclude)


class Action(ActionServer):
    """`start` and `cancel` are called on the executor, and must not block."""

    def __init__(
        self,
        node: Any,
        kind: Any,
        name: str,
        start: Callable[[RosGoal], None],
        cancel: Callable[[RosGoal], None],
    ) -> None:
        self._start, self._cancel = start, cancel
        self._open: dict[bytes, RosGoal] = {}
        super().__init__(
            node,
            kind,
            name,
            lambda _: None,
            handle_accepted_callback=self._accepted,
            cancel_callback=self._cancel_requested,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )

    def _accepted(self, handle: Any) -> None:
        goal = self._open[bytes(handle.goal_id.uuid)] = RosGoal(self, handle)
        handle.execute()
        self._start(goal)

    def _cancel_requested(self, handle: Any) -> Any:
        if goal := self._open.get(bytes(handle.goal_id.uuid)):
            self._cancel(goal)
        return CancelResponse.ACCEPT

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        """The goal is now executing, but nothing runs on the executor until `conclude`."""

    def conclude(self, handle: Any, callback: Callable[[Any], Any]) -> None:
        self._open.pop(bytes(handle.goal_id.uuid), None)
        super().notify_execute(handle, callback)
