"""How fast cameras draw, beside mujoco.Renderer, and whether their frames arrive."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import mujoco
from harness import CAMERAS, MODELS, Row, alternate, ratio, server, spin
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from support.models import ROOT, mjcf, package_file
from support.ros import stamp

from mujoco_ros import MujocoEnv

FRAMES = 4


def _renderer_seconds(
    renderer: mujoco.Renderer, data: mujoco.MjData, camera: str, rgb: bool
) -> float:
    start = time.perf_counter()
    for _ in range(FRAMES):
        renderer.update_scene(data, camera)
        if rgb:
            renderer.render()
        for plane in ("depth", "segmentation"):
            getattr(renderer, f"enable_{plane}_rendering")()
            renderer.render()
            getattr(renderer, f"disable_{plane}_rendering")()
    return (time.perf_counter() - start) / FRAMES


def _own_seconds(env: MujocoEnv, camera: str) -> float:
    start = time.perf_counter()
    for _ in range(FRAMES):
        env.step_and_observe(1, cameras=[camera])
    return (time.perf_counter() - start) / FRAMES


class _Case(NamedTuple):
    """One way to draw, and how many times as fast as mujoco.Renderer it has to be."""

    what: str
    backend: str
    planes: int
    quality: str
    target: float


_GEOMETRY = _Case("depth and segmentation", "any", 6, "model", 3)


def _compare(name: str, path: Path, camera: str, case: _Case) -> Row:
    model = mujoco.MjModel.from_xml_path(str(path))
    model.vis.global_.offwidth, model.vis.global_.offheight = 720, 480
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    config = {
        "render_backend": case.backend,
        "cam_config": {camera: {"stream_type": case.planes, "quality": case.quality}},
    }
    with (
        MujocoEnv(path, config=config, runtime_options={"timestep": 1e-9}) as env,
        mujoco.Renderer(model, 480, 720) as renderer,
    ):
        rounds = alternate(
            partial(_renderer_seconds, renderer, data, camera, case.planes == 7),
            partial(_own_seconds, env, camera),
            repeats=6 if case.planes == 7 else 16,
        )
    theirs, own = (each[1:] for each in rounds)
    return Row(
        f"{name}, 720x480, {case.what}, times mujoco.Renderer",
        ratio(theirs, own),
        case.target,
        detail=" against ".join(
            f"{1e3 * statistics.median(each):.1f} ms" for each in (own, theirs)
        ),
    )


def drawing() -> Iterator[Row]:
    for name, path in MODELS.items():
        for case in (
            _Case("all three planes", "any", 7, "model", 1.15 if name == "humanoid" else 1.7),
            _GEOMETRY,
            _Case("all three at quality fast (another picture)", "any", 7, "fast", 3),
            _Case("all three planes on `cpu`", "cpu", 7, "model", 3),
        ):
            yield _compare(name, path, CAMERAS[name], case)
    ant = package_file("gymnasium", "envs/mujoco/assets/ant.xml")
    yield _compare("ant", ant, "track", _GEOMETRY)


def delivery() -> Iterator[Row]:
    scene = mjcf(
        '<camera name="eye"/><geom type="box" size="0.2 0.2 0.2" pos="0 0 -3"/>',
        '<visual><quality offsamples="0"/></visual>',
    )
    with server(
        scene, cam_config={"eye": {"width": 1280, "height": 720, "frequency": 30}}
    ) as client:
        stamps: list[int] = []
        topic = client.name("cameras/eye/rgb/image_raw")
        client.node.create_subscription(
            Image, topic, lambda image: stamps.append(stamp(image)), qos_profile_sensor_data
        )
        client.until(lambda: len(stamps) > 30)
        stamps.clear()
        spin(client, 10)
    sent = round((stamps[-1] - stamps[0]) * 30e-9) + 1
    yield Row(
        "720p at 30 Hz to a best-effort subscriber, % lost",
        100 * (1 - len(stamps) / sent),
        at_most=1,
        detail=f"of {sent}",
    )


def demo() -> Iterator[Row]:
    planes = [f"workspace_cam/{at}" for at in ("rgb", "depth", "segmented")] + [
        "wrist/rgb",
        "wrist/depth",
    ]
    with server(None, config=str(ROOT / "config/demo.yaml")) as client:
        received = [client.subscribe(Image, f"cameras/{plane}/image_raw", 10) for plane in planes]
        spin(client, 1)
        start, before = (client.now(), time.perf_counter()), sum(map(len, received))
        spin(client, 5)
        simulated = (client.now() - start[0]) / 1e9
        factor, rate = (
            simulated / (time.perf_counter() - start[1]),
            (sum(map(len, received)) - before) / 5 / simulated,
        )
    yield Row(
        "the demo with all five image streams, real-time factor",
        factor,
        0.98,
        detail=f"{rate:.1f} of 15 Hz",
    )
