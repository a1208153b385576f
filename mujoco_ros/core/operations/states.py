"""Saving and restoring a whole episode."""

import copy
import dataclasses
from concurrent.futures import Future

from mujoco_ros.access import Access
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.core.editing import Maker
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ModelError, StateError
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.entity import read_entity
from mujoco_ros.model.reader import compile_model, open_model
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.saved import migration, saved_state
from mujoco_ros.sim.saved.saved_state import SavedState
from mujoco_ros.world.world import World


@operation(Access.GROUND_TRUTH)
def save_state(server: Server) -> bytes:
    scene = server.loader.current()
    with scene.editor.changing(Maker.PLUGIN):
        of_plugins = scene.host.save()
    state = saved_state.save(scene.sim, of_plugins)
    if scene.sim.fault is not None:
        raise scene.sim.fault
    return state


def _restore(server: Server, scene: Scene, saved: SavedState) -> None:
    server.loop.fail_requests(StateError("stepping ended: a state was restored"))
    with scene.editor.changing() as change:
        saved.restore(scene.sim)
        change.restamp()
        scene.editor.take_up_as_given()  # Plugins get their own state back after the model's.
        scene.host.restore(saved.plugins)
    server.loop.pacer.restart()


def _read_again(entity: Entity, settings: ModelSettings, containment: Containment) -> Entity:
    document = open_model(entity.source, settings, containment)
    return dataclasses.replace(entity, description=read_entity(document, settings, containment)[1])


class _Migration:
    """The job that restores a state which was saved under `drives: servo`. A state holds only
    digests of its model, so the scene's files are read once more, in that way."""

    is_whole_model = False

    def __init__(self, server: Server, scene: Scene, assembly: Assembly, state: bytes) -> None:
        self._server = server
        self._scene = scene
        self._assembly = assembly
        self._state = state
        self._model = copy.copy(scene.sim.world.model)
        self._saved: SavedState | None = None

    def _with_servos(self, containment: Containment) -> World:
        scene, assembly = self._scene, self._assembly
        settings = scene.config.effective.without_implied().settings.model
        settings = settings.model_copy(update={"drives": "servo"})
        document = open_model(scene.origin.source, settings, containment)
        model, base = compile_model(document, settings, scene.host.spec_editor(), True, containment)
        assert base is not None
        if scene.parts.ids is not None:
            of_entities = ModelSettings(package_paths=settings.package_paths, drives="servo")
            spawned = tuple(_read_again(one, of_entities, containment) for one in assembly.spawned)
            model, base, _ = Assembly(base, assembly.deleted, spawned).build()
        return World(model, base.drives)

    def _with_motors(self) -> World:
        parts = self._scene.parts
        assert parts.description is not None
        for name, compiled in parts.world.pristine.items():
            getattr(self._model, name)[...] = compiled
        world = World(self._model, parts.description.drives)
        parts.initial.reset(world)
        return world

    def prepare(self, containment: Containment) -> None:
        try:
            with ModelSource().blamed("its parts"):
                with_servos = self._with_servos(containment)
        except ModelError as error:
            raise saved_state.OtherModelError(
                "the state was saved from another model, or else from this one with servos, which"
                f" cannot be read again: {error}"
            ) from None
        self._saved = migration.migrated(self._state, with_servos, self._with_motors())

    def commit(self) -> None:
        assert self._saved is not None
        _restore(self._server, self._scene, self._saved)
        self._server.log.info("the state was saved with servos; the run goes on with motors")

    def discard(self) -> None:
        self._saved = None


def _may_have_had_servos(assembly: Assembly) -> bool:
    descriptions = (assembly.base, *(entity.description for entity in assembly.spawned))
    has_motors = any(one.is_urdf and not one.with_servos for one in descriptions)
    return has_motors and all(entity.is_plain for entity in assembly.spawned)


@operation(Access.CHANGE)
def restore_state(server: Server, state: bytes) -> Future[None] | None:
    scene = server.loader.editable()
    try:
        saved = saved_state.read(scene.sim, state)
    except saved_state.OtherModelError:
        assembly = scene.parts.assembly
        if assembly is None or not _may_have_had_servos(assembly):
            raise
        return server.start_load(_Migration(server, scene, assembly, bytes(state)))
    _restore(server, scene, saved)
    return None
