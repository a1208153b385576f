"""Actions whose goals are carried out by the physics thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mujoco_ros.plugin.endpoints import Outcome
from mujoco_ros.ros.endpoints.port_host import PortHost
from mujoco_ros.ros.wire.action_server import DetachedActionServer
from mujoco_ros.ros.wire.callers import Caller


def _nothing() -> None:
    pass


class RosGoal:
    """An accepted goal, from then until its result is sent."""

    def __init__(self, action: "Action", handle: Any, caller: Caller) -> None:
        self._action = action
        self._handle = handle
        self.id = bytes(handle.goal_id.uuid)
        self.request = handle.request
        self.feedback = action.kind.Feedback()
        self.result = action.kind.Result()
        self.on_cancel: Callable[[], None] = partial(self.finish, "canceled")
        self.client_is_gone = caller.is_gone
        self.finished = False

    def send_feedback(self) -> None:
        if not self.finished:
            self._action.send_feedback(self._handle, self.feedback)

    def finish(self, outcome: Outcome) -> None:
        if not self.finished:
            self.finished = True
            self.on_cancel = _nothing  # rclpy keeps the goal for a while, but not its plugin.
            self._action.conclude(self._handle, partial(self._set_status, outcome))

    def _set_status(self, outcome: Outcome, handle: Any) -> Any:
        """On the executor, and so after any cancel request."""
        if outcome == "succeeded":
            handle.succeed()
        elif outcome == "canceled" and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return self.result


class Action:
    """One action server and its open goals. `start` and `cancel` must not block.

    If its goals are `commands`, they act before any step that is asked for after their arrival.
    """

    def __init__(
        self,
        host: PortHost,
        kind: Any,
        name: str,
        start: Callable[[RosGoal], object],
        cancel: Callable[[RosGoal], None],
        commands: bool,
    ) -> None:
        self.kind = kind
        self._start = start
        self._cancel = cancel
        self._outbox = host.loop.outbox
        self._open: dict[bytes, RosGoal] = {}
        dispatcher = host.dispatcher if commands else None
        self._server = DetachedActionServer(
            host.node, kind, name, self._accepted, self._canceled, dispatcher
        )
        host.executor.wake()

    def _accepted(self, handle: Any, caller: Caller) -> None:
        goal = RosGoal(self, handle, caller)
        self._open[goal.id] = goal
        self._start(goal)

    def _canceled(self, handle: Any) -> None:
        if goal := self._open.get(bytes(handle.goal_id.uuid)):
            self._cancel(goal)

    def send_feedback(self, handle: Any, feedback: Any) -> None:
        self._outbox.flush()  # The /clock of its stamp goes first.
        handle.publish_feedback(feedback)

    def conclude(self, handle: Any, set_status: Callable[[Any], Any]) -> None:
        self._outbox.flush()
        self._open.pop(bytes(handle.goal_id.uuid), None)
        self._server.conclude(handle, set_status)

    def destroy(self) -> None:
        self._server.destroy()
