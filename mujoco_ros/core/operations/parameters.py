"""The server's settings and options as flat parameters, and changes to them."""

import dataclasses
import enum
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import mujoco
from pydantic import BaseModel

from mujoco_ros.access import Access
from mujoco_ros.config import values
from mujoco_ros.config.entities import as_written, configured_entities, entity_names
from mujoco_ros.config.layers import ENTITIES, PLUGIN_NAMES, PLUGINS, SCENARIO, Layer, flatten
from mujoco_ros.config.options import (
    OPTIONS,
    SHORT_NAMES,
    Patch,
    RuntimeOptions,
    parse_patch,
    read_options,
    write_options,
)
from mujoco_ros.config.settings import LIVE, NEXT_RELOAD, NEXT_USE
from mujoco_ros.core.live_config import FOR_ANY_MODEL, head
from mujoco_ros.core.operations import options
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.host import plugin_settings
from mujoco_ros.world.runtime_options import check_patch

_SECRET_IN_EVALUATION = ("seed", "config", "admin_hash_file", "record", ENTITIES, *NEXT_USE)


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Leaves out what a ROS parameter cannot hold."""
    if isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True)
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list | tuple):
        items = [str(item) if isinstance(item, Path) else item for item in value]
        if len({type(item) for item in items}) == 1 and isinstance(items[0], int | float | str):
            yield key, items[0] if key.startswith("initial_joint") and len(items) == 1 else items
    elif isinstance(value, enum.Enum | Path):
        yield key, str(value) if isinstance(value, Path) else value.value
    elif isinstance(value, int | float | str):
        yield key, value


def option_parameters(effective: RuntimeOptions) -> dict[str, Any]:
    def shown(value: Any) -> Any:
        is_vector = isinstance(value, tuple)
        return " ".join(repr(x).removesuffix(".0") for x in value) if is_vector else value

    return {name: shown(value) for name, value in dataclasses.asdict(effective).items()}


def _model_path(server: Server) -> Path | None:
    """The file that the next reload is going to read."""
    scene, config = server.loader.scene, server.config
    return config.next_modelfile or (
        scene.origin.source.path if scene else config.settings.modelfile
    )


def _all_parameters(server: Server) -> dict[str, Any]:
    scene, config = server.loader.scene, server.config.upcoming
    opt = scene.sim.world.model.opt if scene else mujoco.MjOption()
    if scene is None:
        write_options(opt, config.options)
    shown = {
        "admin_hash_file": "",
        **dict(_leaves(config.settings)),
        **option_parameters(read_options(opt)),
    }
    shown |= {
        "options_epoch": server.config.options_epoch,
        "config": ",".join(map(str, server.config.files)),
        "modelfile": str(_model_path(server) or ""),
        "running": server.loop.running,
        PLUGIN_NAMES: [entry.name for entry in config.plugins] or "",
    }
    shown |= {f"{PLUGINS}.{entry.name}.type": entry.type for entry in config.plugins}
    shown |= dict(_leaves({key: values.guess(value) for key, value in as_written(config).items()}))
    if config.scenario is not None:
        shown |= dict(_leaves({SCENARIO: config.scenario.settings}))
    if scene is not None:
        loaded = scene.host.settings()
        plugins = {entry.name: loaded.get(entry.name) for entry in config.plugins}
        shown |= dict(_leaves({"cam_config": scene.cameras.settings, PLUGINS: plugins}))
    return shown


@operation(Access.OPEN)
def get_parameters(server: Server) -> dict[str, Any]:
    hidden = _SECRET_IN_EVALUATION if server.gate.eval_mode else ()
    return {key: value for key, value in _all_parameters(server).items() if head(key) not in hidden}


def is_writable(key: str) -> bool:
    return key in OPTIONS or head(key) in (*LIVE, *NEXT_USE, *NEXT_RELOAD)


def _really_changed(server: Server, given: Mapping[str, Any]) -> Layer:
    """Without what has that value already. Refuses changes to what cannot change."""
    current, layer = _all_parameters(server), {}
    for key, entry in flatten(given).items():
        if entry.value is None:
            raise ConfigError(f"{key}: needs a value; a parameter cannot be removed")
        is_shown = current.get(key) == entry.value and type(current[key]) is type(entry.value)
        if is_shown and not server.config.holds_back(key):
            continue
        if key == "options_epoch":
            raise ConfigError(f"{key}: is read-only")
        if is_writable(key):
            layer[key] = entry
            continue
        changed = server.config.current.changed({key: entry})
        read_as = dict(_leaves(changed.settings))
        if changed.scenario is not None:
            read_as |= dict(_leaves({SCENARIO: changed.scenario.settings}))
        if read_as.get(key, ()) != current.get(key):
            raise ConfigError(f"{key}: cannot change while the server runs; set it in the config")
    return layer


def _options_patch(server: Server, given: Mapping[str, Any]) -> Patch:
    """Those of the given options that differ, checked against the model."""
    world = options.available(server).sim.world
    now = read_options(world.model.opt)
    shown = option_parameters(now)  # A model's own value may lie outside our ranges.
    new = {key: value for key, value in given.items() if repr(shown.get(key)) != repr(value)}
    patch = {key: value for key, value in parse_patch(new).items() if getattr(now, key) != value}
    check_patch(world, patch)
    return patch


def _known_entities(server: Server) -> list[str]:
    """Those that a parameter need not give a model."""
    loaded = server.loader.scene.origin.entities if server.loader.scene else ()
    return [*entity_names(server.config.upcoming), *(arrival.name for arrival in loaded)]


def _apply_settings(server: Server, layer: Layer) -> None:
    """The scene comes first: its change is the one that can still be refused."""
    config = server.config.upcoming.changed(layer)
    running = bool(config.settings.running) if "running" in layer else None
    settings = {key: entry for key, entry in layer.items() if key != "running"}
    if ENTITIES in map(head, layer):
        configured_entities(config, dict.fromkeys(_known_entities(server), ""))
    if running:
        server.loop.check_can_move()
    for_scene = {key: layer[key] for key in layer if head(key) in ("cam_config", *NEXT_USE)}
    if for_scene and server.loader.scene is not None:
        server.loader.scene.reconfigure(for_scene)
    elif PLUGINS in map(head, layer):
        plugin_settings(config)
    server.config.set(settings)
    if running is not None:
        server.loop.set_running(running)


@operation(Access.CHANGE)
def set_parameters(server: Server, given: Mapping[str, Any]) -> None:
    """One transaction. A parameter that has the given value already changes nothing."""
    for_options = {key: given[key] for key in given if SHORT_NAMES.get(key, key) in OPTIONS}
    patch = _options_patch(server, for_options) if for_options else {}
    layer = _really_changed(server, {key: given[key] for key in given if key not in for_options})
    if layer.keys() - {"running", *FOR_ANY_MODEL}:
        server.loader.forbid_loading()
    if layer:
        _apply_settings(server, layer)
    if patch:
        options.commit(options.available(server), patch)
