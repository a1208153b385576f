"""The plugins of one load, called in the order of the config."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import mujoco
from pydantic import BaseModel

from mujoco_ros.config.config import Config, PluginEntry
from mujoco_ros.errors import MujocoRosError, UnknownNameError
from mujoco_ros.model.robot_description import UrdfReader
from mujoco_ros.model.scope import SCENE, Scope
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.hosted import HostedPlugin
from mujoco_ros.plugin.receivers import Receivers
from mujoco_ros.plugin.registry import find_classes, read_settings
from mujoco_ros.plugin.topic_names import SharedTopicError


def plugin_settings(config: Config) -> dict[str, BaseModel]:
    """Checks the settings of every plugin in `config`, loaded or not."""
    pairs = zip(find_classes(config.plugins), config.plugins, strict=True)
    return {entry.name: read_settings(kind, entry) for kind, entry in pairs}


Maker = Callable[[type[Plugin], PluginEntry, Receivers, Scope], HostedPlugin]


class PluginHost:
    """The plugins of one load, the scene's and its entities', and the input that they take."""

    def __init__(self, make: Maker | None = None, receivers: Receivers | None = None) -> None:
        self.plugins: list[HostedPlugin] = []
        self.receivers = receivers or Receivers()
        self._make = make

    def sibling(self) -> "PluginHost":
        """An empty host, for plugins that are to join this one."""
        return PluginHost(self._make, self.receivers)

    def create(self, entries: tuple[PluginEntry, ...], scope: Scope, urdfs: UrdfReader) -> None:
        assert self._make is not None
        for kind, entry in zip(find_classes(entries), entries, strict=True):
            hosted = self._make(kind, entry, self.receivers, scope)
            hosted.initialise(urdfs)
            self.plugins.append(hosted)

    def take_in(self, other: "PluginHost") -> None:
        self.plugins += other.plugins
        other.plugins = []

    def set_aside(self, entities: Collection[str]) -> "PluginHost":
        """Gives up the plugins of these entities."""
        aside = self.sibling()
        aside.plugins = [hosted for hosted in self.plugins if hosted.scope.entity in entities]
        self.plugins = [hosted for hosted in self.plugins if hosted.scope.entity not in entities]
        return aside

    def make_way(self) -> None:
        """Its plugins give up their topics and frames, which others are about to take."""
        for hosted in self.plugins:
            hosted.context.clear()

    def tolerate(self, missing_names: bool, any_error: bool = False) -> None:
        """Says on which errors in `on_load` its plugins are left out, and do not fail the load."""
        for hosted in self.plugins:
            hosted.tolerated = (UnknownNameError,) * missing_names + (MujocoRosError,) * any_error

    def _working(self) -> Iterator[HostedPlugin]:
        return (hosted for hosted in self.plugins if hosted.is_loaded and not hosted.fault)

    def wheels(self) -> list[str]:
        return [
            wheel for hosted in self.plugins for wheel in hosted.call_or_refuse("driven_wheels")
        ]

    def moves_base(self) -> bool:
        return any(hosted.call_or_refuse("moves_base") for hosted in self.plugins)

    def spec_editor(self) -> Callable[[mujoco.MjSpec], None] | None:
        wanted = any(hosted.overrides("edit_spec") for hosted in self.plugins)
        return self._edit_spec if wanted else None

    def _edit_spec(self, spec: mujoco.MjSpec) -> None:
        for hosted in self.plugins:
            hosted.call_or_refuse("edit_spec", spec)

    def load(self) -> list[str]:
        """Those that are new. Returns why some were left out. One that a tag has brought is left
        out if it does not work, unless it would get in another robot's way."""
        skipped = []
        for hosted in [hosted for hosted in self.plugins if not hosted.is_loaded]:
            try:
                hosted.load()
            except MujocoRosError as error:
                is_optional = hosted.entry.named_by.implied
                is_optional &= not isinstance(error, SharedTopicError)
                if not (is_optional or isinstance(error, hosted.tolerated)):
                    raise
                skipped.append(str(error))
                self.plugins.remove(hosted)
                hosted.release()
        return skipped

    def reset(self) -> None:
        for hosted in self._working():
            hosted.seed()
            if hosted.overrides("on_reset"):
                hosted.lend("on_reset")

    def model_changed(self, may_refuse: bool = False) -> None:
        """With `may_refuse`, a plugin that raises refuses the change, and is not switched off."""
        for hosted in self._working():
            if hosted.overrides("on_model_changed"):
                hosted.lend("on_model_changed", may_refuse=may_refuse)

    def save(self) -> dict[str, Any]:
        return {
            hosted.label: {
                "rng": hosted.context.rng.bit_generator.state,
                "state": hosted.call("save_state"),
            }
            for hosted in self._working()
        }

    def restore(self, saved: dict[str, Any]) -> None:
        for hosted in self._working():
            own = saved.get(hosted.label, {})
            hosted.seed(own.get("rng"))
            hosted.call("restore_state", own.get("state"))

    def settings(self) -> dict[str, BaseModel]:
        """Of the scene's own."""
        return {hosted.label: hosted.settings for hosted in self.plugins if hosted.scope is SCENE}

    def configure(self, settings: dict[str, BaseModel], may_refuse: bool) -> None:
        for hosted in self.plugins:
            new = settings.get(hosted.label) if hosted.scope is SCENE else None
            if new is not None and type(new) is type(hosted.settings) and new != hosted.settings:
                hosted.reconfigure(new, may_refuse)

    def close(self) -> None:
        while self.plugins:
            self.plugins.pop().release()
        self._make = None  # It leads back to the scene.
