"""How evenly and how promptly the server answers a control loop."""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from harness import (
    MODELS,
    SETTLING_STEPS,
    Row,
    alternate,
    bare_speed,
    beside,
    ratio,
    seconds,
    server,
    spin,
)
from mujoco_ros_msgs import msg, srv
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_srvs.srv import Empty
from support.ros import stamp

_PERIOD_NS = 2_000_000
_ARM = [
    f"robot0:{joint}_joint"
    for joint in (
        "shoulder_pan",
        "shoulder_lift",
        "upperarm_roll",
        "elbow_flex",
        "forearm_roll",
        "wrist_flex",
        "wrist_roll",
    )
]


def _high_gap(times_ns: Any) -> float:
    """The 99th percentile in periods, as the median of five stretches."""
    gaps = np.array_split(np.diff(times_ns) / _PERIOD_NS, 5)
    return statistics.median(float(np.percentile(stretch, 99)) for stretch in gaps)


def real_time() -> Iterator[Row]:
    names = ("external_camera_0", "head_camera_rgb")
    cameras = {name: {"stream_type": 7, "frequency": 60} for name in names}
    topics = [f"cameras/{name}/{plane}/image_raw" for name in names for plane in ("rgb", "depth")]
    plugins = [{"type": "joint_states", "rate": 500}, "joint_control"]
    with server(MODELS["fetch"], cam_config=cameras, MujocoPlugins=plugins) as client:
        client.wait_for_model()
        commands, arrivals = client.publisher(msg.JointCommand, "joint_command"), []
        command = msg.JointCommand(name=["robot0:head_pan_joint"], position=[0.1])

        def receive(data: bytes, info: Any) -> None:  # One command for each state makes 500 Hz.
            arrivals.append((time.time_ns(), info["source_timestamp"], data))
            commands.publish(command)

        client.node.create_subscription(JointState, "/joint_states", receive, 1000, raw=True)
        with beside(client, "image_sink", *map(client.name, topics)):
            spin(client, 5)
            arrivals.clear()
            spin(client, 15)
            received, sent, states = zip(*arrivals, strict=True)
        dropped = client.diagnostics("cameras")["dropped.external_camera_0"]
    stamps = [stamp(deserialize_message(data, JointState)) for data in states]
    what = "fetch, real time, overloaded cameras"
    detail = f"{dropped} frames of one camera dropped"
    yield Row(f"{what}: real-time factor", np.ptp(stamps) / np.ptp(received), 0.98, detail=detail)
    missing = np.ptp(stamps) // _PERIOD_NS + 1 - len(stamps)
    yield Row(f"{what}: joint states missing", float(missing), at_most=0)
    detail = f"in the subscriber's callback; {_high_gap(sent):.2f} as sent"
    yield Row(
        f"{what}: 99th percentile gap, periods", _high_gap(received), at_most=3, detail=detail
    )


def _call_time(call: Callable[[], Any], count: int = 40) -> Callable[[], float]:
    return lambda: statistics.median(seconds(call) for _ in range(count))


def lockstep() -> Iterator[Row]:
    path = MODELS["fetch"]
    with (
        server(path, unpause=False) as client,
        beside(client, "empty_service"),
        beside(client, "plain_lockstep", path),
    ):

        def step(service: str, steps: int = 10, **commands: Any) -> None:
            client.ok(srv.StepAndObserve, service, num_steps=steps, **commands)

        client.wait_for_model()
        for service in ("step_and_observe", "/plain_lockstep"):
            step(service, SETTLING_STEPS)
        bare = bare_speed(path)
        measures = (
            lambda: 0.02 / bare(),
            _call_time(lambda: client.call(Empty, "/empty")),
            _call_time(lambda: step("/plain_lockstep")),
            _call_time(lambda: step("step_and_observe")),
        )
        early = alternate(*measures)
        _call_time(lambda: step("step_and_observe"), 9000)()
        late = alternate(*measures)
        arm = msg.JointCommand(name=_ARM, position=[0.0] * len(_ARM))
        commanded = alternate(_call_time(lambda: step("step_and_observe", joints=arm)), measures[3])
    physics, empty, plain, ours = (a + b for a, b in zip(early, late, strict=True))
    for what, times, most in (
        ("step_and_observe(10)", ours, 2),
        ("a plain rclpy service that does the same", plain, None),
    ):
        detail = "{:.2f} ms; physics {:.2f}, empty call {:.2f}".format(
            *(1e3 * statistics.median(at) for at in (times, physics, empty))
        )
        value = ratio(np.subtract(times, physics).tolist(), empty)
        yield Row(
            f"{what}, less the physics, times an empty call", value, at_most=most, detail=detail
        )
    drift = ratio(late[3], late[2]) / ratio(early[3], early[2])
    yield Row("step_and_observe after 10,000 calls, times the first ones", drift, at_most=1.1)
    yield Row("step_and_observe with targets for 7 joints, times one without", ratio(*commanded))
