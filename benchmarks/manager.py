"""ros2_control in lockstep, beside mujoco_ros2_control on the same files."""

import contextlib
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTrajectoryControllerState
from diagnostic_msgs.msg import DiagnosticArray
from harness import Row, running, spin
from mujoco_ros_msgs import srv
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from support.control import Manager, missing, program, trajectory
from support.ros import LATCHED, Client, Process, server_command
from swing import JOINTS, SETTLING_SECONDS, SWING, Swing

from mujoco_ros.messages import nanoseconds

PEER = "mujoco_ros2_control"
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SWINGS = 3000  # Seconds of trajectory: enough for all of a measurement.
WINDOWS, WINDOW_SECONDS = 5, 0.5
PACES = (10, 25, 50, 75, 100, 150, 200)


@dataclass(frozen=True)
class Run:
    """What one simulator did with one swing, as fast as it could."""

    speed: float  # Times real time.
    thrift: float  # Simulated seconds for a second of CPU time. Other load changes that less.
    error: float  # Radians.
    cycles: float  # In percent: the mean rate that the manager reports, in simulated time.
    slowest: float  # The same, for its longest period.
    start_cpu: float  # Seconds.
    spawner_cpu: float = 0.0  # Its share of that.
    pose: tuple[float, ...] = ()  # After the first seconds, if the goal was sent while paused.


def _cpu_seconds(client: Client) -> float:
    process = client.process.process
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))


def _send_goal(client: Client) -> None:
    poses = [[SWING * (second % 2)] * len(JOINTS) for second in range(1, SWINGS)]
    goal = trajectory(JOINTS, *poses)
    action = (FollowJointTrajectory, "/arm/follow_joint_trajectory")
    assert client.goal(*action, trajectory=goal).accepted


def _latest(client: Client, kind: Any, topic: str, count: int = 1) -> list[Any]:
    """It subscribes only for as long as that takes, since a subscriber costs time."""
    received = client.subscribe(kind, topic, LATEST)
    client.until(lambda: len(received) >= count, 120)
    client.node.destroy_subscription(received.subscription)
    return received


def _speeds(client: Client) -> tuple[float, float]:
    """Simulated seconds for one of wall time, and for one of CPU time."""
    readings = []
    for _ in range(WINDOWS + 1):
        clock = _latest(client, Clock, "/clock")[-1].clock
        readings.append((nanoseconds(clock) / 1e9, time.perf_counter(), _cpu_seconds(client)))
        time.sleep(WINDOW_SECONDS)
    simulated, wall, cpu = np.diff(readings, axis=0).T
    return float(statistics.median(simulated / wall)), float(simulated.sum() / cpu.sum())


def _periodicity(client: Client) -> dict[str, str]:
    while True:
        for status in _latest(client, DiagnosticArray, "/diagnostics")[-1].status:
            if status.name.endswith("Controller Manager Activity"):
                return {item.key: item.value for item in status.values}


def _measure(client: Client, swing: Swing, **more: Any) -> Run:
    speed, thrift = _speeds(client)
    states = _latest(client, JointTrajectoryControllerState, "/arm/controller_state", 1500)
    error = max(np.abs(state.error.positions).max() for state in states)
    rates = _periodicity(client)
    mean, least = (float(rates[f"periodicity.{name}"]) for name in ("average", "min"))
    return Run(speed, thrift, error, 100 * mean / swing.rate, 100 * least / swing.rate, **more)


def _ours(swing: Swing, load: Callable[[], Any] = contextlib.nullcontext) -> Run:
    def command(folder: Path) -> list[Any]:
        swing.write(folder)
        plugin = {"type": "ros2_control", "parameters": "controllers.yaml"}
        config = {"modelfile": "ur5.xml", "unpause": False, "realtime": -1}
        config["MujocoPlugins"] = [plugin | {"spawn": ["states", "arm"]}]
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        return server_command(f"config:={folder}/config.yaml")

    with running(command) as client:
        client.until(lambda: "loaded /" in client.process.output, 120)
        start_cpu = _cpu_seconds(client)
        _send_goal(client)
        with load():
            pose = client.step(round(SETTLING_SECONDS / swing.timestep)).joints.position
            client.ok(srv.SetPause, "set_pause", paused=False)
            return _measure(client, swing, start_cpu=start_cpu, pose=tuple(pose))


