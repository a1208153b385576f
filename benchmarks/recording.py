"""What recording a run costs, in CPU time."""

import contextlib
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import MODELS, Row, alternate, one_core, ratio
from support.models import stock_urdf

from mujoco_ros import MujocoEnv
from mujoco_ros.recording.format import RecordingError
from mujoco_ros.recording.reader import Reader, StoredWorld

ROUNDS = 100
JOINTS = [f"panda_joint{number}" for number in range(1, 8)]


def _step(env: MujocoEnv) -> None:
    for _ in range(10):
        env.step(100)


def _command(env: MujocoEnv) -> None:
    for call in range(100):
        env.step_and_observe(10, joints=dict.fromkeys(JOINTS, -0.2 - call / 997))


def _holds_the_model(file: Path) -> bool:
    """It is stored once, and that is not a cost of each step."""
    with contextlib.suppress(RecordingError), contextlib.closing(Reader(file)) as reader:
        return any(isinstance(record, StoredWorld) for record in reader.records())
    return False


def _seconds(work: Callable[[], None], writer: int) -> float:
    """Of all threads but the writer's, which works when it will."""
    start = time.process_time() - time.clock_gettime(writer)
    work()
    return time.process_time() - time.clock_gettime(writer) - start


def _share(name: str, model: Path, work: Callable[[MujocoEnv], None]) -> Row:
    with contextlib.ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "run.mcap")
        recorded = stack.enter_context(MujocoEnv(model, config={"record": file}))
        plain = stack.enter_context(MujocoEnv(model))
        while not _holds_the_model(file):
            time.sleep(0.2)
        (thread,) = [thread for thread in threading.enumerate() if thread.name == "recorder"]
        writer = time.pthread_getcpuclockid(thread.ident)
        start = time.clock_gettime(writer)
        measures = [partial(_seconds, partial(work, env), writer) for env in (recorded, plain)]
        with one_core():
            with_it, without = alternate(*measures, repeats=ROUNDS)
        writing = (time.clock_gettime(writer) - start) / sum(without)
    share, detail = 1 / (ratio(with_it, without) + writing), f"the writing takes {writing:.1%}"
    return Row(f"{name}, recorded, share of the speed without", share, 0.95, detail=detail)


def _storing(name: str, env: MujocoEnv) -> Row:
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "run.mcap")
        for _ in range(5):
            start = time.process_time()
            env.start_recording(file, overwrite=True)
            env.stop_recording()
            seconds.append(time.process_time() - start)
        detail = f"{file.stat().st_size / 2**20:.1f} MiB"
    again = statistics.median(seconds[1:])
    return Row(f"{name}: CPU seconds to store the model again", again, detail=detail)


def recording() -> Iterator[Row]:
    panda = stock_urdf("panda.urdf")
    yield _share("fetch: step(100)", MODELS["fetch"], _step)
    yield _share("Panda: step_and_observe(10) with 7 targets", panda, _command)
    with MujocoEnv(panda) as env:
        yield _storing("Panda", env)
