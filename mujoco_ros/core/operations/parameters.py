"""The server's settings and options as flat parameters, and changes to them."""

import dataclasses
import enum
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import mujoco
from pydantic import BaseModel

from mujoco_ros.access import Access
from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import PLUGIN_NAMES, PLUGINS, Layer, flatten
from mujoco_ros.config.options import (
    OPTIONS,
    SHORT_NAMES,
    RuntimeOptions,
    parse_patch,
    read_options,
    write_options,
)
from mujoco_ros.config.settings import LIVE, NEXT_USE
from mujoco_ros.core.operations import options, running
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.host import PluginHost
from mujoco_ros.world.runtime_options import check_patch

_SECRET_IN_EVALUATION = ("seed", "config", "admin_hash_file", *NEXT_USE)
_DURING_A_LOAD = ("running", "realtime", "render_backpressure_policy")


def _head(key: str) -> str:
    return key.partition(".")[0]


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


def _all_parameters(server: Server) -> dict[str, Any]:
    scene, config = server.scene, server.config
    opt = scene.sim.world.model.opt if scene else mujoco.MjOption()
    if scene is None:
        write_options(opt, config.options)
    shown = {
        "admin_hash_file": "",
        **dict(_leaves(config.settings)),
        **option_parameters(read_options(opt)),
    }
    shown |= {
        "options_epoch": server.options_epoch,
        "config": ",".join(map(str, server.sources.files)),
        "modelfile": str((scene.source.path if scene else config.settings.modelfile) or ""),
        "running": server.loop.running,
        "realtime": server.loop.pacer.factor,
        "render_backpressure_policy": "wait_for_slot" if server.renderer.waits else "drop",
        PLUGIN_NAMES: [entry.name for entry in config.plugins] or "",
    }
    shown |= {f"{PLUGINS}.{entry.name}.type": entry.type for entry in config.plugins}
    if scene is not None:
        cameras = {name: camera.settings for name, camera in scene.rig.cameras.items()}
        plugins = {hosted.entry.name: hosted.plugin.config for hosted in scene.host.plugins}
        plugins = {at.name: plugins.get(at.name) for at in config.plugins}
        shown |= dict(_leaves({"cam_config": cameras, PLUGINS: plugins}))
    return shown


@operation(Access.OPEN)
def get_parameters(server: Server) -> dict[str, Any]:
    hidden = _SECRET_IN_EVALUATION if server.gate.eval_mode else ()
    return {key: at for key, at in _all_parameters(server).items() if _head(key) not in hidden}


def is_writable(key: str) -> bool:
    return key in OPTIONS or _head(key) in (*LIVE, *NEXT_USE)


def _really_changed(server: Server, given: Mapping[str, Any]) -> Layer:
    """Without what has that value already. Refuses changes to what cannot change."""
    current, layer = _all_parameters(server), {}
    for key, entry in flatten(given).items():
        if entry.value is None:
            raise ConfigError(f"{key}: needs a value; a parameter cannot be removed")
        if current.get(key) == entry.value and type(current[key]) is type(entry.value):
            continue
        if is_writable(key):
            layer[key] = entry
        elif key == "options_epoch":
            raise ConfigError(f"{key}: is read-only")
        elif dict(_leaves(server.config.changed({key: entry}).settings)).get(
            key, ()
        ) != current.get(key):
            raise ConfigError(f"{key}: cannot change while the server runs; set it in the config")
    return layer


def _apply_settings(server: Server, layer: Layer, config: Config) -> None:
    """The cameras come first: theirs is the one change that can still be refused."""
    heads, scene = set(map(_head, layer)), server.scene
    plugins = PluginHost().read_settings(config) if PLUGINS in heads else {}
    if scene is not None:
        initial = scene.initial_state(scene.sim.world, config)
        if "running" in heads and config.settings.running and scene.sim.diverged:
            raise scene.sim.diverged.with_traceback(None)
        if "cam_config" in heads:
            scene.reconfigure_cameras(config)
        scene.config, scene.initial = config, initial
        scene.host.update_settings(plugins)
    server.config = config
    server.sources = server.sources.with_live({at: layer[at] for at in layer if at != "running"})
    if "render_backpressure_policy" in heads:
        server.renderer.waits = config.settings.render_backpressure_policy == "wait_for_slot"
    if "realtime" in heads:
        running.set_rt_factor.function(server, config.settings.realtime)
    if "running" in heads:
        server.loop.set_running(bool(config.settings.running))


@operation(Access.CHANGE)
def set_parameters(server: Server, given: Mapping[str, Any]) -> None:
    """One transaction. A parameter that has the given value already changes nothing."""
    for_options = {key: at for key, at in given.items() if SHORT_NAMES.get(key, key) in OPTIONS}
    patch = {}
    if for_options:
        world = options.available(server).world
        now = read_options(world.model.opt)
        shown = option_parameters(now)  # A model's own value may lie outside our ranges.
        new = {key: at for key, at in for_options.items() if repr(shown.get(key)) != repr(at)}
        patch = {key: at for key, at in parse_patch(new).items() if getattr(now, key) != at}
        check_patch(world, patch)
    layer = _really_changed(server, {key: given[key] for key in given if key not in for_options})
    if layer.keys() - _DURING_A_LOAD:
        server.forbid_loading()
    if layer:
        _apply_settings(server, layer, server.config.changed(layer))
        server.settings_changed.emit()
    if patch:
        options.commit(server, patch)
