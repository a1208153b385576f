"""How fast the server steps, beside bare MuJoCo and a plain rclpy loop."""

import contextlib
import os
import signal
import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
import yaml
from harness import (
    MODELS,
    SETTLING_STEPS,
    WINDOW_SECONDS,
    Row,
    alternate,
    bare_speed,
    baseline,
    one_core,
    ratio,
    seconds,
    server,
    spin,
)
from mujoco_ros_msgs import msg, srv
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from support.display import virtual_display
from support.models import ROOT, mjcf
from support.plugins import plugin
from support.ros import Client
from tf2_msgs.msg import TFMessage

from mujoco_ros import MujocoEnv
from mujoco_ros.messages import nanoseconds

LEAN = {"clock_rate": 100, "MujocoPlugins": [{"type": "joint_states", "effort": False}]}
PYTHON_ONLY = plugin("PythonOnly")
ROUNDS = 100  # These targets lie within the noise of fewer.


def _subscribed_speed(
    client: Client, others=(("/joint_states", JointState),)
) -> Callable[[], float]:
    """By the clock that arrives. Outside its window, the process is stopped."""
    latest: list[bytes] = []
    client.node.create_subscription(Clock, "/clock", latest.append, 1, raw=True)
    for topic, kind in others:
        client.node.create_subscription(kind, topic, lambda _: None, 1, raw=True)

    def read() -> tuple[float, float]:
        latest.clear()
        client.until(lambda: len(latest) > 1)
        return nanoseconds(deserialize_message(latest[-1], Clock).clock) / 1e9, time.perf_counter()

    def measure() -> float:
        client.process.process.send_signal(signal.SIGCONT)
        spin(client, 0.05)
        start = read()
        spin(client, WINDOW_SECONDS)
        end = read()
        client.process.process.send_signal(signal.SIGSTOP)
        return (end[0] - start[0]) / (end[1] - start[1])

    client.until(lambda: read()[0] > SETTLING_STEPS * 0.003)
    measure()
    return measure


def _lonely_speed(client: Client) -> Callable[[], float]:
    client.wait_for_model()
    client.step(SETTLING_STEPS)

    def measure() -> float:
        client.ok(srv.SetPause, "set_pause", paused=False)
        start = client.now(), time.perf_counter()
        time.sleep(WINDOW_SECONDS)
        end = client.now(), time.perf_counter()
        client.ok(srv.SetPause, "set_pause", paused=True)
        return (end[0] - start[0]) / 1e9 / (end[1] - start[1])

    return measure


def unobserved() -> Iterator[Row]:
    for name, path in MODELS.items():
        with MujocoEnv(path) as env, server(path, unpause=False, realtime=-1) as client:
            steps = int(SETTLING_STEPS * WINDOW_SECONDS / seconds(lambda: env.step(SETTLING_STEPS)))
            span = steps * env.runtime_options.timestep
            measures = (
                bare_speed(path),
                lambda: span / seconds(lambda: env.step(steps)),
                _lonely_speed(client),
            )
            with one_core(client):
                bare, library, served = alternate(*measures, repeats=ROUNDS)
            step_us = 1e6 * env.runtime_options.timestep / statistics.median(bare)
        yield Row(
            f"{name}: MujocoEnv.step(n), share of bare",
            ratio(library, bare),
            0.95,
            detail=f"bare step {step_us:.1f} us",
        )
        yield Row(
            f"{name}: unbounded server, no subscriber, share of bare", ratio(served, bare), 0.95
        )


def subscribed() -> Iterator[Row]:
    for name, path in MODELS.items():
        with contextlib.ExitStack() as stack:
            makers = (
                lambda: server(path, realtime=-1, **LEAN),
                lambda: server(path, realtime=-1),
                lambda: baseline("plain_loop", path),
            )
            measures = [_subscribed_speed(stack.enter_context(make())) for make in makers]
            bare, lean, defaults, plain = alternate(bare_speed(path), *measures, repeats=ROUNDS)
        what = f"{name}: /clock and joint states subscribed"
        yield Row(
            f"{what}, share of bare",
            ratio(lean, bare),
            0.95 if name == "humanoid" else 0.88,
            detail=f"plain loop {ratio(plain, bare):.2f}",
        )
        yield Row(
            f"{what}, times the plain loop", ratio(lean, plain), 1.5 if name == "fetch" else None
        )
        yield Row(
            f"{what}, shipped defaults, share of bare",
            ratio(defaults, bare),
            0.93 if name == "humanoid" else 0.8,
        )


