"""One load of a model, with its simulation, plugins, cameras and topics."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from mujoco_ros.cameras.camera_set import CameraSet, SettingsByCamera
from mujoco_ros.config.layers import Layer
from mujoco_ros.core.arrivals import Arrival
from mujoco_ros.core.editing import Editor
from mujoco_ros.core.live_config import LiveConfig, ModelConfig, head
from mujoco_ros.core.ros_side import SceneTopics
from mujoco_ros.errors import FrameError, FrameStatusCode, RequestError, UnknownNameError
from mujoco_ros.futures import Event
from mujoco_ros.model.assembly import Assembly, Ids
from mujoco_ros.model.description import Description
from mujoco_ros.model.source import ModelSource
from mujoco_ros.plugin.host import PluginHost, plugin_settings
from mujoco_ros.scenario.rules import Rules
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.loop import PhysicsLoop
from mujoco_ros.sim.sensors import NoiseModel
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.initial_state import InitialState
from mujoco_ros.world.world import World


@dataclass(frozen=True)
class Parts:
    """What a spawn or a delete replaces of a scene. An MJB model has no description or assembly;
    `ids` is None as long as it is the model of one file."""

    world: World
    cameras: CameraSet
    initial: InitialState
    description: Description | None
    assembly: Assembly | None
    ids: Ids | None = None
    rules: Rules = field(default_factory=Rules)

    def reset(self, episode: Episode, keyframe: int = -1) -> None:
        """Puts the world at the start of that episode. It is for a change of the world."""
        if self.rules.randomizer is None:
            self.initial.reset(self.world, keyframe)
        else:
            self.rules.randomizer.reset(self.initial, keyframe, episode)


@dataclass(frozen=True)
class Origin:
    """Where a scene's model came from. It is `foreign` if the config was written for another
    model, so that parts of the config may not apply."""

    source: ModelSource
    foreign: bool
    entities: tuple[Arrival, ...] = ()  # Those that came with it.


class Scene:
    """One load of a model. The loader thread builds it; once active, it is the physics thread's."""

    def __init__(
        self,
        origin: Origin,
        parts: Parts,
        sim: Simulation,
        host: PluginHost,
        topics: SceneTopics | None,
        draft: ModelConfig,
        live_config: LiveConfig,
        loop: PhysicsLoop,
        log: logging.Logger,
    ) -> None:
        self.origin = origin
        self.parts = parts
        self.sim = sim
        self.host = host
        self.topics = topics
        self.active = False
        self.closing = Event()
        self._draft = draft  # Its settings, until they are the server's.
        self._live_config = live_config
        self._loop = loop
        self.editor = Editor(sim, log)
        self.editor.model_edited.connect(self._follow_model)
        self.editor.options_edited.connect(self._follow_options)
        if (referee := parts.rules.referee) is not None:
            sim.schedule.add(referee.rate, self._judge, referee.stage).active = True

    @property
    def cameras(self) -> CameraSet:
        return self.parts.cameras

    @property
    def config(self) -> ModelConfig:
        return self._live_config.of_model if self.active else self._draft

    @property
    def at_rest(self) -> bool:
        return self.active and self._loop.at_rest

    def serve(self) -> None:
        """Brings the topics up to date with the model and its cameras."""
        if self.topics is not None:
            self.topics.serve(self.sim, self.cameras, self.config.effective.settings.clock_rate)

    def activate(self) -> None:
        self.active = True
        self.editor.go_live()
        self.cameras.set_live(True)
        self._announce()

    def close(self) -> None:
        self.active = False
        self.cameras.set_live(False)
        self._drop_owed_captures()
        self.host.close()
        if self.topics is not None:
            self.topics.close()
        self.editor.close()
        self.sim.close()
        self.closing.emit()

    def _leaving(self, new: Parts) -> set[str]:
        """The entities that `new` lacks. One of the same name may be another."""
        before, after = (
            parts.assembly.spawned if parts.assembly else () for parts in (self.parts, new)
        )
        return {entity.name for entity in set(before) - set(after)}

    def replace_parts(self, new: Parts, arriving: PluginHost) -> list[str]:
        """Plugins and topics move to the new world. If any of them cannot, they all move back.

        `arriving` has the plugins of new entities. Returns why some of those were left out.
        """
        old, noise = self.parts, dict(self.sim.sensors.overrides)
        new.cameras.inherit(old.cameras)
        leaving = self.host.set_aside(self._leaving(new))
        with self._on_trial(partial(self._move_back, old, noise, arriving, leaving)):
            self.parts = new
            self.sim.move_to(new.world, noise)
            try:
                self.host.model_changed(may_refuse=True)
            except UnknownNameError as error:  # It is not the request that has a wrong name.
                raise RequestError(f"a plugin needs what would be removed: {error}") from None
            if arriving.plugins:
                leaving.make_way()
            skipped = arriving.load()
            self.serve()
            new.cameras.claim_budget()
        leaving.close()
        self.host.take_in(arriving)
        old.cameras.set_live(False)
        self._drop_owed_captures()
        self.sim.wrenches.track(self.sim.wrenches.active)
        self.sim.delays.track(self.sim.delays.waiting)
        return skipped

    def reconfigure(self, layer: Layer) -> None:
        """Takes up settings that count at once or at their next use. All or nothing."""
        config, heads = self.config.changed(layer), set(map(head, layer))
        rest = self.parts.description.rest_positions if self.parts.description else {}
        initial = InitialState.resolve(self.parts.world, config.effective, rest)
        cameras = self.cameras.resolve(config.effective) if "cam_config" in heads else None
        if "MujocoPlugins" in heads:
            new, old = plugin_settings(config.effective), self.host.settings()
            with self.editor.changing():
                with self._on_trial(partial(self.host.configure, old, may_refuse=False)):
                    self.host.configure(new, may_refuse=True)
                    self._reconfigure_cameras(cameras)
                self._announce()
        else:
            self._reconfigure_cameras(cameras)
        self.parts = replace(self.parts, initial=initial)
        if not self.active:
            self._draft = config

    def _reconfigure_cameras(self, settings: SettingsByCamera | None) -> None:
        if settings is None:
            return
        if self.topics is not None:
            self.topics.check_cameras(self.cameras, settings)
        before = self.cameras.settings
        self.cameras.reconfigure(settings, {})
        if self.active:
            self.serve()
            self._announce()
        for name, camera in self.cameras.by_name.items():
            if self.at_rest and camera.settings != before[name]:
                camera.resend()

    @contextlib.contextmanager
    def _on_trial(self, undo: Callable[[], None]) -> Iterator[None]:
        """What plugins publish within it goes out at the next announcement, or never."""
        if self.topics is not None:
            self.topics.hold()
        try:
            yield
        except BaseException:
            undo()
            self.serve()
            if self.topics is not None:
                self.topics.drop_held()
            self._announce()
            raise

    def _move_back(
        self, old: Parts, noise: dict[str, NoiseModel], arriving: PluginHost, leaving: PluginHost
    ) -> None:
        arriving.close()
        self.host.take_in(leaving)
        self.cameras.set_live(False)
        self.parts = old
        self.sim.move_to(old.world, noise)
        self.host.model_changed()

    def _announce(self) -> None:
        if self.topics is not None:
            self.topics.activate()

    def _drop_owed_captures(self) -> None:
        replaced = FrameError(FrameStatusCode.kStaleGeneration, "the model was replaced")
        self.sim.backlog.clear(replaced)

    def _judge(self) -> None:
        assert self.parts.rules.referee is not None
        self.parts.rules.referee.judge(self.sim.episode.score, self.sim.schedule.now_ns)

    def _follow_model(self) -> None:
        self.host.model_changed(may_refuse=not self.active)
        if self.active:
            self.serve()
            self._announce()

    def _follow_options(self) -> None:
        if self.active:
            self._live_config.count_patch()
