"""Many rovers that drive in circles, each with its lidar, IMU and odometry subscribed."""

import contextlib
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from harness import Row, alternate, ratio, seconds, server, spin
from mujoco_ros_msgs import srv
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, LaserScan
from support.models import ROOT
from support.ros import Client

CIRCLE = Twist(linear=Vector3(x=0.1), angular=Vector3(z=0.5))
STEPS = 250


@contextlib.contextmanager
def _fleet(count: int) -> Iterator[Client]:
    """On a grid of 1.5 m. The subscriptions are never read, so the client costs little."""
    rover = {
        "config": str(ROOT / "config/rover.yaml"),
        "MujocoPlugins.diff_drive.cmd_vel_timeout": 0,
    }
    entities: dict[str, Any] = {
        f"r{n}": rover | {"namespace": f"r{n}", "model": {"pose": [n % 7 * 1.5, n // 7 * 1.5, 0]}}
        for n in range(count)
    }
    with server(None, entities=entities, unpause=False, render_offscreen=False) as client:
        client.wait_for_model()
        for name in entities:
            client.publisher(Twist, f"/{name}/cmd_vel").publish(CIRCLE)
            for kind, topic in ((LaserScan, "scan"), (Imu, "imu"), (Odometry, "odom")):
                client.subscribe(kind, f"/{name}/{topic}", 1)
        client.step(STEPS)
        yield client


def _stepped(client: Client) -> None:
    client.step(STEPS)


def _in_real_time(client: Client) -> None:
    client.ok(srv.SetPause, "set_pause", paused=False)
    time.sleep(1)
    client.ok(srv.SetPause, "set_pause", paused=True)


def _cpu_seconds(client: Client, run: Callable[[Client], None]) -> float:
    """Of the server, for one simulated second."""
    process, start = client.process.process, client.now()
    before = sum(process.cpu_times()[:2])
    run(client)
    return (sum(process.cpu_times()[:2]) - before) / ((client.now() - start) / 1e9)


def fleet() -> Iterator[Row]:
    with _fleet(10) as ten:
        walls = [seconds(lambda: ten.step(STEPS)) for _ in range(9)]
        yield Row(
            "10 rovers with lidar and IMU, times real time",
            STEPS * 0.002 / statistics.median(walls),
            1,
        )
        with _fleet(50) as fifty:
            spin(fifty, 1)
            for pace, run in (("in real time", _in_real_time), ("at top speed", _stepped)):
                measures = [partial(_cpu_seconds, client, run) for client in (ten, fifty)]
                few, many = alternate(*measures, repeats=9)
                medians = statistics.median(few), statistics.median(many)
                yield Row(
                    f"50 rovers {pace}, CPU time for each, times that with 10",
                    ratio(many, few) / 5,
                    at_most=1.2,
                    detail="{:.2f} and {:.2f} s for 1 s".format(*medians),
                )
