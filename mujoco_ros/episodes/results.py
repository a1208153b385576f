"""The folder of an evaluation: its episodes as they finish, and `results.json`."""

import collections
import contextlib
import fcntl
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.episodes.job import ACTIONS, LOG, RECORDING, EpisodeResult
from mujoco_ros.errors import RequestError

RESULTS, REPORT = "results.json", "report.html"
_EPISODES, _SUBJECT = "episodes", "subject.json"
_Z = 1.959963984540054  # Of a normal distribution's middle 95%.


class ScenarioSummary(BaseModel):
    """What a data set needs to know. `action` names the numbers of a Python policy's actions."""

    instruction: str
    control_rate: float = Field(gt=0)
    cameras: list[str]
    render_backend: str
    joints: list[str]
    actuators: list[str]
    action: list[str]


class Results(BaseModel):
    """The content of `results.json`. It is not `complete` if the run was cut off."""

    format: Literal[1] = 1
    success_rate: float
    interval: tuple[float, float]
    outcomes: dict[str, int]
    complete: bool
    config: str
    settings: dict[str, str]
    policy: str
    command: str
    versions: dict[str, str]
    scenario: ScenarioSummary
    episodes: list[EpisodeResult]


def wilson_interval(successes: int, count: int) -> tuple[float, float]:
    """Unlike the normal approximation, it stays true near 0 and 1."""
    if not count:
        return 0.0, 1.0
    middle = (successes + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(successes * (count - successes) / count + _Z**2 / 4) / (count + _Z**2)
    return middle - half if successes else 0.0, middle + half if successes < count else 1.0


def count_outcomes(episodes: Sequence[EpisodeResult]) -> dict[str, int]:
    counts = collections.Counter(episode.outcome for episode in episodes)
    return {name: counts[name] for name in ("success", "failure", "timeout", "error")}


def write_whole(path: Path, text: str) -> None:
    """A reader finds the old content or the new, whenever the writer is killed."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8", errors="replace")
    os.replace(partial, path)


def read_results(folder: Path) -> Results:
    path = folder / RESULTS
    try:
        return Results.model_validate_json(paths.read_bytes(path, limits.RESULTS_BYTES))
    except OSError as error:
        raise RequestError(
            f"{path}: {error.strerror}; name the folder that `mujoco-ros eval --out` has filled"
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its text"
        raise RequestError(f"{path}: not the results of `eval`: {place}: {first['msg']}") from None


class ResultFolder:
    """Each finished episode is a file of its own in it, so that a run can be taken up again."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    @contextlib.contextmanager
    def claimed(self, subject: Mapping[str, str]) -> Iterator[None]:
        """`subject` has digests of what is evaluated. Episodes of another are never mixed in."""
        episodes = self.path / _EPISODES
        known = episodes / _SUBJECT
        if not known.exists():
            for name in (RESULTS, REPORT):
                if (self.path / name).exists():
                    raise RequestError(
                        f"{self.path / name} would be overwritten; use another --out"
                    )
            if episodes.is_dir() and any(episodes.glob("[!.]*")):
                raise RequestError(f"{episodes} is not empty; use another --out")
        episodes.mkdir(parents=True, exist_ok=True)
        with (episodes / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RequestError(f"{self.path}: another evaluation is writing there") from None
            if any(episodes.glob("[0-9]*.json")):
                self._check_subject(known, subject)
            write_whole(known, json.dumps(subject))
            yield

    def _check_subject(self, known: Path, subject: Mapping[str, str]) -> None:
        try:
            earlier = dict(json.loads(known.read_bytes()))
        except (TypeError, ValueError):
            raise RequestError(f"{known} is damaged; use another --out") from None
        if changed := [part for part in subject if earlier.get(part) != subject[part]]:
            parts = " and the ".join(changed)
            raise RequestError(
                f"{self.path} holds episodes from before a change of the {parts};"
                " use another --out, or delete that folder"
            )

    def stem(self, seed: int) -> Path:
        return self.path / _EPISODES / str(seed)

    def finished(self, seed: int) -> EpisodeResult | None:
        """One that a power cut has left damaged counts as not played."""
        try:
            return EpisodeResult.model_validate_json(
                self.stem(seed).with_suffix(".json").read_bytes()
            )
        except (FileNotFoundError, ValidationError):
            return None

    def keep(self, result: EpisodeResult) -> EpisodeResult:
        """Returns it with the paths of its files."""
        stem = self.stem(result.seed)
        files = {"recording": RECORDING, "actions": ACTIONS, "log": LOG}
        present = {
            field: f"{_EPISODES}/{stem.name}{suffix}"
            for field, suffix in files.items()
            if stem.with_suffix(suffix).exists()
        }
        reason = result.reason[:2000].encode(errors="replace").decode()
        result = result.model_copy(update={**present, "reason": reason})
        write_whole(stem.with_suffix(".json"), result.model_dump_json())
        return result
