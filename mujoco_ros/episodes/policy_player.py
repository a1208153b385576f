"""Plays episodes with a Python policy."""

import importlib
import importlib.util
import inspect
import random
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from mujoco_ros.config import paths
from mujoco_ros.episodes.environment import Observed, ScenarioEnv
from mujoco_ros.episodes.job import ACTIONS, RECORDING, EpisodeResult, Job
from mujoco_ros.episodes.player import Reporter, result_of
from mujoco_ros.episodes.task import Task, scorers_sources, unrecorded
from mujoco_ros.errors import ConfigError, nearest
from mujoco_ros.world.world import Floats


def _import_file(path: Path) -> ModuleType:
    """As a script would, it finds the modules beside it."""
    name = path.stem if path.stem not in sys.modules else f"_policy_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise ConfigError(f"--policy: {path}: no such Python file")
    sys.path.insert(0, str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _find_class(job: Job) -> Any:
    source, _, name = job.policy.rpartition(":")
    if job.policy_file:
        module = _import_file(paths.resolve(source, job.folder))
    else:
        sys.path.insert(0, str(job.folder))
        module = importlib.import_module(source)
    if not inspect.isclass(found := getattr(module, name, None)):
        classes = [known for known, _ in inspect.getmembers(module, inspect.isclass)]
        raise ConfigError(
            f"--policy: {source} has no class {name}; it has {nearest(name, classes)}"
        )
    return found


def _seed_generators(seed: int) -> None:
    """So that a policy that draws from the usual ones repeats too."""
    random.seed(seed)
    np.random.seed(seed if seed < 2**32 else divmod(seed, 2**32))
    if (torch := sys.modules.get("torch")) is not None:
        torch.manual_seed(seed)


class PolicyPlayer:
    """A policy that has `reset` is made once. Any other is made anew for each episode, and so is
    one that has raised, so that no episode depends on those before it."""

    def __init__(self, job: Job, reporter: Reporter) -> None:
        self._patience = job.patience
        self._reporter = reporter
        self._class = _find_class(job)
        first = self._make(0)
        if not callable(getattr(first, "act", None)):
            raise ConfigError(f"--policy: {job.policy} needs a method act(observation)")
        self._is_reusable = callable(getattr(first, "reset", None))
        self._policy = first if self._is_reusable else None
        sources = unrecorded(scorers_sources(job.config_argument))
        self._env = ScenarioEnv(sources, pixels=getattr(first, "pixels", True) is not False)
        self.model = Task.of(self._env.simulation).model

    def _make(self, seed: int) -> Any:
        _seed_generators(seed)
        return self._class()

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        simulation = self._env.simulation
        observation, _ = self._env.reset(seed=seed)
        self._reporter.begin(simulation.get_outcome().drawn)
        simulation.start_recording(stem.with_suffix(RECORDING), overwrite=True)
        actions: list[Floats] = []
        problem = ""
        try:
            self._run(seed, observation, actions)
        except BaseException as error:  # It may call sys.exit.
            traceback.print_exc()
            problem = f"{type(error).__name__}: {error}"
            self._policy = None
        simulation.stop_recording()
        np.save(stem.with_suffix(ACTIONS), np.reshape(actions, (-1, len(self._env.action_names))))
        return result_of(simulation.get_outcome(), problem)

    def _run(self, seed: int, observation: Observed, actions: list[Floats]) -> None:
        policy = self._policy
        if policy is None:
            policy = self._make(0 if self._is_reusable else seed)
        if self._is_reusable:
            self._policy = policy
            _seed_generators(seed)
            policy.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            self._reporter.expect(self._patience)
            action = policy.act(observation)
            observation, _, terminated, truncated, _ = self._env.step(action)
            actions.append(np.array(action, dtype=float, ndmin=1))

    def close(self) -> None:
        self._env.close()
