"""An episode: the run from one reset to the next."""

import hashlib
from dataclasses import dataclass, field

from mujoco_ros.native import stepper
from mujoco_ros.world.world import Floats


@dataclass
class Score:
    """What was drawn for an episode, and how it stands under a scenario.

    `true_since` has the episode time from which each condition with a `hold` has been true.
    """

    drawn: dict[str, float] = field(default_factory=dict)
    true_since: dict[str, int] = field(default_factory=dict)
    outcome: str = "running"
    end_ns: int = 0
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.outcome != "running"

    def end(self, outcome: str, now_ns: int, reason: str = "") -> None:
        self.outcome = outcome
        self.end_ns = now_ns
        self.reason = reason


class Episode:
    """The seed, the episode's number under that seed, and its steps: all that noise depends on."""

    def __init__(
        self, seed: int, number: int = 0, steps: int = 0, score: Score | None = None
    ) -> None:
        self.seed = seed
        self.number = number
        self.steps = steps
        self.score = score or Score()
        self._keys: dict[str, int] = {}

    def advance(self, steps: int) -> None:
        self.steps += steps

    def _bits(self, stream: str) -> int:
        digest = hashlib.sha256(f"{self.seed}/{self.number}/{stream}".encode()).digest()
        return int.from_bytes(digest[:8], "little")

    def key(self, stream: str) -> int:
        if stream not in self._keys:
            self._keys[stream] = self._bits(stream)
        return self._keys[stream]

    def uniform(self, stream: str) -> float:
        """From 0 up to 1, and the same throughout the episode."""
        return (self._bits(stream) >> 11) / 2**53

    def gaussian(self, stream: str, count: int) -> Floats:
        return stepper.gaussian(self.key(stream), self.steps, count)
