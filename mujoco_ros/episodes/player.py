"""What plays episodes within a worker's process."""

from pathlib import Path
from typing import Protocol

from mujoco_ros.core.operations.outcomes import Outcome
from mujoco_ros.episodes.job import EpisodeResult


class Reporter(Protocol):
    """A player's line to the process that watches over it."""

    def expect(self, seconds: float) -> None:
        """All is well, and it will be heard from again within this time."""

    def begin(self, drawn: dict[str, float]) -> None:
        """The episode has been set up with these values."""


class Player(Protocol):
    """`model` is the digest of the model that it has loaded."""

    model: str

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        """The episode's files go to `stem` with their suffixes."""

    def close(self) -> None: ...


def result_of(outcome: Outcome, problem: str = "") -> EpisodeResult:
    """With a `problem`, the episode is an error, however it stands."""
    return EpisodeResult.model_validate(
        {
            "seed": outcome.seed,
            "outcome": "error" if problem else outcome.outcome,
            "time": outcome.time,
            "reason": problem or outcome.reason,
            "drawn": outcome.drawn,
        }
    )
