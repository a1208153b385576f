"""All settings of a server at one moment, and the sources that they are read from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mujoco_ros.config import layers, schema, values
from mujoco_ros.config.layers import PLUGIN_NAMES, PLUGINS, Entry, Layer
from mujoco_ros.config.options import OPTIONS, Patch, parse_patch
from mujoco_ros.config.settings import Settings
from mujoco_ros.errors import ConfigError, nearest

ConfigArgument = (
    str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Mapping[str, Any] | None
)
_READ_ELSEWHERE = (PLUGINS, "admin_hash", "config", "options_epoch")


@dataclass(frozen=True)
class PluginEntry:
    """One plugin as a config lists it, before its class is found and its settings are read."""

    name: str
    type: str
    settings: Layer
    origin: str  # The file that names it, if any.
    folder: Path | None = None  # That file's folder, in which its module may lie.

    @property
    def place(self) -> str:
        key = f"{PLUGINS}.{self.name}"
        return f"{self.origin}: {key}" if self.origin else key


def _options(layer: Layer) -> Patch:
    patch: Patch = {}
    for key, entry in layer.items():
        if key in OPTIONS and entry.value is not None:
            try:
                patch |= parse_patch({key: entry.value})
            except ConfigError as error:
                raise ConfigError(entry.place(str(error))) from None
    return patch


def _plugins(layer: Layer) -> tuple[PluginEntry, ...]:
    if PLUGINS in layer:
        raise ConfigError(f"{layer[PLUGINS].place(PLUGINS)}: must be a list of plugins")
    listed = layer.get(PLUGIN_NAMES, Entry(None, "", Path()))
    names = [str(name) for name in values.as_list(listed.value or "") if name != ""]
    if len(set(names)) < len(names):
        raise ConfigError(f"{listed.place(PLUGIN_NAMES)}: a name stands twice")
    for key, entry in layers.below(layer, PLUGINS).items():
        if (name := key.partition(".")[0]) not in (*names, "names"):
            raise ConfigError(
                f"{entry.place(f'{PLUGINS}.{key}')}: no such plugin;"
                f" {PLUGIN_NAMES} has {nearest(name, names)}"
            )
    plugins = []
    for name in names:
        settings = layers.below(layer, f"{PLUGINS}.{name}")
        kind = settings.pop("type", listed)
        type_name = name if kind is listed else str(kind.value)
        from_file = os.path.isfile(kind.folder / Path(kind.origin).name)
        folder = kind.folder if from_file else None
        plugins.append(PluginEntry(name, type_name, settings, kind.origin, folder))
    return tuple(plugins)


@dataclass(frozen=True)
class Config:
    settings: Settings
    options: Patch
    plugins: tuple[PluginEntry, ...]
    layer: Layer = field(repr=False)

    @classmethod
    def of(cls, layer: Layer) -> "Config":
        own = {
            key: entry
            for key, entry in layer.items()
            if key not in OPTIONS and key.partition(".")[0] not in _READ_ELSEWHERE
        }
        settings = schema.build(Settings, own, also=[*OPTIONS, *_READ_ELSEWHERE])
        return cls(settings, _options(layer), _plugins(layer), layer)

    def changed(self, layer: Layer) -> "Config":
        return Config.of(layers.merge([self.layer, layer]))

    def without(self, keys: Sequence[str]) -> "Config":
        return Config.of({key: entry for key, entry in self.layer.items() if key not in keys})

    def place(self, key: str) -> str:
        """`key`, after the name of the file that sets it or something below it."""
        entries = [self.layer[key]] if key in self.layer else layers.below(self.layer, key).values()
        return next((entry.place(key) for entry in entries), key)


@dataclass(frozen=True)
class Sources:
    """Later wins: `defaults`, `files` in order, `overrides`, then what was set while running."""

    defaults: Layer = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    overrides: Layer = field(default_factory=dict, repr=False)
    live: Layer = field(default_factory=dict)
    node: str = "mujoco_server"

    @classmethod
    def from_argument(cls, config: ConfigArgument) -> "Sources":
        if not isinstance(config, Mapping):
            names = [config] if isinstance(config, os.PathLike) else config or ()
            return cls(files=tuple(layers.config_files(Entry(names, "", Path.cwd()))))
        sections = layers.sections_for(dict(config), cls.node, "config")
        overrides = layers.merge(layers.flatten(section, "config") for section in sections)
        return cls(files=tuple(layers.config_files(overrides.get("config"))), overrides=overrides)

    def with_live(self, layer: Layer) -> "Sources":
        return replace(self, live=self.live | layer)

    def merged(self) -> Layer:
        from_files = [layer for path in self.files for layer in layers.read_file(path, self.node)]
        return layers.merge([self.defaults, *from_files, self.overrides, self.live])

    def read(self) -> Config:
        return Config.of(self.merged())
