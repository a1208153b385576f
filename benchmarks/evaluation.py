"""What `mujoco-ros eval` adds to its episodes, and what a second worker gains."""

import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Row, alternate, ratio, seconds
from support.models import ROOT
from support.scenarios import mujoco_ros, results_in

CONFIG, POLICY = ROOT / "config/pick_and_place.yaml", ROOT / "examples/pick_and_place.py"
EPISODES = 200
ROUNDS = 3


def plain_loop() -> None:
    """The same episodes in this process, without a recording, a worker or a report."""
    from mujoco_ros.gym import ScenarioEnv

    policy = runpy.run_path(str(POLICY))["Policy"]()
    with ScenarioEnv(CONFIG, pixels=False) as env:
        for seed in range(EPISODES):
            observation, _ = env.reset(seed=seed)
            policy.reset()
            is_over = False
            while not is_over:
                observation, _, terminated, truncated, _ = env.step(policy.act(observation))
                is_over = terminated or truncated


def whole_command(workers: int, rates: list[float]) -> None:
    with tempfile.TemporaryDirectory() as out:
        options = ["--seeds", f"0-{EPISODES - 1}", "--workers", workers, "--out", out]
        mujoco_ros("eval", CONFIG, "--policy", f"{POLICY}:Policy", *options).check_returncode()
        rates.append(results_in(Path(out))["success_rate"])


def evaluation() -> Iterator[Row]:
    rates: list[float] = []
    plain, one, two = alternate(
        lambda: seconds(plain_loop),
        lambda: seconds(lambda: whole_command(1, rates)),
        lambda: seconds(lambda: whole_command(2, rates)),
        repeats=ROUNDS,
    )
    detail = f"{EPISODES} episodes: {min(one):.1f} s, and {min(plain):.1f} s in a plain loop"
    yield Row(
        "`eval` with one worker, over the episodes' own time",
        ratio(one, plain),
        at_most=1.1,
        detail=detail,
    )
    detail = f"{min(two):.1f} s with two"
    yield Row("speed of two workers, over one", ratio(one, two), at_least=1.7, detail=detail)
    yield Row("success rate of the shipped policy", min(rates), at_least=0.95)
