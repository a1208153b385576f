"""All that comes with one load of a model, and how it is built."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from mujoco_ros.access import Access
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.handle import CameraHandle
from mujoco_ros.config.config import Config, PluginEntry
from mujoco_ros.config.layers import Layer, flatten
from mujoco_ros.config.options import Patch, read_options, write_options
from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError, FrameError, FrameStatusCode, ModelError, StateError
from mujoco_ros.model.assembly import Assembly, Ids
from mujoco_ros.model.description import Description
from mujoco_ros.model.names import Names
from mujoco_ros.model.reader import compile_model
from mujoco_ros.model.source import ModelSource
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.host import PluginHost
from mujoco_ros.plugin.hosted import HostedPlugin
from mujoco_ros.sim.edits import bodies
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.initial_state import POSITIONS, VELOCITIES, InitialState
from mujoco_ros.world.runtime_options import check_patch, timestep_problem, trial_step
from mujoco_ros.world.world import World


def keys_naming_nothing(config: Config, names: Names) -> list[str]:
    """The settings for a keyframe, joint or camera that the model lacks."""
    settings, joints = config.settings, names.ids("joint")
    keys = ["keyframe"] if settings.keyframe not in ("", *names.ids("keyframe")) else []
    keys += [
        f"{POSITIONS}.{at}" for at in settings.initial_joint_positions.joint_map if at not in joints
    ]
    keys += [
        f"{VELOCITIES}.{at}"
        for at in settings.initial_joint_velocities.joint_map
        if at not in joints
    ]
    for camera in settings.cam_config.keys() - names.ids("camera").keys():
        section = f"cam_config.{camera}"
        keys += [key for key in config.layer if section in (key, key.rpartition(".")[0])]
    return keys


class Scene:
    """Built on the loader thread, and from `activate` on the physics thread's."""

    description: Description | None
    rig: CameraSet
    initial: InitialState

    def __init__(self, server: Server, source: ModelSource, config: Config, foreign: bool) -> None:
        """`foreign`: the config was written for another model, so parts may not apply."""
        self._server = server
        self._sim: Simulation | None = None
        self._builder = threading.current_thread()
        self.source, self.config, self.foreign = source, config, foreign
        self.host = PluginHost()
        self.edge = server.edge.new_scene() if server.edge else None
        self.skipped: list[str] = []
        self.assembly: Assembly | None = None
        self.ids: Ids | None = None  # None until an entity is spawned or deleted.
        self.dormant: Layer = {}  # The settings of entities that have been deleted.
        self.edit_count = 0
        self.active = False

    def build(self, startup_options: Patch) -> None:
        server = self._server
        self.host.create(self.config, self._host_plugin)
        settings = self.config.settings
        model, self.description = compile_model(
            self.source, settings.model, self.host.spec_editor(), lenient=self.foreign
        )
        for warning in self.description.warnings if self.description else ():
            server.log.warning("%s: %s", self.source, warning)
        with self.source.blamed():
            world = World(model)
        self.assembly = Assembly(self.description) if self.description else None
        # What was set while running may name an entity that was spawned, and is gone now.
        missing = keys_naming_nothing(self.config, world.names)
        self.skipped = [key for key in missing if self.foreign or key in server.sources.live]
        self.config = self.config.without(self.skipped)
        self.skipped += self.description.skipped if self.description else []
        if not self.foreign:
            for body in settings.eval_mocap_bodies:
                place = self.config.place("eval_mocap_bodies")
                if model.body_mocapid[world.names.find("body", body, place)] < 0:
                    raise ConfigError(f"{place}: '{body}' is not a mocap body")
        self.initial = self.initial_state(world, self.config)
        self.initial.reset(world)
        self._start_options(world, self.config.options | startup_options)
        self._sim = sim = Simulation(world, server.loop.clock, settings.seed)
        self.rig = CameraSet(sim, world, server.renderer, self.config)
        self.skipped += self.host.load(sim, lenient=self.foreign)
        self.serve()

    def serve(self) -> None:
        if self.edge is not None:
            self.edge.serve(self.sim, self.rig, self.config)

    def initial_state(self, world: World, config: Config) -> InitialState:
        rest = self.description.rest_positions if self.description else {}
        return InitialState.resolve(world, config, rest)

    def _start_options(self, world: World, options: Patch) -> None:
        try:
            check_patch(world, options)
        except ConfigError as error:
            field, _, reason = str(error).partition(":")
            raise ConfigError(f"{self.config.place(field)}:{reason}") from None
        write_options(world.model.opt, options)
        if problem := timestep_problem(world):
            raise ModelError(f"{self.source}: {problem}")
        if (failure := trial_step(world, {})).startswith("MuJoCo"):
            raise ModelError(f"{self.source}: {failure}")

    def _host_plugin(self, kind: type[Plugin], entry: PluginEntry) -> HostedPlugin:
        endpoints = self.edge.endpoints(entry.name) if self.edge else None
        return HostedPlugin(kind, entry, self, self._server.gate, self._server.log, endpoints)

    def activate(self) -> None:
        self.active = True
        self.rig.set_live(True)
        self.activate_edge()

    def activate_edge(self) -> None:
        if self.edge is not None:
            self.edge.activate()

    def close(self) -> None:
        self.active = False
        if hasattr(self, "rig"):
            self.rig.set_live(False)
            self.sim.backlog.clear(
                FrameError(FrameStatusCode.kStaleGeneration, "the model was replaced")
            )
        self.host.close()
        if self.edge is not None:
            self.edge.close()

    def follow_model(self) -> None:
        """Lets plugins, topics and frames take up edited properties of the model."""
        self.edit_count += 1
        self.sim.foreign_access = True
        self.sim.model_edited()
        self.host.model_changed(self.sim)
        self.serve()
        self.activate_edge()

    def model_edited(self) -> None:
        self.follow_model()
        self.sim.state_changed()

    def change_body(self, body: int, change: bodies.BodyChange) -> None:
        if bodies.write(self.sim, body, change):
            self.model_edited()
        else:
            self.sim.state_changed()

    @contextlib.contextmanager
    def lent(self) -> Iterator[World]:
        """The world, for code that may do anything to it. What it did is found out afterwards."""
        sim, world = self.sim, self.sim.world
        sim.refresh(Stage.FORCES)
        state, model = world.state_fingerprint(), world.model_fingerprint()
        options = read_options(world.model.opt)
        try:
            yield world
        finally:
            if problem := timestep_problem(world):
                world.model.opt.timestep = options.timestep
            sim.foreign_access = True
            world.stepper.invalidate()
            if read_options(world.model.opt) != options:
                sim.model_edited()
                self._server.options_epoch += 1
                self._server.settings_changed.emit()
            if model != world.model_fingerprint():
                self.model_edited()
            elif state != world.state_fingerprint():
                sim.state_changed()
        if problem:
            raise ConfigError(problem)

    def reconfigure_cameras(self, config: Config) -> None:
        """All or nothing."""
        settings = self.rig.resolve(config)
        if self.edge is not None:
            self.edge.check_cameras(self.rig, settings)
        changed = [at for name, at in self.rig.cameras.items() if at.settings != settings[name]]
        self.rig.reconfigure(settings)
        if self.active:
            self.serve()
            self.activate_edge()
        for camera in changed if self.at_rest else ():
            camera.resend()

    # What plugins and camera handles get of the scene.

    @property
    def sim(self) -> Simulation:
        if self._sim is None:
            raise StateError("the model is not compiled yet; use on_load")
        return self._sim

    @property
    def at_rest(self) -> bool:
        return self.active and not (self._server.loop.running or self._server.loop.requests)

    def submit(self, function: Callable[[World], Any]) -> Future[Any]:
        def command() -> Any:
            if self._server.editable() is not self:
                raise StateError("the plugin's model is not the active one")
            with self.lent() as world:
                return function(world)

        return self._server.loop.commands.submit(command)

    def camera(self, name: str) -> CameraHandle:
        return CameraHandle(self.rig, name, self)

    def in_hook(self) -> bool:
        return threading.current_thread() in (self._server.loop.thread, self._builder)

    def run(self, access: Access, what: str, admin_hash: str, function: Callable[[], Any]) -> Any:
        if self.in_hook():  # Hooks are trusted.
            return function()
        self._server.gate.check(access, what, admin_hash)
        self._server.forbid_reentry("a camera call")
        return self._server.loop.commands.submit(function).result()

    def resize(self, camera: str, width: int, height: int) -> None:
        if self.active:
            self._server.forbid_loading()
        layer = flatten({"cam_config": {camera: {"width": width, "height": height}}})
        config = self.config.changed(layer)
        self.reconfigure_cameras(config)
        self.config = config
        if self.active:
            self._server.config = config
            self._server.sources = self._server.sources.with_live(layer)
            self._server.settings_changed.emit()
