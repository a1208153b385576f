"""The plugins of one load, called in the order of the config."""

from collections.abc import Callable, Iterator
from typing import Any

import mujoco
from pydantic import BaseModel

from mujoco_ros.config.config import Config
from mujoco_ros.errors import MujocoRosError, UnknownNameError
from mujoco_ros.plugin.hosted import HostedPlugin
from mujoco_ros.plugin.receivers import Receivers
from mujoco_ros.plugin.registry import find_classes, read_settings


def plugin_settings(config: Config) -> dict[str, BaseModel]:
    """Checks the settings of every plugin in `config`, loaded or not."""
    pairs = zip(find_classes(config.plugins), config.plugins, strict=True)
    return {entry.name: read_settings(kind, entry) for kind, entry in pairs}


class PluginHost:
    """The plugins of one load, and the input that they take."""

    def __init__(self) -> None:
        self.plugins: list[HostedPlugin] = []
        self.receivers = Receivers()

    def add(self, hosted: HostedPlugin) -> None:
        hosted.call_or_refuse("__init__")
        self.plugins.append(hosted)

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

    def load(self, lenient: bool) -> list[str]:
        """If `lenient`, plugins that name what the model lacks are left out. So is one that
        a tag has brought, and that does not work. It says which."""
        skipped = []
        for hosted in list(self.plugins):
            try:
                hosted.load()
            except MujocoRosError as error:
                lacks_names = lenient and isinstance(error, UnknownNameError)
                if not (lacks_names or hosted.entry.named_by.implied):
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
            hosted.entry.name: {
                "rng": hosted.context.rng.bit_generator.state,
                "state": hosted.call("save_state"),
            }
            for hosted in self._working()
        }

    def restore(self, saved: dict[str, Any]) -> None:
        for hosted in self._working():
            own = saved.get(hosted.entry.name, {})
            hosted.seed(own.get("rng"))
            hosted.call("restore_state", own.get("state"))

    def settings(self) -> dict[str, BaseModel]:
        return {hosted.entry.name: hosted.settings for hosted in self.plugins}

    def configure(self, settings: dict[str, BaseModel], may_refuse: bool) -> None:
        for hosted in self.plugins:
            new = settings.get(hosted.entry.name)
            if new is not None and type(new) is type(hosted.settings) and new != hosted.settings:
                hosted.reconfigure(new, may_refuse)

    def close(self) -> None:
        while self.plugins:
            self.plugins.pop().release()
