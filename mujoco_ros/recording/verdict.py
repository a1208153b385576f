"""Replays a whole recording in a child process, which is all that a hostile one can bring down."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.recording.format import RecordingError
from mujoco_ros.recording.replay import Replay


@dataclass(frozen=True)
class Verdict:
    """How a replay went. `steps`, `time` in seconds and `qpos` are those at its end."""

    identical: bool
    steps: int
    time: float
    qpos: list[float]
    first_difference: dict[str, Any] | None  # Its `step` and its `quantity`.
    version_differences: dict[str, dict[str, str]]
    complete: bool


def run(path: str) -> dict[str, Any]:
    """In the child process. The alarm ends it if a record or a step never does."""
    signal.alarm(limits.STALL_SECONDS)
    with Replay(path) as replay:
        while not replay.ended:
            signal.alarm(limits.STALL_SECONDS)
            replay.advance_briefly()
        verdict = Verdict(
            identical=replay.difference is None,
            steps=replay.steps,
            time=replay.elapsed_ns / 1e9,
            qpos=replay.world.data.qpos.tolist(),
            first_difference=replay.difference._asdict() if replay.difference else None,
            version_differences=replay.version_differences,
            complete=replay.is_complete,
        )
    return vars(verdict)


def check(path: str | os.PathLike[str]) -> Verdict:
    job = Job(
        __name__,
        (os.fspath(path),),
        activity="replaying it",
        memory_bytes=limits.LOAD_MEMORY_BYTES,
        crash_advice=f"it is damaged, or one of its steps takes over {limits.STALL_SECONDS} s",
        memory_advice="is it damaged?",
    )
    try:
        return Verdict(**Containment().run(Path(path), job))
    except ModelError as error:
        place = f"{Path(path)}: "
        raise RecordingError(str(error).replace(place + place, place, 1)) from None
