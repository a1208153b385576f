"""One world of a recording, to which its writes are done again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import limits
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.native import stepper
from mujoco_ros.recording import rebuilding
from mujoco_ros.recording.drive_tables import DriveTables
from mujoco_ros.recording.fields import MOMENT, Level, fields_of, level_of
from mujoco_ros.recording.format import DRIVE_TABLES, Field, Moment
from mujoco_ros.recording.reader import StoredWorld, Write
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.simulation import Clock, Simulation
from mujoco_ros.world.world import World

_BATCH_SECONDS = 0.01
# Whole numbers that are no indices, and so need no check.
_NO_INDICES = ("contype", "conaffinity", "_group", "_priority")


class _Target:
    """Where the writes to one field go. Under another MuJoCo its array may have another shape, or
    be gone; then they go to a copy as it was recorded, from which the array is filled."""

    def __init__(self, field: Field, content: bytes, live: NDArray[Any] | None) -> None:
        self.level = level_of(field.name)
        is_of_model = field.name.startswith("model.")
        is_whole = field.dtype in ("<i4", "<i8")
        self.may_index = is_of_model and is_whole and not field.name.endswith(_NO_INDICES)
        self._live = live
        shape = (field.rows, field.columns)
        fits = live is not None and live.shape == shape and live.dtype.str == field.dtype
        self._array = (
            live if live is not None and fits else rebuilding.array_of(field, bytearray(content))
        )
        self._bytes = self._array.reshape(-1).view(np.uint8).data

    def write(self, offset: int, content: bytes) -> None:
        if self.level is None:
            raise ValueError("a write changes one of the model's sizes")
        self._bytes[offset : offset + len(content)] = content
        if self._live is not None and self._live is not self._array:
            rebuilding.fill(self._live, self._array)


class ReplayedWorld:
    """A world without a server. Its `sim` has no tasks; it holds the clocks, for the cameras."""

    def __init__(self, stored: StoredWorld) -> None:
        self.head = stored.head
        self.world = world = World(rebuilding.rebuild_model(stored), {})
        self.sim = Simulation(world, Clock(), 0)
        self.drive = DriveTables(world)
        self.model_edits = 0
        self._moment = np.zeros((1, len(Moment._fields)), np.int64)
        live = {MOMENT: self._moment} | fields_of(world.model, world.data)
        for name, array in rebuilding.stored_arrays(stored).items():
            if name in live and name.startswith((MOMENT, "data.")):
                rebuilding.fill(live[name], array)
        self._targets = [
            _Target(field, stored.contents[field.name], live.get(field.name))
            for field in stored.head.fields
        ]
        self._written: set[_Target] = set()
        self._check_sleep()
        self._tape = stepper.Tape(
            world.model._address, world.data._address, limits.RECORDING_BACKLOG_BYTES
        )
        world.stepper.set_tape(self._tape)

    def write(self, write: Write) -> None:
        """It counts from the next `take_up`."""
        if write.field < len(DRIVE_TABLES):
            self.drive.write(write.field, write.offset, write.content)
        else:
            target = self._targets[write.field - len(DRIVE_TABLES)]
            target.write(write.offset, write.content)
            self._written.add(target)

    def take_up(self) -> None:
        written, self._written = self._written, set()
        levels = {target.level for target in written}
        if any(target.may_index for target in written):
            rebuilding.load(rebuilding.binary_of(self.world.model))
        if levels & {Level.STATE, Level.DERIVED}:
            self._check_sleep()
        if levels & {Level.MODEL, Level.ASSET}:
            self.model_edits += 1
            self.sim.note_loan()
        self.drive.upload()
        if written:
            self.sim.outdate()

    def _check_sleep(self) -> None:
        """These are the only indices that a recording writes into the data."""
        model, data = self.world.model, self.world.data
        lists = (
            (data.body_awake_ind, data.nbody_awake),
            (data.parent_awake_ind, data.nparent_awake),
            (data.dof_awake_ind, data.nv_awake),
        )
        is_sound = 0 <= data.ntree_awake <= model.ntree and (data.tree_asleep < model.ntree).all()
        for indices, count in lists:
            used = indices[:count]
            is_sound &= 0 <= count <= len(indices) and ((used >= 0) & (used < len(indices))).all()
        if not is_sound:
            raise ValueError("its lists of the bodies that sleep are out of bounds")

    def step(self, most: int) -> tuple[int, bytes]:
        """Returns how many steps it took, which is 0 only if it diverged, and their digests."""
        self.world.stepper.advance(most, _BATCH_SECONDS, 0)
        self.sim.revision += 1
        steps, digests, _ = self._tape.take()
        return steps, digests

    def moment(self, steps: int) -> Moment:
        """After that many steps of the recording."""
        return Moment(*self._moment[0].tolist()).after(steps)

    @property
    def step_ns(self) -> int:
        return max(1, int(self._moment[0, Moment._fields.index("step_ns")]))

    def set_clocks(self, steps: int) -> None:
        moment = self.moment(steps)
        self.sim.clock.time_ns = moment.time_ns
        self.sim.episode = Episode(moment.seed, moment.episode, moment.episode_steps)

    def camera_settings(self, camera: str) -> dict[str, Any]:
        """Those of the run that this release knows."""
        recorded = self.head.cameras.get(camera, {})
        return {key: recorded[key] for key in recorded if key in CameraSettings.model_fields}

    def close(self) -> None:
        self.sim.close()