def _peer(swing: Swing) -> Run:
    def command(folder: Path) -> list[Any]:
        swing.write(folder)
        arguments = ["--ros-args", "--params-file", "controllers.yaml", "-p", "use_sim_time:=true"]
        return [program(PEER, "ros2_control_node"), *arguments]

    with running(command) as client:
        folder = client.process.log.parent
        publisher = client.node.create_publisher(String, "/robot_description", LATCHED)
        publisher.publish(String(data=(folder / "ur5.urdf").read_text()))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        spawner = [program("controller_manager", "spawner"), "states", "arm"]
        assert Process(spawner, client.domain, folder / "spawner").wait() == 0
        spawner_cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        start_cpu = _cpu_seconds(client) + spawner_cpu
        assert set(Manager(client).states().values()) == {"active"}
        _send_goal(client)
        spin(client, 1)
        return _measure(client, swing, start_cpu=start_cpu, spawner_cpu=spawner_cpu)


def _fastest_peer(swing: Swing) -> Run:
    """It has no unbounded mode, and slows to a crawl at a pace that it cannot keep."""
    runs = []
    for pace in PACES:
        runs.append(run := _peer(replace(swing, pace=pace)))
        reached = f"{run.speed:.1f} times real time, {run.cycles:.0f}% of cycles"
        print(f"{PEER}, {swing.interface}, asked for {pace}: {reached}", file=sys.stderr)
        if run.speed < 0.9 * pace:
            break
    return max(runs, key=lambda run: run.speed)


@contextlib.contextmanager
def _busy_cores() -> Iterator[None]:
    script = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    others = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    try:
        yield
    finally:
        for other in others:
            other.kill()
            other.wait()


def _rows(swing: Swing, has_peer: bool) -> Iterator[Row]:
    name = f"ros2_control, {swing.interface} at {swing.rate} Hz"
    ours, loaded, own = _ours(swing), _ours(swing, _busy_cores), swing.error_of_the_law()
    peer = _fastest_peer(swing) if has_peer else None
    of_peer = f"; {PEER} at most {peer.cycles:.0f}" if peer else ""
    slowest = round(min(ours.slowest, loaded.slowest), 3)
    yield Row(f"{name}: % of cycles run", slowest, 100, detail=f"also under load{of_peer}")
    errors = f"{ours.error * 1e3:.2f} mrad; the law alone {own * 1e3:.2f}"
    errors += f"; {PEER} {peer.error * 1e3:.2f}" if peer else ""
    excess = 100 * max(abs(run.error / own - 1) for run in (ours, loaded))
    yield Row(f"{name}: tracking error, % off the law's own", excess, at_most=2, detail=errors)
    differing = sum(a != b for a, b in zip(ours.pose, loaded.pose, strict=True))
    yield Row(f"{name}: joints that differ in two runs", differing, at_most=0, detail="bit for bit")
    speeds = f"{ours.speed:.1f} times real time" + (f"; {PEER} {peer.speed:.1f}" if peer else "")
    thrifts = f"{PEER} {peer.thrift:.1f}" if peer else ""
    yield Row(f"{name}: simulated seconds a CPU second", ours.thrift, detail=thrifts)
    if swing.interface == "effort":
        yield Row(f"{name}: times real time", ours.speed, 8, detail=speeds)
    elif peer is None:
        yield Row(f"{name}: times real time", ours.speed, detail=f"{PEER} is not installed")
    else:
        yield Row(f"{name}: speed over the peer's", ours.speed / peer.speed, 1, detail=speeds)
        times = f"{ours.start_cpu:.2f} s; {PEER} {peer.start_cpu:.2f}"
        times += f", of which its spawner {peer.spawner_cpu:.2f}"
        work = "ros2_control: CPU time to active controllers, over the peer's"
        yield Row(work, ours.start_cpu / peer.start_cpu, at_most=2, detail=times)


def control() -> Iterator[Row]:
    if reason := missing("joint_trajectory_controller", "joint_state_broadcaster"):
        print(f"control: not measured. {reason}", file=sys.stderr)
        return
    for swing in (Swing("position", 100), Swing("effort", 1000)):
        yield from _rows(swing, has_peer=not missing(PEER))
