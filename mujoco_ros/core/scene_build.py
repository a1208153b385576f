"""The load of a whole model: from its files and the settings to an active scene."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.config.config import Config, PluginEntry, stray_plugin_keys
from mujoco_ros.config.layers import SCENARIO
from mujoco_ros.config.options import Patch, write_options
from mujoco_ros.config.randomize import RANDOMIZE
from mujoco_ros.core import arrivals
from mujoco_ros.core.live_config import ModelConfig, head, keys_naming_nothing
from mujoco_ros.core.ros_side import SceneTopics
from mujoco_ros.core.scene import Origin, Parts, Scene
from mujoco_ros.core.scene_access import SceneAccess
from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError, ModelError, StateError, UnknownNameError
from mujoco_ros.model.assembly import Assembly, Entity, Ids
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document
from mujoco_ros.model.gazebo.tags import Tags
from mujoco_ros.model.lifting import lifted
from mujoco_ros.model.load_options import merge_options
from mujoco_ros.model.reader import compile_model, open_model, open_world
from mujoco_ros.model.robot_description import UrdfReader
from mujoco_ros.model.scope import SCENE, Scope
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.tagged import read_tags, with_tags
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.host import PluginHost
from mujoco_ros.plugin.hosted import HostedPlugin
from mujoco_ros.plugin.receivers import Receivers
from mujoco_ros.plugin.registry import check_plugin, find_classes
from mujoco_ros.scenario.rules import Rules, check_control_rate
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.initial_state import InitialState
from mujoco_ros.world.runtime_options import check_patch, timestep_problem, trial_step
from mujoco_ros.world.transfer import Transfer
from mujoco_ros.world.world import World


def _choose(config: Config, asked: ModelSource | None, old: Origin | None, first: bool) -> Origin:
    """Without one that is asked for: the present model, or else the configured one."""
    configured = None if config.settings.model.topic else config.settings.modelfile
    if asked is None and old is not None and (old.foreign or configured is None):
        return old
    if asked is None:
        if configured is None:
            raise StateError("there is no model to reload; name one")
        return Origin(ModelSource(configured), foreign=False)
    if configured is not None:
        return Origin(asked, asked.path is None or asked.path.resolve() != configured.resolve())
    return Origin(asked, not first and (old is None or old.foreign or asked != old.source))


def _check_mocap_bodies(world: World, config: Config) -> None:
    for body in config.settings.eval_mocap_bodies:
        place = config.place("eval_mocap_bodies")
        if world.model.body_mocapid[world.names.find("body", body, place)] < 0:
            raise ConfigError(f"{place}: '{body}' is not a mocap body")


def _start_options(world: World, options: Patch, config: Config, source: ModelSource) -> None:
    try:
        check_patch(world, options)
    except ConfigError as error:
        field, _, reason = str(error).partition(":")
        raise ConfigError(f"{config.place(field)}:{reason}") from None
    write_options(world.model.opt, options)
    world.model_edits.accept()
    if problem := timestep_problem(world):
        raise ModelError(f"{source}: {problem}")
    if (failure := trial_step(world, {})).startswith("MuJoCo"):
        raise ModelError(f"{source}: {failure}")


def _host_plugin(
    server: Server,
    access: SceneAccess,
    topics: SceneTopics | None,
    kind: type[Plugin],
    entry: PluginEntry,
    receivers: Receivers,
    scope: Scope,
) -> HostedPlugin:
    endpoints = topics.endpoints(scope.label(entry.name)) if topics else None
    return HostedPlugin(kind, entry, access, server.gate, server.log, endpoints, receivers, scope)


class _Compiled(NamedTuple):
    """A world, and what it was made of. An MJB model has no description or assembly."""

    world: World
    description: Description | None
    assembly: Assembly | None
    ids: Ids | None = None


def _with_entities(base: _Compiled, entities: tuple[Entity, ...], evaluating: bool) -> _Compiled:
    """What the scene leaves at MuJoCo's defaults is theirs to say."""
    if base.assembly is None:
        raise ModelError("a compiled MJB file cannot have `entities`; load its source")
    for entity in entities:
        merge_options(entity.description, base.assembly.base.spec.option, "the scene")
    assembly = lifted(replace(base.assembly, spawned=entities), entities)
    model, description, ids = assembly.build()
    world = World(model, description.drives, evaluating, description.entities)
    Transfer(base.world, assembly.base_ids(), world, ids).keyframes()
    return _Compiled(world, description, assembly, ids)


