"""The CPU painter beside the GL one: what a picture costs, and how alike the two are."""

import contextlib
import statistics
import struct
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Row, alternate, ratio, server, spin
from sensor_msgs.msg import Image
from support.models import mjcf, stock_urdf
from support.pictures import agreement, planes_of

from mujoco_ros import MujocoEnv

SIZE = {"width": 640, "height": 480}
LOOK = """
<statistic extent="1"/>
<visual><rgba haze="0.15 0.25 0.35 1"/></visual>
<asset>
  <texture type="skybox" builtin="gradient" rgb1="0.3 0.5 0.7" rgb2="0 0 0"
           width="512" height="3072"/>
  <texture name="tiles" type="2d" builtin="checker" mark="edge" rgb1="0.2 0.3 0.4"
           rgb2="0.1 0.2 0.3" markrgb="0.8 0.8 0.8" width="300" height="300"/>
  <material name="tiles" texture="tiles" texuniform="true" texrepeat="5 5" reflectance="0.2"/>
</asset>"""
FLOOR = (
    '<light pos="0 0 3" dir="0.2 0.1 -1" directional="true"/>'
    '<geom type="plane" size="0 0 0.05" material="tiles"/>'
)
# For each: its file, the height of its base, a point in its middle, and its size.
ROBOTS = {
    "Go2": ("go2.urdf", 0.43, (0, 0, 0.27), 0.6),
    "Panda": ("panda.urdf", 0, (0.1, 0, 0.55), 0.9),
    "SO-101": ("so101.urdf", 0, (0.13, 0, 0.15), 0.33),
}
DISTANCES = {"afar": 2.5, "close": 0.9}  # In robot sizes.


def _camera(name: str, middle: tuple[float, float, float], distance: float) -> str:
    x, y, z = (a + distance * b for a, b in zip(middle, (0.62, -0.7, 0.35), strict=True))
    return f'<camera name="{name}" pos="{x} {y} {z}" xyaxes="0.7 0.62 0 -0.232 0.262 0.935"/>'


def robot_scene(robot: str) -> tuple[str, dict[str, Any]]:
    """The world's MJCF, with a camera for each of DISTANCES, and the settings."""
    file, height, middle, size = ROBOTS[robot]
    cameras = "".join(_camera(name, middle, size * each) for name, each in DISTANCES.items())
    model = {"base": "fixed", "pose": f"0 0 {height}"}
    entity = {"modelfile": str(stock_urdf(file)), "model": model}
    return mjcf(FLOOR + cameras, LOOK), {"entities": {"robot": entity}}


@contextlib.contextmanager
def opened(world: str, settings: dict[str, Any], backend: str) -> Iterator[MujocoEnv]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "world.xml")).write_text(world)
        config = settings | {"render_backend": backend}
        with MujocoEnv(path, config=config, runtime_options={"timestep": 1e-9}) as env:
            yield env


def _cpu_seconds(env: MujocoEnv, camera: str, frames: int) -> float:
    """Of all threads, for the whole Python call that steps once and gives the images."""
    start = time.process_time()
    for _ in range(frames):
        env.step_and_observe(1, cameras=[camera])
    return (time.process_time() - start) / frames


def _against(own: list[float], other: list[float]) -> str:
    return f"{1e3 * statistics.median(own):.1f} against {1e3 * statistics.median(other):.1f} ms"


def painters() -> Iterator[Row]:
    found = []
    for robot in ROBOTS:
        scene = robot_scene(robot)
        with opened(*scene, "egl") as gl, opened(*scene, "cpu") as cpu:
            for camera in DISTANCES:
                for what, planes, target in (("depth and labels", 6, 8), ("all planes", 7, 6)):
                    for env in (gl, cpu):
                        env.set_parameters({"cam_config": {camera: SIZE | {"stream_type": planes}}})
                    frames = 1 if planes == 7 else 4
                    rounds = alternate(
                        partial(_cpu_seconds, gl, camera, frames),
                        partial(_cpu_seconds, cpu, camera, 4 * frames),
                        repeats=4,
                    )
                    theirs, own = (each[1:] for each in rounds)
                    work = f"{robot}, {camera}, {what}: `cpu`, times as fast as `egl`"
                    yield Row(work, ratio(theirs, own), target, detail=_against(own, theirs))
                found.append(agreement(planes_of(gl.camera(camera)), planes_of(cpu.camera(camera))))
    worst = "`cpu` against `egl`, the worst of those pictures"
    yield Row(f"{worst}: mean colour difference", max(each.color for each in found), at_most=3)
    yield Row(f"{worst}: % of labels equal", 100 * min(each.labels for each in found), 99.8)
    yield Row(f"{worst}: % of depths within 3 mm", 100 * min(each.depths for each in found), 99)


def _ball(resolution: int) -> str:
    """A mesh of about 2 x resolution² triangles."""
    mesh = f'<mesh name="ball" builtin="supersphere" params="{resolution} 1 1" scale=".3 .3 .3"/>'
    geom = '<geom type="mesh" mesh="ball" pos="0 0 0.3" contype="0" conaffinity="0"/>'
    return mjcf(FLOOR + geom + _camera("eye", (0, 0, 0.3), 1.2), f"{LOOK}<asset>{mesh}</asset>")


def triangles() -> Iterator[Row]:
    with opened(_ball(224), {}, "cpu") as few, opened(_ball(708), {}, "cpu") as many:
        for what, planes in (("depth and labels", 6), ("all planes", 7)):
            for env in (few, many):
                env.set_parameters({"cam_config": {"eye": SIZE | {"stream_type": planes}}})
            rounds = alternate(
                partial(_cpu_seconds, many, "eye", 4),
                partial(_cpu_seconds, few, "eye", 4),
                repeats=6,
            )
            more, less = (each[1:] for each in rounds)
            work = f"`cpu`, {what}: a million triangles, times 100,000"
            yield Row(work, ratio(more, less), at_most=4, detail=_against(more, less))


def _stamp(serialized: bytes) -> int:
    """Of an image that is left as bytes, so that this process takes little of the two cores."""
    seconds, nanoseconds = struct.unpack_from("<iI", serialized, 4)
    return seconds * 10**9 + nanoseconds


def two_cameras() -> Iterator[Row]:
    world, settings = robot_scene("Panda")
    each = SIZE | {"stream_type": ["rgb", "depth"], "frequency": 30}
    cameras = dict.fromkeys(DISTANCES, each)
    with server(world, render_backend="cpu", cam_config=cameras, **settings) as client:
        streams: list[list[int]] = []
        for topic in (f"{camera}/{plane}" for camera in cameras for plane in ("rgb", "depth")):
            streams.append(stamps := [])
            client.node.create_subscription(
                Image,
                client.name(f"cameras/{topic}/image_raw"),
                lambda image, stamps=stamps: stamps.append(_stamp(image)),
                10,
                raw=True,
            )
        client.until(lambda: min(map(len, streams)) > 30)
        for stamps in streams:
            stamps.clear()
        start, wall_start = client.now(), time.perf_counter()
        spin(client, 10)
        factor = (client.now() - start) / 1e9 / (time.perf_counter() - wall_start)
    due = sum(round((stamps[-1] - stamps[0]) * 30e-9) + 1 for stamps in streams)
    work = "Panda, two 640x480 RGB-D cameras at 30 Hz on `cpu`, over ROS"
    yield Row(f"{work}: real-time factor", factor, 0.98)
    yield Row(f"{work}: images lost", due - sum(map(len, streams)), at_most=0, detail=f"of {due}")
