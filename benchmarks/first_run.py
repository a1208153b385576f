"""The first `./dev run`: from a fresh clone to the demo's clock, beside the first release."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from harness import Row
from rosgraph_msgs.msg import Clock
from support.models import ROOT
from support.ros import Client, Process, own_domain

RELEASE = "420b5ba"
LIMIT_SECONDS = 3600
# What `./dev` has set for this process, and what would bring a cache.
INHERITED = (
    *("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "VIRTUAL_ENV"),
    *("_ROS_WHEELS_BOOTSTRAP_COMPLETE", "CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"),
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    lines: int

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s ({self.cpu_seconds:.0f} CPU s, {self.lines} lines)"


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _as_in_a_new_shell() -> list[str]:
    ours = (os.environ["VIRTUAL_ENV"], str(ROOT))
    path = [folder for folder in os.get_exec_path() if not folder.startswith(ours)]
    unset = [f"--unset={name}" for name in INHERITED]
    variables = ["MUJOCO_ROS_RUNTIME=embedded", "PIP_NO_CACHE_DIR=1", "CCACHE_DISABLE=1"]
    return ["env", *unset, f"PATH={os.pathsep.join(path)}", *variables]


def cost_at(commit: str) -> Cost:
    """The system packages are there already, for either commit."""
    with (
        tempfile.TemporaryDirectory() as folder,
        own_domain() as domain,
        closing(Client(domain)) as client,
    ):
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        subprocess.run(["git", "-C", clone, "switch", "--quiet", "--detach", commit], check=True)
        clocks: list[Clock] = []
        client.node.create_subscription(Clock, "/clock", clocks.append, 1)
        start, cpu_start = time.perf_counter(), _cpu_seconds_of_children()
        command = [*_as_in_a_new_shell(), clone / "dev", "run"]
        dev = Process(command, domain, Path(folder, "log"), LIMIT_SECONDS)
        try:
            while dev.popen.poll() is None and not client.node.count_publishers("/clock"):
                time.sleep(0.2)  # Spinning would take from the build.
            assert dev.popen.poll() is None, dev.output[-4000:]
            client.until(lambda: clocks, 120)
            seconds = time.perf_counter() - start
        finally:
            dev.stop()
        return Cost(seconds, _cpu_seconds_of_children() - cpu_start, dev.output.count("\n"))


def first_run() -> Iterator[Row]:
    now, then = cost_at("HEAD"), cost_at(RELEASE)
    yield Row(
        "the first ./dev run, to a running demo, times that of 0.1.0",
        now.seconds / then.seconds,
        at_most=0.5,
        detail=f"{now} against {then}",
    )