class ModelLoad:
    """The job that makes a new scene. Its result lists the settings that did not apply.

    With `stopped`, the new model starts paused, at time 0.
    """

    is_whole_model = True

    def __init__(self, server: Server, source: ModelSource | None, stopped: bool = False) -> None:
        self._server = server
        self._asked = source
        self._stopped = stopped
        self._old_origin = server.loader.scene.origin if server.loader.scene else None
        self._is_first = server.loader.count == 0
        self._startup_options = server.config.startup_options
        self._access = SceneAccess(server)
        self._topics = server.ros_side.new_scene() if server.ros_side else None
        self._host = PluginHost(partial(_host_plugin, server, self._access, self._topics))
        self._scene: Scene | None = None
        self._skipped: list[str] = []

    def prepare(self, containment: Containment) -> None:
        config = self._server.config.read_again()
        origin = _choose(config, self._asked, self._old_origin, self._is_first)
        find_classes(config.plugins)  # A mistyped one is refused before the model is read.
        document = open_model(origin.source, config.settings.model, containment)
        around = open_world(config.settings.model, containment)
        members = (*document.members, *(around.members if around else ()))
        origin = replace(origin, entities=arrivals.of_config(config, members, origin.foreign))
        tags = read_tags(document, config, check_plugin)
        self._skipped = self._passable(stray_plugin_keys(config.layer, list(tags.plugins)), origin)
        config = with_tags(config.without(self._skipped), tags, document)
        urdfs = UrdfReader(document, config.settings.model, containment)
        self._host.create(config.plugins, SCENE, urdfs)
        self._host.tolerate(missing_names=origin.foreign)
        compiled = self._compile(origin, document, around, tags, config, containment)
        if origin.entities:
            compiled = self._add_entities(origin, compiled, containment)
        self._scene = self._build_scene(origin, compiled, config)
        if self._scene.parts.rules.randomizer is not None:
            with self._scene.editor.changing():
                self._scene.parts.reset(self._scene.sim.episode)
        self._access.bind(self._scene)
        containment.check()
        self._skipped += self._host.load()
        self._scene.serve()

    def _passable(self, keys: list[str], origin: Origin) -> list[str]:
        """Of settings that name what the model lacks, those that are no mistake. What was set while
        running may name an entity that was spawned, and is gone now."""
        config = self._server.config
        return [key for key in keys if origin.foreign or config.was_set_while_running(key)]

    def _compile(
        self,
        origin: Origin,
        document: Document,
        around: Document | None,
        tags: Tags,
        config: Config,
        containment: Containment,
    ) -> _Compiled:
        model, description = compile_model(
            document,
            config.settings.model,
            self._host.spec_editor(),
            origin.foreign,
            containment,
            self._host.wheels(),
            config.settings.initial_joint_positions.joint_map,
            self._host.moves_base(),
            around,
        )
        containment.check()
        if description is not None:
            description.note_tags(tags)
            description.note_plugins(entry.type for entry in config.plugins)
            self._skipped += description.skipped
            for warning in description.warnings:
                self._server.log.warning("%s: %s", origin.source, warning)
        with origin.source.blamed():
            drives = description.drives if description else {}
            world = World(model, drives, self._server.gate.eval_mode)
        return _Compiled(world, description, Assembly(description) if description else None)

    def _add_entities(self, origin: Origin, base: _Compiled, containment: Containment) -> _Compiled:
        reader = arrivals.Arrivals(self._host, self._server.log)
        try:
            entities = reader.read_all(
                origin.entities, set(base.world.names.ids("body")), containment
            )
        finally:
            self._host.take_in(reader.host)
        with origin.source.blamed():
            return _with_entities(base, entities, self._server.gate.eval_mode)

    def _without_unfit_rules(self, world: World, config: Config) -> Config:
        """A task that was written for another model goes whole, or not at all."""
        try:
            Rules.resolve(world, config)
        except (UnknownNameError, ConfigError) as error:
            self._skipped.append(f"`{RANDOMIZE}` and `{SCENARIO}` ({error})")
            return config.without([k for k in config.layer if head(k) in (RANDOMIZE, SCENARIO)])
        return config

    def _build_scene(self, origin: Origin, compiled: _Compiled, wanted: Config) -> Scene:
        server, (world, description, assembly, ids) = self._server, compiled
        if origin.foreign:
            wanted = self._without_unfit_rules(world, wanted)
        naming_nothing = self._passable(keys_naming_nothing(wanted, world.names), origin)
        self._skipped += naming_nothing
        of_entities = assembly.settings_of_entities() if assembly else {}
        config = Config.of(of_entities | wanted.without(naming_nothing).layer)
        if not origin.foreign:
            _check_mocap_bodies(world, config)
        rest = description.rest_positions if description else {}
        initial = InitialState.resolve(world, config, rest)
        initial.reset(world)
        _start_options(world, config.options | self._startup_options, config, origin.source)
        check_control_rate(world, config)
        rules = Rules.resolve(world, config)
        sim = Simulation(world, server.loop.clock, config.settings.seed)
        cameras = CameraSet(sim, world, server.renderer, config)
        return Scene(
            origin=origin,
            parts=Parts(world, cameras, initial, description, assembly, ids, rules),
            sim=sim,
            host=self._host,
            topics=self._topics,
            draft=ModelConfig(wanted, config),
            live_config=server.config,
            loop=server.loop,
            log=server.log,
        )

    def commit(self) -> list[str]:
        server, scene = self._server, self._scene
        assert scene is not None
        scene.cameras.claim_budget()
        self._scene = self._topics = None  # They are the server's now.
        self._host = PluginHost()
        server.loader.activate(scene, scene.config)
        if self._stopped:
            server.loop.mark_stopped()
        with scene.editor.changing() as change:
            change.restamp(rewind=server.loader.count == 1 or self._stopped)
        server.log.info("loaded %s", scene.origin.source)
        if self._skipped:
            server.log.warning(
                "skipped, as the model lacks what they name: %s", "; ".join(self._skipped)
            )
        return self._skipped

    def discard(self) -> None:
        scene, self._scene = self._scene, None
        if scene is not None:
            scene.close()
            return
        self._host.close()
        if self._topics is not None:
            self._topics.close()
