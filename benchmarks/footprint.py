"""Start-up time and memory."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from harness import MODELS, Row, alternate, baseline, ratio, server, spin
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from support.models import ROOT


def _mebibytes(client: Any) -> float:
    return client.process.process.memory_info().rss / 2**20


def start() -> Iterator[Row]:
    path, memory = MODELS["humanoid"], []

    def first_clock(process: Any) -> float:
        with process as client:
            client.subscribe(Clock, "/clock", 1)
            took = time.perf_counter() - client.started
            spin(client, 0.3)
            memory.append(_mebibytes(client))
        return took

    # Both run from cached bytecode, as every start but a user's first does.
    with tempfile.TemporaryDirectory() as cache:
        cached = {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        measures = (
            lambda: first_clock(server(path, cached, render_offscreen=False)),
            lambda: first_clock(baseline("minimal_start", path, **cached)),
        )
        alternate(*measures, repeats=1)
        memory.clear()
        ours, theirs = alternate(*measures)
    for what, own, other, unit in (
        ("start to the first /clock", ours, theirs, "s"),
        ("memory without cameras", memory[::2], memory[1::2], "MiB"),
    ):
        detail = f"{statistics.median(own):.3g} against {statistics.median(other):.3g} {unit}"
        yield Row(f"{what}, times a minimal script", ratio(own, other), at_most=1.3, detail=detail)


def growth(minutes: float) -> Iterator[Row]:
    with server(None, config=str(ROOT / "config/demo.yaml")) as client:
        client.wait_for_model()
        for plane in ("workspace_cam/rgb", "workspace_cam/depth", "wrist/rgb"):
            client.node.create_subscription(
                Image, client.name(f"cameras/{plane}/image_raw"), lambda _: None, 1, raw=True
            )
        spin(client, 20)
        before = _mebibytes(client)
        spin(client, 60 * minutes)
        detail = f"from {before:.0f} MiB"
        yield Row(
            f"memory growth of the demo with cameras in {minutes:g} min, %",
            100 * (_mebibytes(client) / before - 1),
            at_most=3,
            detail=detail,
        )
