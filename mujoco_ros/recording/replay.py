"""Simulates a recorded run again. It runs MuJoCo and the stepper, and no code of the file's."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.native import stepper
from mujoco_ros.recording import format
from mujoco_ros.recording.drawing import Drawing
from mujoco_ros.recording.format import RecordingError
from mujoco_ros.recording.reader import (
    Block,
    Inputs,
    Message,
    Reader,
    StoredWorld,
    Write,
    damage_in,
)
from mujoco_ros.recording.replayed_world import ReplayedWorld
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.world.world import Floats, World


class Difference(NamedTuple):
    """The first step, counted from 1, after which `qpos`, `qvel` or `act` was not as recorded."""

    step: int
    quantity: str


class Replay:
    """A position in a recording, which only moves forward. It is for one thread.

    Wherever it stops, all that was written before the next step has been written. So the state is
    the one that a policy saw there, and the commands are those that it answered with.
    `on_input` and `on_message` are called in order, at the latest when their step is reached.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        on_input: Callable[[dict[str, Any]], None] | None = None,
        on_message: Callable[[Message], None] | None = None,
        render_backend: str = "fastest",
    ) -> None:
        self.path = Path(path)
        self.steps = 0
        self.elapsed_ns = 0  # Simulated time since the recording began.
        self.worlds = 0  # How many models have been active.
        self.ended = False
        self.difference: Difference | None = None
        self._on_input = on_input
        self._on_message = on_message
        self._drawing = Drawing(render_backend)
        self._reader = Reader(self.path)
        self._records = self._reader.records()
        self._replayed: ReplayedWorld | None = None
        self._block = Block(0, b"", iter(()))
        self._done = 0  # Of the block's steps.
        self._next_write: Write | None = None
        stepper.collect_warnings()  # Or MuJoCo would write them into a file.
        try:
            with damage_in(self.path):
                self._settle()
            if self._replayed is None:
                raise RecordingError(f"{self.path}: it ends before its first model does")
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Replay":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._records.close()
        self._reader.close()
        self._drawing.close()
        if self._replayed is not None:
            self._replayed.close()

    @property
    def replayed(self) -> ReplayedWorld:
        if self._replayed is None:
            raise ValueError("it has steps before its first model")
        return self._replayed

    @property
    def world(self) -> World:
        """To be read only. A reload or a spawn brings another."""
        return self.replayed.world

    @property
    def time_ns(self) -> int:
        return self.replayed.moment(self.steps).time_ns

    @property
    def versions(self) -> dict[str, str]:
        return self._reader.versions

    @property
    def version_differences(self) -> dict[str, dict[str, str]]:
        return {
            name: {"recorded": self.versions[name], "here": here}
            for name, here in format.versions().items()
            if self.versions[name] != here
        }

    @property
    def is_complete(self) -> bool:
        """False if its writer was killed, or ran out of disk."""
        return self._reader.is_complete

    @property
    def settings(self) -> dict[str, Any]:
        """As they were given for the present model, by their dotted names."""
        return self.replayed.head.settings

    @property
    def cameras(self) -> list[str]:
        return list(self.world.names.ids("camera"))

    def positions(self, joints: Sequence[str]) -> Floats:
        ids = list(map(self.world.names.find_scalar_joint, joints))
        return np.array(self.world.data.qpos[self.world.model.jnt_qposadr[ids]])

    def targets(self, joints: Sequence[str]) -> Floats:
        """The position targets for the next step. NaN for a joint that has none."""
        ids = map(self.world.names.find_scalar_joint, joints)
        return np.array([self.replayed.drive.position_target(joint) for joint in ids])

    def speeds_or_efforts(self, joints: Sequence[str]) -> Floats:
        """The commands of the joints that have no position target. NaN for the others."""
        ids = map(self.world.names.find_scalar_joint, joints)
        return np.array([self.replayed.drive.speed_or_effort(joint) for joint in ids])

    def refresh(self) -> None:
        """Computes poses, forces and sensors in the data, as mj_forward would."""
        self.replayed.sim.refresh(Stage.FORCES)

    def draw(
        self, camera: str, width: int | None = None, height: int | None = None
    ) -> NDArray[np.uint8]:
        """An RGB image, `(height, width, 3)`. A side that is not given is as it was in the run."""
        self.replayed.set_clocks(self.steps)
        return self._drawing.draw(self.replayed, camera, (width, height))

    def at_rate(self, rate: float) -> Iterator[None]:
        """Stops here, and then at the first step at or after each period, until the end."""
        start, period = self.elapsed_ns, Fraction(10**9) / Fraction(str(rate))
        for count in itertools.count():
            due = start + count * period
            while self.elapsed_ns < due and not self.ended:
                self._advance_some(-((self.elapsed_ns - due) // self.replayed.step_ns))
            if self.elapsed_ns < due:
                return
            yield

    def advance(self, steps: int) -> int:
        """Returns how many it took, which is fewer only at the end."""
        start = self.steps
        while self.steps < start + steps and not self.ended:
            self._advance_some(start + steps - self.steps)
        return self.steps - start

    def advance_briefly(self) -> None:
        """By as many steps as take a few milliseconds, and at least one."""
        self._advance_some(self._block.steps)

    def _advance_some(self, most: int) -> None:
        until = self._block.steps if self._next_write is None else self._next_write.step
        steps, digests = self.replayed.step(min(most, until - self._done))
        self._compare(digests)
        self._done += steps
        self.steps += steps
        self.elapsed_ns += steps * self.replayed.step_ns
        if not steps:  # It has diverged where the run did not.
            self.difference = self.difference or Difference(self.steps + 1, "qpos")
            self.ended = True
            return
        with damage_in(self.path):
            self._settle()

    def _compare(self, digests: bytes) -> None:
        start = self._done * format.DIGEST_BYTES
        recorded = self._block.digests[start : start + len(digests)]
        if self.difference is None and digests != recorded:
            differs = np.frombuffer(digests, "<u2") != np.frombuffer(recorded, "<u2")
            step, quantity = divmod(int(differs.argmax()), len(format.DIGESTED))
            self.difference = Difference(self.steps + step + 1, format.DIGESTED[quantity])

    def _settle(self) -> None:
        """Reads on, up to the next step or the end."""
        while not self.ended:
            while (write := self._next_write) is not None and write.step == self._done:
                self.replayed.write(write)
                self._next_write = next(self._block.writes, None)
            if write is not None and not self._done < write.step <= self._block.steps:
                raise ValueError("its writes are out of order")
            if self._done < self._block.steps:
                break
            self._read_record()
        if self._replayed is not None:
            self._replayed.take_up()

    def _read_record(self) -> None:
        record = next(self._records, None)
        if record is None:
            self.ended = True
        elif isinstance(record, Block):
            self._block, self._done = record, 0
            self._next_write = next(record.writes, None)
        elif isinstance(record, StoredWorld):
            self._replace_world(record)
        elif isinstance(record, Inputs) and self._on_input is not None:
            for given in record.parse():
                self._on_input(given)
        elif isinstance(record, Message) and self._on_message is not None:
            self._on_message(record)

    def _replace_world(self, stored: StoredWorld) -> None:
        try:
            replayed = ReplayedWorld(stored)
        except ValueError as error:
            advice = ""
            if other := self.version_differences.get("mujoco"):
                advice = f"; it was recorded with MuJoCo {other['recorded'][:20]}, so install that"
            reason = " ".join(str(error).split())
            raise RecordingError(f"{self.path}: its model is refused: {reason}{advice}") from None
        if self._replayed is not None:
            self._replayed.close()
        self._replayed = replayed
        self.worlds += 1
