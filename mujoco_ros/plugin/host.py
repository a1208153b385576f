"""The plugins of one load, called in the order of the config."""

from collections.abc import Callable, Iterator
from typing import Any

import mujoco
from pydantic import BaseModel

from mujoco_ros.config.config import Config, PluginEntry
from mujoco_ros.errors import UnknownNameError
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.hosted import HostedPlugin
from mujoco_ros.plugin.registry import find_classes, read_settings
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation


class PluginHost:
    def __init__(self) -> None:
        self.plugins: list[HostedPlugin] = []

    def create(
        self, config: Config, host: Callable[[type[Plugin], PluginEntry], HostedPlugin]
    ) -> None:
        for kind, entry in zip(find_classes(config.plugins), config.plugins, strict=True):
            hosted = host(kind, entry)
            hosted.call_or_refuse("__init__")
            self.plugins.append(hosted)

    def working(self) -> Iterator[HostedPlugin]:
        return (hosted for hosted in self.plugins if not hosted.stats.fault)

    def spec_editor(self) -> Callable[[mujoco.MjSpec], None] | None:
        editors = [hosted for hosted in self.plugins if hosted.overrides("edit_spec")]

        def edit(spec: mujoco.MjSpec) -> None:
            for hosted in editors:
                hosted.call_or_refuse("edit_spec", spec)

        return edit if editors else None

    def load(self, sim: Simulation, lenient: bool) -> list[str]:
        """If `lenient`, plugins that name what the model lacks are left out; it says which."""
        skipped = []
        for hosted in list(self.plugins):
            hosted.seed()
            sim.refresh(Stage.FORCES)
            try:
                hosted.call_or_refuse("on_load", sim.world.model, sim.world.data)
                hosted.join_steps()
            except UnknownNameError as error:
                if not lenient:
                    raise
                skipped.append(str(error))
                self.plugins.remove(hosted)
                hosted.close()
            sim.model_edited()
        return skipped

    def reset(self, sim: Simulation) -> bool:
        """Returns whether a plugin has edited the model."""
        hooked = any(hosted.overrides("on_reset") for hosted in self.working())
        model = sim.world.model_fingerprint() if hooked else b""
        for hosted in self.working():
            hosted.seed()
            if hosted.overrides("on_reset"):
                hosted.stats.reset = self._lend(sim, hosted, "on_reset")
        return hooked and model != sim.world.model_fingerprint()

    def model_changed(self, sim: Simulation, may_refuse: bool = False) -> None:
        """With `may_refuse`, a plugin that raises refuses the change, and is not switched off."""
        for hosted in self.working():
            if may_refuse:
                sim.refresh(Stage.MOTION)
                hosted.call_or_refuse("on_model_changed", sim.world.model, sim.world.data)
                sim.world.stepper.invalidate()
            elif hosted.overrides("on_model_changed"):
                self._lend(sim, hosted, "on_model_changed")

    @staticmethod
    def _lend(sim: Simulation, hosted: HostedPlugin, hook: str) -> float:
        sim.world.stepper.invalidate()
        sim.refresh(Stage.MOTION)
        took = hosted.call(hook, sim.world.model, sim.world.data)
        sim.foreign_access = True
        sim.model_edited()
        return took

    def save(self) -> dict[str, Any]:
        saved: dict[str, Any] = {}
        for hosted in self.working():
            own = saved[hosted.entry.name] = {"rng": hosted.context.rng.bit_generator.state}
            hosted.guard("save_state", lambda: own.update(state=hosted.plugin.save_state()))  # noqa: B023
        return saved

    def restore(self, saved: dict[str, Any]) -> None:
        for hosted in self.working():
            own = saved.get(hosted.entry.name, {})
            hosted.seed()
            if "rng" in own:
                hosted.context.rng.bit_generator.state = own["rng"]
            hosted.call("restore_state", own.get("state"))

    def read_settings(self, config: Config) -> dict[str, BaseModel]:
        """Checks the settings of every plugin in `config`, loaded or not."""
        pairs = zip(find_classes(config.plugins), config.plugins, strict=True)
        return {entry.name: read_settings(kind, entry) for kind, entry in pairs}

    def update_settings(self, settings: dict[str, BaseModel]) -> None:
        for hosted in self.plugins:
            if type(new := settings.get(hosted.entry.name)) is type(hosted.plugin.config):
                hosted.plugin.config = new

    def close(self) -> None:
        for hosted in reversed(self.plugins):
            hosted.close()
