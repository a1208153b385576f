"""One plugin, with the guard that contains its faults."""

import logging
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mujoco_ros.access import Gate
from mujoco_ros.config.config import PluginEntry
from mujoco_ros.errors import MujocoRosError, PluginError
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.context import PluginContext, Server
from mujoco_ros.plugin.endpoints import Endpoints
from mujoco_ros.plugin.registry import read_settings
from mujoco_ros.plugin.ros import PluginRos

_SMOOTHING = 0.01


@dataclass
class PluginStats:
    """Wall time in seconds. Those of the step hooks are moving averages for one call."""

    name: str
    type: str
    load: float = 0.0
    reset: float = 0.0
    before_step: float = 0.0
    after_step: float = 0.0
    fault: str = ""


class HostedPlugin:
    def __init__(
        self,
        kind: type[Plugin],
        entry: PluginEntry,
        server: Server,
        gate: Gate,
        log: logging.Logger,
        endpoints: Endpoints | None,
    ) -> None:
        self.entry = entry
        self.stats = PluginStats(entry.name, entry.type)
        self._server, self._endpoints = server, endpoints
        self._step_hooks: list[tuple[list[Callable[[], None]], Callable[[], None]]] = []
        self._closed = False
        self._log = logging.Logger(f"{log.name}.{entry.name}")
        self._log.parent = log
        ros = PluginRos(endpoints, self._log, self._guard_input)
        self.context = PluginContext(entry.name, self._log, gate, ros, server, self.guard)
        self.plugin = kind.__new__(kind)
        self.plugin.config, self.plugin.context = read_settings(kind, entry), self.context

    def overrides(self, hook: str) -> bool:
        return getattr(type(self.plugin), hook) is not getattr(Plugin, hook)

    def call_or_refuse(self, hook: str, *arguments: Any) -> Any:
        """For hooks whose failure refuses the request that led to them."""
        start = time.perf_counter()
        try:
            return getattr(self.plugin, hook)(*arguments)
        except MujocoRosError as error:
            error.args = (*error.args[:-1], f"{self.entry.place}: {error}")
            raise
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raise PluginError(
                f"{self.entry.place}: plugin '{self.entry.name}' failed in {hook}: {error!r}"
                f" ({frame.filename}:{frame.lineno})"
            ) from error
        finally:
            if hook in ("__init__", "edit_spec", "on_load"):
                self.stats.load += time.perf_counter() - start

    def call(self, hook: str, *arguments: Any) -> float:
        """Returns the wall time that it took."""
        start = time.perf_counter()
        self.guard(hook, lambda: getattr(self.plugin, hook)(*arguments))
        return time.perf_counter() - start

    def guard(self, what: str, function: Callable[[], None]) -> None:
        if self._closed:
            return
        try:
            function()
        except (Exception, SystemExit) as error:
            self.stats.fault = f"{error!r} in {what}"
            summary = f"plugin '{self.entry.name}' raised {self.stats.fault}, and is switched off"
            self._server.sim.fault = PluginError(f"{summary}\n{traceback.format_exc().rstrip()}")
            self.close()

    def _guard_input(self, what: str, function: Callable[[], None]) -> None:
        self.guard(what, function)
        self._server.sim.world.stepper.invalidate()  # It may have written to the data.

    def seed(self) -> None:
        key = self._server.sim.episode.key(f"plugin:{self.entry.name}")
        self.context.rng.bit_generator.state = np.random.PCG64(key).state

    def join_steps(self) -> None:
        sim = self._server.sim
        for hook, hooks in (("before_step", sim.before_step), ("after_step", sim.after_step)):
            if self.overrides(hook):
                hooks.append(self._step_hook(hook))
                self._step_hooks.append((hooks, hooks[-1]))

    def _step_hook(self, hook: str) -> Callable[[], None]:
        sim, stats = self._server.sim, self.stats

        def run() -> None:
            took = self.call(hook, sim.world.model, sim.world.data)
            average = getattr(stats, hook) or took
            setattr(stats, hook, average + _SMOOTHING * (took - average))

        return run

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        for hooks, hook in self._step_hooks:
            hooks.remove(hook)
        try:
            self.plugin.close()
        except Exception:
            self._log.exception("plugin '%s' raised in close", self.entry.name)
        self.context.clear()
        if self._endpoints is not None:
            self._endpoints.close()
