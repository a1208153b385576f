"""Replaces the world of a running scene by another assembly of it, or leaves it as it was."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.config.config import Config
from mujoco_ros.core.loading import replace_model
from mujoco_ros.core.scene import Scene, keys_naming_nothing
from mujoco_ros.core.server import Server
from mujoco_ros.errors import (
    FrameError,
    FrameStatusCode,
    RequestError,
    StateError,
    UnknownNameError,
)
from mujoco_ros.model.assembly import Assembly, Ids
from mujoco_ros.model.description import Description
from mujoco_ros.model.source import ModelSource
from mujoco_ros.world.initial_state import InitialState
from mujoco_ros.world.transfer import Transfer
from mujoco_ros.world.world import World

T = TypeVar("T")


@dataclass(frozen=True)
class _Parts:
    """What differs between two assemblies of one scene."""

    world: World
    rig: CameraSet
    config: Config
    initial: InitialState
    description: Description | None
    assembly: Assembly | None
    ids: Ids | None

    @classmethod
    def of(cls, scene: Scene) -> "_Parts":
        return cls(
            scene.sim.world,
            scene.rig,
            scene.config,
            scene.initial,
            scene.description,
            scene.assembly,
            scene.ids,
        )

    def install(self, scene: Scene) -> None:
        scene.sim.world, scene.rig, scene.config, scene.initial = (
            self.world,
            self.rig,
            self.config,
            self.initial,
        )
        scene.description, scene.assembly, scene.ids = self.description, self.assembly, self.ids
        scene.sim.model_edited()


def assembly_of(scene: Scene) -> Assembly:
    if scene.assembly is None:
        raise StateError("a compiled MJB model cannot gain or lose entities; load its source")
    return scene.assembly


def ids_of(scene: Scene) -> Ids:
    return scene.ids or assembly_of(scene).base_ids()


def _prepare(server: Server, scene: Scene, assembly: Assembly) -> _Parts:
    with ModelSource().blamed("the world cannot take that change"):
        model, description, ids = assembly.build()
        world = World(model)
        if assembly.spawned or assembly.deleted:
            Transfer(scene.sim.world, ids_of(scene), world, ids).keyframes()
    # From the settings of the load: an entity that comes back gets its own again.
    config = scene.config if assembly.deleted else scene.config.changed(scene.dormant)
    config = config.without(keys_naming_nothing(config, world.names))
    initial = InitialState.resolve(world, config, description.rest_positions)
    initial.reset(world)
    for name in ("extent", "center", "meansize"):  # Or every picture would change.
        setattr(model.stat, name, getattr(scene.sim.world.model.stat, name))
    return _Parts(
        world,
        CameraSet(scene.sim, world, server.renderer, config),
        config,
        initial,
        description,
        assembly,
        ids,
    )


def _swap(scene: Scene, new: _Parts) -> None:
    """Plugins and topics move to the new world. If any of them cannot, they all move back."""
    sim, old, noise = scene.sim, _Parts.of(scene), dict(scene.sim.sensors.overrides)
    assert new.ids is not None
    with ModelSource().blamed("the world cannot take that change"):
        Transfer(old.world, ids_of(scene), new.world, new.ids).run()
    new.rig.inherit(old.rig)
    new.install(scene)
    try:
        scene.host.model_changed(sim, may_refuse=True)
        scene.serve()
        new.rig.claim_budget()
    except BaseException as error:
        old.install(scene)
        sim.sensors.overrides = noise
        scene.host.model_changed(sim)
        scene.serve()
        scene.activate()
        if isinstance(error, UnknownNameError):  # It is not the request that has a wrong name.
            raise RequestError(f"a plugin needs what would be removed: {error}") from None
        raise
    old.rig.set_live(False)
    scene.dormant |= {
        key: at for key, at in old.config.layer.items() if key not in new.config.layer
    }


def rebuild(
    server: Server, plan: Callable[[], tuple[Assembly, T]], then: Callable[[], None] | None = None
) -> Future[T]:
    """`plan` runs on the loader thread. `then` takes the place of publishing the new state."""
    scene = server.editable()

    def prepare() -> tuple[_Parts | None, T]:
        assembly, result = plan()
        return None if assembly is scene.assembly else _prepare(server, scene, assembly), result

    def commit(prepared: tuple[_Parts | None, T]) -> T:
        if prepared[0] is not None:
            _swap(scene, prepared[0])
            sim = scene.sim
            sim.backlog.clear(
                FrameError(FrameStatusCode.kStaleGeneration, "the model was replaced")
            )
            sim.wrenches.track(sim.wrenches.active)
            server.activate(scene)
            (then or sim.state_changed)()
        return prepared[1]

    return replace_model(server, prepare, commit)
