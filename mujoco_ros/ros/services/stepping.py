"""The actions that take steps."""

import abc
import time
from concurrent.futures import Future

from mujoco_ros.core.inputs import Input
from mujoco_ros.core.operations import running
from mujoco_ros.core.server import Server
from mujoco_ros.errors import StateError
from mujoco_ros.ros.endpoints.actions import RosGoal
from mujoco_ros.ros.endpoints.replies import respond

_SECONDS_BETWEEN_FEEDBACK = 0.05


class SteppingGoal(abc.ABC):
    """One goal of an action that takes steps. Making it starts them, and they end if it is
    canceled or its client goes. A subclass knows the action's messages."""

    reports_every_step = False

    def __init__(self, server: Server, goal: RosGoal) -> None:
        self.server = server
        self.goal = goal
        self._next_feedback = 0.0
        self._canceled = False
        progress = running.Progress(self._progress, self.reports_every_step)
        self._ticket = server.door.enter(self.input(), caller=progress, is_gone=goal.client_is_gone)
        goal.on_cancel = self._cancel
        self._ticket.add_done_callback(self._finish)

    @abc.abstractmethod
    def input(self) -> Input: ...

    @abc.abstractmethod
    def fill_feedback(self, steps_left: int) -> None: ...

    @abc.abstractmethod
    def fill_result(self, outcome: Future[None]) -> None: ...

    def _progress(self, steps_left: int) -> None:
        now = time.monotonic()
        if self.reports_every_step or not steps_left or now >= self._next_feedback:
            self._next_feedback = now + _SECONDS_BETWEEN_FEEDBACK
            self.fill_feedback(steps_left)
            self.goal.send_feedback()

    def _cancel(self) -> None:
        self._canceled = True
        self.server.door.withdraw(self._ticket, StateError("stepping ended: it was canceled"))

    def _finish(self, outcome: Future[None]) -> None:
        self.fill_result(outcome)
        if outcome.exception() is None:
            self.goal.finish("succeeded")
        else:
            self.goal.finish("canceled" if self._canceled else "aborted")


class StepGoal(SteppingGoal):
    """A goal of the action `step`."""

    def input(self) -> Input:
        return running.step.input(self.goal.request.num_steps)

    def fill_feedback(self, steps_left: int) -> None:
        self.goal.feedback.steps_left = steps_left

    def fill_result(self, outcome: Future[None]) -> None:
        respond("step", self.goal.result, outcome.result, self.server.log)
