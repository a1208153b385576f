"""What recording a run costs."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import MODELS, Row, alternate, one_core, ratio
from support.models import stock_urdf

from mujoco_ros import MujocoEnv

ROUNDS = 30
WINDOW_SECONDS = 0.5  # Two of the recorder's writes.
_STORING_SECONDS = 0.1  # For the model, which is stored once.


def _speed(env: MujocoEnv, work: Callable[[int], object], file: Path | None) -> float:
    """Calls in a second of the whole process's CPU time, to the end of the writing."""
    env.reset()
    if file is not None:
        env.start_recording(file, overwrite=True)
        _wait_until_idle()
    start, calls = time.process_time(), 0
    while time.process_time() < start + WINDOW_SECONDS:
        work(calls)
        calls += 1
    if file is not None:
        env.stop_recording()
    return calls / (time.process_time() - start)


def _wait_until_idle() -> None:
    busy = True
    while busy:
        start = time.process_time()
        time.sleep(_STORING_SECONDS)
        busy = time.process_time() - start > _STORING_SECONDS / 100


def _row(name: str, env: MujocoEnv, work: Callable[[int], object]) -> Row:
    with tempfile.TemporaryDirectory() as folder, one_core():
        file = Path(folder, "run.mcap")
        measures = (lambda: _speed(env, work, file), lambda: _speed(env, work, None))
        recorded, plain = alternate(*measures, repeats=ROUNDS)
    detail = f"{1e6 / statistics.median(plain):.0f} us a call"
    return Row(
        f"{name}, recorded, share of the speed without", ratio(recorded, plain), 0.95, None, detail
    )


def recording() -> Iterator[Row]:
    with MujocoEnv(MODELS["fetch"]) as env:
        yield _row("fetch: step(100)", env, lambda _: env.step(100))
    with MujocoEnv(stock_urdf("panda.urdf")) as env:
        joints = [f"panda_joint{number}" for number in range(1, 8)]

        def command(call: int) -> None:
            env.step_and_observe(10, joints=dict.fromkeys(joints, -0.2 - call % 500 / 1000))

        yield _row("Panda: step_and_observe(10) with 7 targets", env, command)
