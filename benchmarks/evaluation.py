"""What `mujoco-ros eval` adds to its episodes, and what a second worker gains."""

import runpy
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import Row, alternate, ratio
from support.models import ROOT, stock_urdf
from support.scenarios import mujoco_ros, results_in

POLICY = ROOT / "examples/pick_and_place.py"
EPISODES = 30
ROUNDS = 3


class Run(NamedTuple):
    """One whole command. `start` is the seconds that do not grow with the number of episodes."""

    start: float
    success_rate: float
    recording_bytes: int


def plain_loop(config: Path, settings: dict[str, str]) -> float:
    """Seconds for an episode in this process, without a recording, a worker or a report."""
    from mujoco_ros.gym import ScenarioEnv

    policy = runpy.run_path(str(POLICY))["Policy"]()
    with ScenarioEnv({"config": str(config), **settings}, pixels=False) as env:
        start = time.perf_counter()
        for seed in range(EPISODES):
            observation, _ = env.reset(seed=seed)
            policy.reset()
            is_over = False
            while not is_over:
                observation, _, terminated, truncated, _ = env.step(policy.act(observation))
                is_over = terminated or truncated
        return (time.perf_counter() - start) / EPISODES


def command(config: Path, settings: dict[str, str], workers: int, runs: list[Run]) -> float:
    """Seconds for an episode, from when each worker has finished one until the last."""
    with tempfile.TemporaryDirectory() as out:
        options = [f"{name}:={value}" for name, value in settings.items()]
        options += ["--seeds", f"0-{EPISODES - 1}", "--workers", str(workers), "--videos", "0"]
        start = time.perf_counter()
        done = mujoco_ros("eval", config, "--policy", f"{POLICY}:Policy", "--out", out, *options)
        whole = time.perf_counter() - start
        done.check_returncode()
        ends = sorted(file.stat().st_mtime for file in Path(out).glob("episodes/[0-9]*.json"))
        each = (ends[-1] - ends[workers - 1]) / (EPISODES - workers)
        size = Path(out, "episodes/0.mcap").stat().st_size
        runs.append(Run(whole - each * EPISODES, results_in(Path(out))["success_rate"], size))
    return each


def _rows(name: str, config: Path, settings: dict[str, str], most_workers: int) -> Iterator[Row]:
    runs: list[Run] = []
    commands = [partial(command, config, settings, n + 1, runs) for n in range(most_workers)]
    plain, one, *more = alternate(partial(plain_loop, config, settings), *commands, repeats=ROUNDS)
    detail = (
        f"{min(one):.3f} s, and {min(plain):.3f} s in a plain loop;"
        f" {runs[0].recording_bytes / 1e6:.2f} MB"
    )
    title = f"{name}: an episode of `eval` with one worker, over its own time"
    yield Row(title, ratio(one, plain), at_most=1.1, detail=detail)
    for two in more:
        yield Row(f"{name}: speed of two workers, over one", ratio(one, two), at_least=1.7)
    yield Row(f"{name}: seconds to start and end `eval`", min(run.start for run in runs))
    rate = min(run.success_rate for run in runs)
    yield Row(f"{name}: success rate of the shipped policy", rate, at_least=0.95)


def evaluation() -> Iterator[Row]:
    yield from _rows("arm", ROOT / "config/pick_and_place.yaml", {}, most_workers=2)
    panda = {"modelfile": str(stock_urdf("panda.urdf"))}
    yield from _rows("Panda", ROOT / "examples/pick_and_place_panda.yaml", panda, most_workers=1)
