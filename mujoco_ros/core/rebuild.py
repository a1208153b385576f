"""Replaces the world of a running scene by another assembly of it, or leaves it as it was."""

from collections.abc import Callable
from typing import Any

from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.core.arrivals import Arrivals
from mujoco_ros.core.live_config import ModelConfig
from mujoco_ros.core.scene import Parts, Scene
from mujoco_ros.core.server import Server
from mujoco_ros.errors import RequestError, StateError, UnknownNameError
from mujoco_ros.model.assembly import Assembly, Ids
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource
from mujoco_ros.scenario.rules import Rules
from mujoco_ros.world.initial_state import InitialState
from mujoco_ros.world.transfer import Transfer
from mujoco_ros.world.world import World

_REFUSAL = "the world cannot take that change"


def assembly_of(scene: Scene) -> Assembly:
    if scene.parts.assembly is None:
        raise StateError("a compiled MJB model cannot gain or lose entities; load its source")
    return scene.parts.assembly


def ids_of(scene: Scene) -> Ids:
    return scene.parts.ids or assembly_of(scene).base_ids()


class Reassembly:
    """The job that gives the active scene another assembly.

    `plan` runs on the loader thread, reads what arrives, and gives that assembly and the caller's
    result. `then` is more of the same change of the world, made once the new one is in place.
    """

    is_whole_model = False

    def __init__(
        self,
        server: Server,
        plan: Callable[[Arrivals, Containment], tuple[Assembly, Any]],
        then: Callable[[], None] | None = None,
    ) -> None:
        self._server = server
        self._plan = plan
        self._then = then
        self._scene = server.loader.editable()
        self._config = self._scene.config
        self._arrivals = Arrivals(self._scene.host, server.log)
        self._new: tuple[Parts, Transfer, ModelConfig] | None = None
        self._result: Any = None

    def prepare(self, containment: Containment) -> None:
        old, old_ids = self._scene.sim.world, ids_of(self._scene)
        assembly, self._result = self._plan(self._arrivals, containment)
        containment.check()
        if assembly is self._scene.parts.assembly:
            return
        with ModelSource().blamed(_REFUSAL):
            model, description, ids = assembly.build()
            containment.check()
            world = World(
                model, description.drives, self._server.gate.eval_mode, description.entities
            )
            transfer = Transfer(old, old_ids, world, ids)
            if assembly.spawned or assembly.deleted:
                transfer.keyframes()
        config = self._config.fitted_to(world.names, assembly.settings_of_entities())
        initial = InitialState.resolve(world, config.effective, description.rest_positions)
        initial.reset(world)
        for name in ("extent", "center", "meansize"):  # Or every picture would change.
            setattr(model.stat, name, getattr(old.model.stat, name))
        try:
            rules = Rules.resolve(world, config.effective)
        except UnknownNameError as error:  # It is not the request that has a wrong name.
            raise RequestError(f"the scenario needs what would be removed: {error}") from None
        cameras = CameraSet(self._scene.sim, world, self._server.renderer, config.effective)
        parts = Parts(world, cameras, initial, description, assembly, ids, rules)
        self._new = parts, transfer, config

    def commit(self) -> Any:
        if self._new is not None:
            parts, transfer, config = self._new
            self._new = None
            with self._scene.editor.changing() as change:
                with ModelSource().blamed(_REFUSAL):
                    transfer.run()
                skipped = self._scene.replace_parts(parts, self._arrivals.host)
                self._server.loader.activate(self._scene, config)
                if self._then is not None:
                    self._then()
                change.restamp()
            for reason in skipped:
                self._server.log.warning("left out: %s", reason)
        return self._result

    def discard(self) -> None:
        self._arrivals.host.close()
        self._new = None
