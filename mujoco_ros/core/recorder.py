"""Follows a server for its recording: its models, its clocks and its inputs."""

import logging
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from mujoco_ros.core.inputs import Applied, Door, Input, Kind
from mujoco_ros.core.loader import Loader
from mujoco_ros.core.ros_side import RosSide
from mujoco_ros.core.scene import Scene
from mujoco_ros.errors import StateError
from mujoco_ros.recording.as_json import as_json
from mujoco_ros.recording.assets import Assets
from mujoco_ros.recording.format import Moment
from mujoco_ros.recording.mcap_file import McapFile
from mujoco_ros.recording.world_tape import WorldTape
from mujoco_ros.recording.writer import Writer
from mujoco_ros.sim.loop import PhysicsLoop
from mujoco_ros.sim.simulation import Clock, Simulation

_LOCKSTEP = "step_and_observe"


class _Timeline:
    """A recording's steps, and its log time: ROS time, which runs on where that is rewound."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.first_step = clock.steps
        self._rewound_ns = 0
        self._last: Moment | None = None

    def now(self) -> tuple[int, int]:
        """Any thread."""
        return self._clock.time_ns + self._rewound_ns, self._clock.steps - self.first_step

    def mark(self, sim: Simulation) -> Moment:
        steps, time_ns, episode = self.now()[1], self._clock.time_ns, sim.episode
        if self._last is not None:
            self._rewound_ns += max(0, self._last.after(steps).time_ns - time_ns)
        self._last = Moment(
            steps=steps,
            time_ns=time_ns,
            episode_ns=sim.schedule.now_ns,
            episode_steps=episode.steps,
            step_ns=sim.step_ns,
            seed=episode.seed,
            episode=episode.number,
        )
        return self._last


def _listed(step: int, value: Input) -> bytes:
    kind, name, payload = value
    if name == _LOCKSTEP:
        payload = (payload[0], payload[1].brief(), payload[2])
    return as_json({"step": step, "kind": kind.value, "name": name, "payload": payload})


def _can_wait(value: Input) -> bool:
    """Frequent inputs take much less time when they are listed together. But a sender may fill
    its arrays anew, so an input that can hold one is listed at once."""
    if value.name == _LOCKSTEP:
        return not value.payload[1].mocap
    return value.name == "step" or value.kind is Kind.MESSAGE


def _has_user_plugins(scene: Scene) -> bool:
    modules = (type(hosted.plugin).__module__ for hosted in scene.host.plugins)
    return not all(module.startswith("mujoco_ros_plugins.") for module in modules)


class Recorder:
    """The recording of one server, if it has one. Physics thread, unless a method says otherwise.

    `only_reads` tells the inputs that are left out.
    """

    def __init__(
        self,
        loop: PhysicsLoop,
        loader: Loader,
        door: Door,
        only_reads: Callable[[Input], bool],
        log: logging.Logger,
    ) -> None:
        self._loop = loop
        self._loader = loader
        self._door = door
        self._only_reads = only_reads
        self._log = log
        self._writer: Writer | None = None
        self._ending: list[Writer] = []
        self._unreported: Future[None] | None = None  # The outcome of one that has failed.
        self._ros_side: RosSide | None = None
        self._timeline = _Timeline(loop.clock)
        self._tape: WorldTape | None = None
        self._assets: Assets = {}  # The last tape's, which outlast it for the next recording.
        self._followed: weakref.WeakSet[Simulation] = weakref.WeakSet()
        self._has_user_plugins = False
        self._loans_seen = 0
        self.has_recorded = False
        loader.model_replaced.connect(self._follow_model)
        loop.ending.connect(self._close)

    def start(
        self, path: Path, topics: Sequence[str], overwrite: bool, ros_side: RosSide | None
    ) -> None:
        if self._writer is not None:
            raise StateError(f"{self._writer.path} is being recorded; stop that first")
        file = McapFile(path, overwrite)
        self._timeline = _Timeline(self._loop.clock)
        self._writer = writer = Writer(file, self._timeline.now)
        self._unreported = None
        if not self.has_recorded:
            self.has_recorded = True
            self._door.listen(self._note_input)
        writer.outcome.add_done_callback(partial(self._report, weakref.ref(writer)))
        if topics and ros_side is None:
            self._log.warning("no topics are recorded, as this server has no ROS node")
        elif topics and ros_side is not None:
            self._ros_side = ros_side
            ros_side.record_topics(topics, writer.add_message)
        self._follow_model()
        self._log.info("recording to %s", path)

    def stop(self) -> Future[None]:
        """The future is done when the file is complete."""
        writer, failed, self._unreported = self._writer, self._unreported, None
        if writer is not None:
            self._end()
            return writer.outcome
        if failed is None:
            raise StateError("nothing is being recorded")
        return failed

    def wait(self) -> None:
        """After the physics thread has ended or is given up: until the files are complete."""
        for writer in filter(None, [*self._ending, self._writer]):
            writer.finish_soon()
            writer.thread.join()

    def _close(self) -> None:
        self._end()
        self._assets = {}

    def _end(self) -> None:
        self._drop_tape()
        if self._ros_side is not None:
            self._ros_side.record_topics((), None)
            self._ros_side = None
        if self._writer is not None:
            self._writer.finish_soon()
            self._ending = [one for one in (*self._ending, self._writer) if not one.outcome.done()]
            self._writer = None

    def _report(self, writer: weakref.ref[Writer], outcome: Future[None]) -> None:
        """On the writer's thread."""
        if (error := outcome.exception()) is not None:
            self._log.error("%s", error)
            self._loop.commands.post(partial(self._give_up, writer()))

    def _give_up(self, writer: Writer | None) -> None:
        if writer is not None and writer is self._writer:
            self._end()
            self._unreported = writer.outcome

    def _drop_tape(self) -> None:
        if self._tape is not None:
            self._tape.close()
            self._tape = None

    def _follow_model(self) -> None:
        self._drop_tape()
        if self._writer is None or (scene := self._loader.scene) is None:
            self._assets = {}
            return
        sim = scene.sim
        if sim not in self._followed:
            self._followed.add(sim)
            sim.changed.connect(self._follow_change)
        self._has_user_plugins = _has_user_plugins(scene)
        moment = self._timeline.mark(sim)
        self._tape = WorldTape(sim.world, moment, self._has_user_plugins, self._assets)
        self._assets = self._tape.assets
        settings = {key: entry.value for key, entry in scene.config.effective.layer.items()}
        cameras = {name: own.model_dump() for name, own in scene.cameras.settings.items()}
        self._writer.add_world(self._tape.snapshot(settings, cameras))
        if self._ros_side is not None:
            self._ros_side.check_recorded_topics()

    def _follow_change(self) -> None:
        sim = self._loop.sim
        if self._tape is not None and sim is not None and sim.world is self._tape.world:
            self._tape.follow(self._timeline.mark(sim))

    def _note_input(self, applied: Applied) -> None:
        writer, tape, loop = self._writer, self._tape, self._loop
        if writer is None:
            return
        value = applied.input
        listed = partial(_listed, applied.step - self._timeline.first_step, value)
        if _can_wait(value):
            writer.add_input(listed)
        elif not self._only_reads(value):
            writer.add_input(listed())
        if tape is None or loop.sim is None:
            return
        hooks_have_run = self._has_user_plugins and loop.sim.loans != self._loans_seen
        if hooks_have_run or value.kind is Kind.LOAN:
            self._loans_seen = loop.sim.loans
            tape.expect_any_edit()
        tape.catch_up(steps_follow=not loop.at_rest)
