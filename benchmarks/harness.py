"""Starts servers and baselines, and takes alternating measurements of them."""

import contextlib
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import psutil
import yaml
from support import models
from support.ros import Client, Process, own_domain, server_command

MODELS = {
    "humanoid": models.package_file("gymnasium", "envs/mujoco/assets/humanoid.xml"),
    "fetch": models.fetch(),
}
CAMERAS = {"humanoid": "track", "fetch": "external_camera_0"}
BASELINES = [sys.executable, Path(__file__).with_name("baselines.py")]
REPEATS = 25
WINDOW_SECONDS = 0.15
SETTLING_STEPS = 5000  # Both models are at rest by then, so every window does the same work.


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


def alternate(*measures: Callable[[], float], repeats: int = REPEATS) -> list[list[float]]:
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [list(column) for column in zip(*rounds, strict=True)]


def ratio(over: list[float], under: list[float]) -> float:
    """The median of the rounds' ratios: neighbours in time share the machine's mood."""
    return statistics.median(a / b for a, b in zip(over, under, strict=True))


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def bare_speed(path: Path) -> Callable[[], float]:
    """Measures simulated seconds a second of mj_step(model, data, n)."""
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    steps = int(
        SETTLING_STEPS
        * WINDOW_SECONDS
        / seconds(lambda: mujoco.mj_step(model, data, SETTLING_STEPS))
    )
    return lambda: steps * model.opt.timestep / seconds(lambda: mujoco.mj_step(model, data, steps))


@contextlib.contextmanager
def running(
    command: Callable[[Path], list[Any]], limit: int = 900, **variables: str
) -> Iterator[Client]:
    with (
        tempfile.TemporaryDirectory() as folder,
        own_domain() as domain,
        contextlib.closing(Client(domain)) as client,
    ):
        arguments = command(Path(folder))
        client.started = time.perf_counter()
        client.process = Process(arguments, domain, Path(folder, "log"), limit, **variables)
        try:
            yield client
        finally:
            client.process.process.send_signal(signal.SIGCONT)
            client.process.stop()


def server(
    model: Path | str | None, variables: dict[str, str] | None = None, **settings: Any
) -> Any:
    """`model` is a path, or MJCF."""

    def command(folder: Path) -> list[Any]:
        if isinstance(model, str):
            (folder / "model.xml").write_text(model)
        named = (
            {"modelfile": "model.xml" if isinstance(model, str) else str(model)} if model else {}
        )
        (folder / "config.yaml").write_text(yaml.safe_dump(named | settings))
        return server_command(f"config:={folder}/config.yaml")

    return running(command, **variables or {})


def baseline(*arguments: Any, **variables: str) -> Any:
    return running(lambda _: [*BASELINES, *arguments], **variables)


@contextlib.contextmanager
def beside(client: Client, *arguments: Any) -> Iterator[None]:
    """A baseline in the domain of that client."""
    log = client.process.log.with_name(arguments[0])
    process = Process([*BASELINES, *arguments], client.domain, log)
    try:
        yield
    finally:
        process.stop()


@contextlib.contextmanager
def one_core(*clients: Client) -> Iterator[None]:
    """For this process and those servers: two cores can differ by more than a server costs."""

    def allow(cores: set[int]) -> None:
        for process in (psutil.Process(), *(client.process.process for client in clients)):
            for thread in process.threads():
                with contextlib.suppress(ProcessLookupError):
                    os.sched_setaffinity(thread.id, cores)

    cores = os.sched_getaffinity(0)
    allow({min(cores)})
    try:
        yield
    finally:
        allow(cores)


def spin(client: Client, duration: float) -> None:
    end = time.perf_counter() + duration
    client.until(lambda: time.perf_counter() > end, duration + 60)