def rover() -> Iterator[Row]:
    config = yaml.safe_load((ROOT / "config/rover.yaml").read_text())
    plugins = [one for one in config["MujocoPlugins"] if one["type"] != "ground_truth"]
    topics = (("/odom", Odometry), ("/imu", Imu), ("/tf", TFMessage))
    with contextlib.ExitStack() as stack:
        measures = []
        for more in ([], [PYTHON_ONLY]):
            path = ROOT / "assets/worlds/rover.xml"
            client = stack.enter_context(server(path, realtime=-1, MujocoPlugins=plugins + more))
            measures.append(_subscribed_speed(client, topics))
        native, plain, bare = alternate(*measures, bare_speed(path))
    yield Row(
        "rover with /clock, odometry, IMU and TF subscribed, times the Python path's speed",
        ratio(native, plain),
        2,
        detail=f"{ratio(native, bare):.2f} and {ratio(plain, bare):.2f} of bare",
    )


def _crowd(count: int) -> str:
    arm = """<body pos="{0} 0 1"><joint name="j{0}"/><camera name="c{0}" resolution="8 8"/>
        <geom size="0.1" contype="0" conaffinity="0"/></body>"""
    sensors = "".join(f'<jointpos name="s{index}" joint="j{index}"/>' for index in range(count))
    return mjcf("".join(map(arm.format, range(count))), f"<sensor>{sensors}</sensor>")


def scaling() -> Iterator[Row]:
    """Overhead is the server's time for a step, less MuJoCo's."""
    plain = {"MujocoPlugins": [{"type": "joint_states"}, {"type": "sensors"}, PYTHON_ONLY]}
    with contextlib.ExitStack() as stack:
        clients = [
            (count, stack.enter_context(server(_crowd(count), unpause=False, realtime=-1, **more)))
            for count, more in ((8, {}), (80, {}), (80, plain))
        ]
        measures = []
        for _, client in clients:
            model = client.process.log.with_name("model.xml")
            measures += [_lonely_speed(client), bare_speed(model)]
        with one_core(*(client for _, client in clients)):
            idle = alternate(*measures[:4], repeats=ROUNDS)
        for count, client in clients:
            client.subscribe(JointState, "/joint_states", 1)
            for index in range(count):
                client.subscribe(msg.ScalarStamped, f"s{index}", 1)
        step_us = 2000 / np.array(alternate(*measures, repeats=ROUNDS // 2))
    what = "joints, sensors and cameras, no subscriber, share of bare"
    yield Row(f"8 {what}", ratio(*idle[:2]))
    yield Row(f"80 {what}", ratio(*idle[2:]), 0.95)
    few, many, in_python = (step_us[::2] - step_us[1::2]).tolist()
    yield Row(
        "overhead with 80 joints and sensors subscribed, times that with 8",
        ratio(many, few),
        at_most=10,
        detail=f"{statistics.median(few):.0f} and {statistics.median(many):.0f} us a step",
    )
    yield Row(
        "the same with 80, times the Python path's",
        ratio(many, in_python),
        at_most=0.33,
        detail=f"{statistics.median(in_python):.0f} us a step",
    )


def viewers() -> Iterator[Row]:
    path = MODELS["humanoid"]
    with virtual_display() as display:
        for kind in ("window", "web"):
            settings = {"unpause": False, "realtime": -1, "render_offscreen": False}
            with server(
                path,
                {"DISPLAY": display},
                viewer=kind,
                viewer_port=20000 + os.getpid() % 10000,
                **settings,
            ) as client:
                measure = _lonely_speed(client)
                spin(client, 4)
                (viewer,) = client.process.process.children()

                def without() -> float:
                    viewer.suspend()
                    speed = measure()
                    viewer.resume()
                    return speed

                yield Row(
                    f"humanoid with the {kind} viewer, share of the speed without",
                    ratio(*alternate(measure, without)),
                    0.95,
                )
