"""The actions that take steps."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from mujoco_ros.core.operations import running
from mujoco_ros.core.server import Operation, Server
from mujoco_ros.ros.endpoints.actions import RosGoal
from mujoco_ros.ros.endpoints.replies import respond
from mujoco_ros.sim.loop import StepRequest

_SECONDS_BETWEEN_FEEDBACK = 0.05


def run_step_goal(
    server: Server,
    step: Operation[[StepRequest], None],
    goal: RosGoal,
    steps: int,
    report: Callable[[int], None],
    fill: Callable[[Future[None]], object],
    every_step: bool = False,
) -> None:
    """`report` puts the number of steps left into the feedback; `fill` completes the result."""
    next_feedback = 0.0
    canceled = False

    def progress(left: int) -> None:
        nonlocal next_feedback
        if every_step or not left or time.monotonic() >= next_feedback:
            next_feedback = time.monotonic() + _SECONDS_BETWEEN_FEEDBACK
            report(left)
            goal.send_feedback()

    def cancel() -> None:
        nonlocal canceled
        canceled = True
        server.request(running.cancel_steps, "", request)

    def finish(done: Future[None]) -> None:
        fill(done)
        goal.finish("succeeded" if not done.exception() else "canceled" if canceled else "aborted")

    request = StepRequest(steps, progress=progress, batch=1 if every_step else steps)
    goal.on_cancel = cancel
    server.request(step, "", request).add_done_callback(finish)


def start_step_goal(server: Server, goal: RosGoal) -> None:
    run_step_goal(
        server,
        running.step,
        goal,
        goal.request.num_steps,
        lambda left: setattr(goal.feedback, "steps_left", left),
        lambda done: respond("step", goal.result, done.result, server.log),
    )
