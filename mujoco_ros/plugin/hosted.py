"""One plugin, with the guard that contains its faults."""

import logging
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel

from mujoco_ros.access import Gate
from mujoco_ros.config.config import PluginEntry
from mujoco_ros.errors import MujocoRosError, PluginError
from mujoco_ros.model.robot_description import UrdfReader
from mujoco_ros.model.scope import Scope
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.context import PluginContext, PluginScene
from mujoco_ros.plugin.endpoints import Endpoints
from mujoco_ros.plugin.receivers import Receivers
from mujoco_ros.plugin.registry import read_settings
from mujoco_ros.plugin.ros import PluginRos
from mujoco_ros.sim.schedule import Stage

_SMOOTHING = 0.01
# The entry of PluginStats that each hook's time counts for, apart from the step hooks.
_TIMED = {"__init__": "load", "edit_spec": "load", "on_load": "load", "on_reset": "reset"}


@dataclass
class PluginStats:
    """What one plugin costs, in seconds of wall time, and the fault that switched it off.
    The times of the step hooks are moving averages for one call."""

    name: str
    type: str
    load: float = 0.0
    reset: float = 0.0
    before_step: float = 0.0
    after_step: float = 0.0
    fault: str = ""


class HostedPlugin:
    """A plugin with its context. Every call into the plugin's code is made here."""

    def __init__(
        self,
        kind: type[Plugin],
        entry: PluginEntry,
        scene: PluginScene,
        gate: Gate,
        log: logging.Logger,
        endpoints: Endpoints | None,
        receivers: Receivers,
        scope: Scope,
    ) -> None:
        self.entry = entry
        self.scope = scope
        self.label = scope.label(entry.name)
        self.tolerated: tuple[type[MujocoRosError], ...] = ()  # It is left out on such an error.
        self.fault = ""
        self.is_loaded = False
        self._scene = scene
        self._endpoints = endpoints
        self._seconds = dict.fromkeys(("load", "reset", "before_step", "after_step"), 0.0)
        self._step_hooks: list[tuple[list[Callable[[], None]], Callable[[], None]]] = []
        self._closed = False
        self._log = logging.Logger(f"{log.name}.{self.label}")
        self._log.parent = log
        ros = PluginRos(endpoints, receivers, self._log, self._take_input, scope)
        self.context = PluginContext(entry.name, self._log, gate, ros, scene, self.guard, scope)
        self.plugin = kind.__new__(kind)
        self.plugin.context = self.context
        self.settings = self.plugin.config = read_settings(kind, entry)

    @property
    def _place(self) -> str:
        """A file that several entities reuse does not say which one is meant."""
        is_unclear = self.scope.entity and not self.entry.named_by.section
        return (
            f"entity '{self.scope.entity}': {self.entry.place}" if is_unclear else self.entry.place
        )

    @property
    def stats(self) -> PluginStats:
        return PluginStats(self.label, self.entry.type, fault=self.fault, **self._seconds)

    def initialise(self, urdfs: UrdfReader) -> None:
        with self.context._reading(urdfs):
            self.call_or_refuse("__init__")

    def reconfigure(self, settings: BaseModel, may_refuse: bool) -> None:
        """The plugin sets itself up with them at once: a name that the model lacks must not come
        to light at the next spawn. If it fails without refusing them, it keeps those it had."""
        working = self.plugin.config
        self.settings = self.plugin.config = settings
        if self.fault or not self.overrides("on_model_changed"):
            return
        try:
            self.lend("on_model_changed", may_refuse=may_refuse)
        except PluginError as error:
            self._log.warning("%s; it keeps its old settings until the next reload", error)
            self.plugin.config = working
            self.lend("on_model_changed")

    def overrides(self, hook: str) -> bool:
        return getattr(type(self.plugin), hook) is not getattr(Plugin, hook)

    def call_or_refuse(self, hook: str, *arguments: Any) -> Any:
        """For hooks whose failure refuses the request that led to them."""
        start = time.perf_counter()
        try:
            return getattr(self.plugin, hook)(*arguments)
        except MujocoRosError as error:
            error.args = (*error.args[:-1], f"{self._place}: {error}")
            raise
        except BaseException as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raise PluginError(
                f"{self._place}: plugin '{self.label}' failed in {hook}: {error!r}"
                f" ({frame.filename}:{frame.lineno})"
            ) from error
        finally:
            if _TIMED.get(hook) == "load":
                self._seconds["load"] += time.perf_counter() - start

    def call(self, hook: str, *arguments: Any) -> Any:
        """For hooks whose failure switches the plugin off."""
        return self.guard(hook, getattr(self.plugin, hook), *arguments)

    def lend(self, hook: str, needs: Stage = Stage.MOTION, may_refuse: bool = False) -> None:
        """Calls a hook with the model and the data, as a change of the world."""
        sim, start = self._scene.sim, time.perf_counter()
        with self._scene.changing():
            sim.outdate()
            sim.refresh(needs)
            call = self.call_or_refuse if may_refuse else self.call
            call(hook, sim.world.model, sim.world.data)
        if _TIMED.get(hook) == "reset":
            self._seconds["reset"] = time.perf_counter() - start

    def guard(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._closed:
            return None
        try:
            return function(*arguments)
        except BaseException as error:  # As from sys.exit, asyncio.run or pytest.fail.
            self.fault = f"{error!r} in {what}"
            summary = f"plugin '{self.label}' raised {self.fault}, and is switched off"
            self._scene.sim.report_fault(
                PluginError(f"{summary}\n{traceback.format_exc().rstrip()}")
            )
            self.close()
            return None

    def _take_input(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._scene.changing():
            return self.guard(what, function, *arguments)

    def load(self) -> None:
        self.seed()
        self.lend("on_load", Stage.FORCES, may_refuse=True)
        self.is_loaded = True
        sim = self._scene.sim
        for hook, hooks in (("before_step", sim.before_step), ("after_step", sim.after_step)):
            if self.overrides(hook):
                hooks.append(partial(self._run_step_hook, hook))
                self._step_hooks.append((hooks, hooks[-1]))

    def seed(self, saved: Any = None) -> None:
        """For the present episode, or to the state that a generator was saved in."""
        key = self._scene.sim.episode.key(f"plugin:{self.label}")
        self.context.rng.bit_generator.state = saved or np.random.PCG64(key).state

    def _run_step_hook(self, hook: str) -> None:
        world, start = self._scene.sim.world, time.perf_counter()
        self.call(hook, world.model, world.data)
        took = time.perf_counter() - start
        average = self._seconds[hook] or took
        self._seconds[hook] = average + _SMOOTHING * (took - average)
        self._scene.take_up_step_hook()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        while self._step_hooks:
            hooks, hook = self._step_hooks.pop()
            hooks.remove(hook)
        try:
            self.plugin.close()
        except BaseException:
            self._log.exception("plugin '%s' raised in close", self.label)
        self.context.clear()
        if self._endpoints is not None:
            self._endpoints.close()

    def release(self) -> None:
        """Lets go of the plugin, whose context points back here, so that it is freed at once."""
        self.close()
        del self.plugin
