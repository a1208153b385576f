"""All settings of a server at one moment, and the sources that they are read from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mujoco_ros.config import layers, schema, values
from mujoco_ros.config.layers import ENTITIES, PLUGIN_NAMES, PLUGINS, SCENARIO, Entry, Layer
from mujoco_ros.config.options import OPTIONS, Patch, parse_patch
from mujoco_ros.config.randomize import RANDOMIZE, Term, read_terms
from mujoco_ros.config.scenario import Scenario, read_scenario
from mujoco_ros.config.settings import Settings
from mujoco_ros.errors import ConfigError, nearest

ConfigArgument = (
    str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Mapping[str, Any] | None
)
_READ_ELSEWHERE = (PLUGINS, ENTITIES, RANDOMIZE, SCENARIO, "admin_hash", "config", "options_epoch")
_FLOOR = Entry("package://mujoco_ros/assets/worlds/floor.xml", "", Path(), implied=True)


@dataclass(frozen=True)
class PluginEntry:
    """One plugin as a config lists it, before its class is found and its settings are read."""

    name: str
    type: str
    settings: Layer
    named_by: Entry
    folder: Path | None = None  # That of the file that names it, in which its module may lie.

    @property
    def place(self) -> str:
        return self.named_by.place(f"{PLUGINS}.{self.name}")


def _options(layer: Layer) -> Patch:
    patch: Patch = {}
    for key, entry in layer.items():
        if key in OPTIONS and entry.value is not None:
            try:
                patch |= parse_patch({key: entry.value})
            except ConfigError as error:
                raise ConfigError(entry.place(str(error))) from None
    return patch


def _listed(layer: Layer) -> Entry:
    return layer.get(PLUGIN_NAMES) or Entry(None, "", Path(), implied=True)


def _plugin_names(layer: Layer) -> list[str]:
    return [str(name) for name in values.as_list(_listed(layer).value or "") if name != ""]


def stray_plugin_keys(layer: Layer, more_names: Sequence[str] = ()) -> list[str]:
    """The settings for plugins that are not listed."""
    known = {*_plugin_names(layer), *more_names, "names"}
    keys = layers.below(layer, PLUGINS)
    return [f"{PLUGINS}.{key}" for key in keys if key.partition(".")[0] not in known]


def _plugins(layer: Layer) -> tuple[PluginEntry, ...]:
    if PLUGINS in layer:
        raise ConfigError(f"{layer[PLUGINS].place(PLUGINS)}: must be a list of plugins")
    listed, names = _listed(layer), _plugin_names(layer)
    if len(set(names)) < len(names):
        raise ConfigError(f"{listed.place(PLUGIN_NAMES)}: a name stands twice")
    # Without a list of the user's, the model's tags may yet bring such a plugin.
    for key in () if listed.implied else stray_plugin_keys(layer):
        raise ConfigError(
            f"{layer[key].place(key)}: no such plugin;"
            f" {PLUGIN_NAMES} has {nearest(key.split('.')[1], names)}"
        )
    plugins = []
    for name in names:
        settings = layers.below(layer, f"{PLUGINS}.{name}")
        kind = settings.pop("type", listed)
        type_name = name if kind is listed else str(kind.value)
        from_file = os.path.isfile(kind.folder / Path(kind.origin).name)
        folder = kind.folder if from_file else None
        plugins.append(PluginEntry(name, type_name, settings, kind, folder))
    return tuple(plugins)


@dataclass(frozen=True)
class Config:
    settings: Settings
    options: Patch
    plugins: tuple[PluginEntry, ...]
    layer: Layer = field(repr=False)
    randomize: tuple[Term, ...] = ()
    scenario: Scenario | None = None

    @classmethod
    def of(cls, layer: Layer) -> "Config":
        own = {
            key: entry
            for key, entry in layer.items()
            if key not in OPTIONS and key.partition(".")[0] not in _READ_ELSEWHERE
        }
        if layers.below(layer, ENTITIES) and not getattr(own.get("modelfile"), "value", None):
            own["modelfile"] = _FLOOR
        settings = schema.build(Settings, own, also=[*OPTIONS, *_READ_ELSEWHERE])
        options, plugins = _options(layer), _plugins(layer)
        return cls(settings, options, plugins, layer, read_terms(layer), read_scenario(layer))

    def changed(self, layer: Layer) -> "Config":
        return Config.of(layers.merge([self.layer, layer]))

    @property
    def lists_plugins(self) -> bool:
        return not _listed(self.layer).implied

    def completed(self, beneath: Layer, plugins: Sequence[str]) -> "Config":
        """With settings that count where it has none, and with these plugins after its own."""
        names = list(dict.fromkeys([*_plugin_names(self.layer), *plugins]))
        listed = replace(_listed(self.layer), value=names, implied=False)
        own = {key: entry for key, entry in self.layer.items() if key != PLUGIN_NAMES}
        return Config.of(layers.merge([layers.implied(beneath), own]) | {PLUGIN_NAMES: listed})

    def without_implied(self) -> "Config":
        """What is left to the user of a completed config, apart from its plugins."""
        keys = [key for key, entry in self.layer.items() if entry.implied or PLUGINS in key]
        return self.without(keys)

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
    def from_argument(cls, config: "ConfigArgument | Sources") -> "Sources":
        if isinstance(config, Sources):
            return config
        if not isinstance(config, Mapping):
            names = [config] if isinstance(config, os.PathLike) else config or ()
            return cls(files=tuple(layers.config_files(Entry(names, "", Path.cwd()))))
        sections = layers.sections_for(dict(config), cls.node, "config")
        overrides = layers.merge(layers.flatten(section, "config") for section in sections)
        return cls(files=tuple(layers.config_files(overrides.get("config"))), overrides=overrides)

    def with_overrides(self, settings: Mapping[str, Any]) -> "Sources":
        return replace(self, overrides=layers.merge([self.overrides, layers.flatten(settings)]))

    def with_live(self, layer: Layer) -> "Sources":
        return replace(self, live=self.live | layer)

    def merged(self) -> Layer:
        from_files = [layer for path in self.files for layer in layers.read_file(path, self.node)]
        return layers.merge([self.defaults, *from_files, self.overrides, self.live])

    def read(self) -> Config:
        return Config.of(self.merged())
