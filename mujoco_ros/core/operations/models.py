"""Loading a model."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from mujoco_ros.access import Access
from mujoco_ros.config.config import Config
from mujoco_ros.config.settings import READ_ONCE
from mujoco_ros.core.loading import replace_model
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import StateError
from mujoco_ros.model.source import ModelSource


@dataclass(frozen=True)
class Loading:
    """A load that has begun. Its future gives the settings that did not apply to the model."""

    future: Future[list[str]]


def _read_again(server: Server) -> Config:
    def is_read_once(key: str) -> bool:
        return key.partition(".")[0] in READ_ONCE

    fresh, first = server.sources.read().layer, server.startup_config.layer
    layer = {key: entry for key, entry in fresh.items() if not is_read_once(key)}
    return Config.of(layer | {key: entry for key, entry in first.items() if is_read_once(key)})


def _choose(server: Server, config: Config, source: ModelSource | None) -> tuple[ModelSource, bool]:
    """The model to load, and whether it is another than the config was written for."""
    old = server.scene
    configured = None if config.settings.model.topic else config.settings.modelfile
    if source is None and old is not None and (old.foreign or configured is None):
        return old.source, old.foreign
    if source is None:
        if configured is None:
            raise StateError("there is no model to reload; name one")
        return ModelSource(configured), False
    if configured is not None:
        return source, source.path is None or source.path.resolve() != configured.resolve()
    return source, server.load_count > 0 and (old is None or old.foreign or source != old.source)


def _activate(server: Server, scene: Scene, stop: Callable[[], None] | None) -> list[str]:
    scene.rig.claim_budget()
    if server.scene is not None:
        server.scene.close()
    live = server.sources.live  # These two may have been set during the load.
    settings = scene.config.changed({key: live[key] for key in live if "." not in key}).settings
    server.loop.pacer.factor = settings.realtime
    server.renderer.waits = settings.render_backpressure_policy == "wait_for_slot"
    server.activate(scene)
    if stop is not None:
        stop()
    scene.sim.state_changed(rewind=server.load_count == 1 or stop is not None)
    server.log.info("loaded %s", scene.source)
    if scene.skipped:
        server.log.warning(
            "skipped, as the model lacks what they name: %s", "; ".join(scene.skipped)
        )
    return scene.skipped


def begin_load(
    server: Server, source: ModelSource | None, stop: Callable[[], None] | None = None
) -> Loading:
    """With `stop`, the new model starts at time 0, and that is called before it can take a step."""
    server.forbid_loading()
    server.loading_world = True
    startup_options, server.pending_options = server.pending_options or {}, None

    def prepare() -> Scene:
        config = _read_again(server)
        chosen, foreign = _choose(server, config, source)
        scene = Scene(server, chosen, config, foreign)
        try:
            scene.build(startup_options)
        except BaseException:
            scene.close()
            raise
        return scene

    return Loading(
        replace_model(server, prepare, lambda scene: _activate(server, scene, stop), Scene.close)
    )


@operation(Access.CHANGE)
def start_reload(server: Server, source: ModelSource | None) -> Loading:
    """Without a source: the present model."""
    return begin_load(server, source)


@operation(Access.CHANGE)
def reload(server: Server, source: ModelSource | None) -> Future[list[str]]:
    return begin_load(server, source).future


def load_at_start(server: Server, source: ModelSource | None = None) -> Future[list[str]]:
    """Of `source`, or of the model that the settings name, if they name one. This load is the
    owner's, so no gate applies."""
    settings = server.config.settings
    wanted = source is not None or (settings.modelfile is not None and not settings.model.topic)
    return server.loop.commands.submit(lambda: begin_load(server, source).future if wanted else [])
