"""An episode: the run from one reset to the next."""

import hashlib

from mujoco_ros.native import stepper
from mujoco_ros.world.world import Floats


class Episode:
    """The seed, the episode's number under that seed, and its steps: all that noise depends on."""

    def __init__(self, seed: int, number: int = 0, steps: int = 0) -> None:
        self.seed = seed
        self.number = number
        self.steps = steps
        self._keys: dict[str, int] = {}

    def advance(self, steps: int) -> None:
        self.steps += steps

    def key(self, stream: str) -> int:
        if stream not in self._keys:
            digest = hashlib.sha256(f"{self.seed}/{self.number}/{stream}".encode()).digest()
            self._keys[stream] = int.from_bytes(digest[:8], "little")
        return self._keys[stream]

    def gaussian(self, stream: str, count: int) -> Floats:
        return stepper.gaussian(self.key(stream), self.steps, count)
