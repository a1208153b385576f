"""The `step` action and the `step_and_observe` service."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from mujoco_ros_msgs import msg, srv

from mujoco_ros import messages
from mujoco_ros.config.settings import PLANES
from mujoco_ros.core.operations import lockstep, running
from mujoco_ros.core.server import Operation, Server
from mujoco_ros.ros import convert, images
from mujoco_ros.ros.actions import RosGoal
from mujoco_ros.ros.replies import respond
from mujoco_ros.ros.service import Service
from mujoco_ros.sim.drive import JointTarget
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.sim.poses import Pose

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


def _commands(request: Any) -> tuple[Any, ...]:
    commands = lockstep.Commands(
        JointTarget.from_message(request.joints),
        request.actuators.name,
        request.actuators.ctrl,
        Pose.from_mocap_state(request.mocap),
    )
    return request.num_steps, commands, request.cameras, request.admin_hash


def _observation(pending: lockstep.PendingObservation, response: Any) -> None:
    seen, joints = pending.complete(), response.joints
    messages.set_time(response.stamp, seen.time_ns)
    joints.header.stamp, joints.name = response.stamp, list(seen.joint_names)
    joints.position, joints.velocity = (
        convert.doubles(seen.position),
        convert.doubles(seen.velocity),
    )
    joints.effort = convert.doubles(seen.effort)
    for name, values in seen.sensors.items():
        response.sensors.append(msg.SensorReading(name=name, values=convert.doubles(values)))
    for name, frames in seen.frames.items():
        message = msg.CameraFrames(name=name)
        for plane in PLANES:
            if (pixels := getattr(frames, plane)) is not None:
                setattr(message, plane, images.image(pixels, seen.time_ns, frames.frame_id))
                size = pixels.shape
        message.info = images.camera_info(frames.intrinsics, size, seen.time_ns, frames.frame_id)
        response.frames.append(message)


SERVICES = (
    Service(
        "step_and_observe",
        srv.StepAndObserve,
        lockstep.step_and_observe,
        _commands,
        _observation,
        busy=True,
    ),
)
