"""A scenario as a Gymnasium environment."""

import math
from fractions import Fraction
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces

from mujoco_ros.config.config import ConfigArgument, Sources
from mujoco_ros.core.observation import Observation
from mujoco_ros.env import MujocoEnv
from mujoco_ros.episodes.task import Task, load_to_look, scorers_sources
from mujoco_ros.errors import DivergenceError, RequestError, StateError
from mujoco_ros.world.world import Floats

Observed = dict[str, Any]
Info = dict[str, Any]


def _numbers(count: int) -> spaces.Box:
    """Past these bounds, MuJoCo counts the simulation as diverged."""
    return spaces.Box(-mujoco.mjMAXVAL, mujoco.mjMAXVAL, (count,), np.float64)


def _observation_space(task: Task, cameras: tuple[str, ...]) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {"agent_pos": _numbers(len(task.action.joints))}
    if task.sensors:
        parts["sensors"] = spaces.Dict({name: _numbers(n) for name, n in task.sensors.items()})
    if cameras:
        images = {name: spaces.Box(0, 255, (*task.cameras[name], 3), np.uint8) for name in cameras}
        parts["pixels"] = spaces.Dict(dict(images))
    return spaces.Dict(parts)


class ScenarioEnv(gymnasium.Env[Observed, Floats]):
    """The `scenario` of a config, which is a path, a list of paths or a mapping.

    An observation has `agent_pos`, and by name `sensors` and `pixels` if there are any. With
    `pixels=False` no images are drawn for it. `action_names` says what an action's numbers are.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(
        self,
        config: ConfigArgument | Sources,
        render_mode: str | None = None,
        *,
        pixels: bool = True,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise RequestError(f"render_mode: must be 'rgb_array' or None, not {render_mode!r}")
        self.render_mode = render_mode
        self._sources = scorers_sources(config)
        given = self._sources.read()
        self._first_seed = given.settings.seed if "seed" in given.layer else None
        # A vector environment makes one to see its spaces, and then forks. No fork can draw once
        # its parent has, so cameras start at the first use.
        self._simulation: MujocoEnv | None = load_to_look(self._sources)
        self._is_closed = False
        try:
            self._describe(Task.of(self._simulation), pixels)
        except BaseException:
            self.close()
            raise
        if self._cameras or render_mode or given.settings.record:
            self._simulation.shutdown()
            self._simulation = None
        self._actions = 0
        self._steps = 0
        self._observed: Observed | None = None

    def _describe(self, task: Task, pixels: bool) -> None:
        if self.render_mode and not task.cameras:
            raise RequestError("render_mode: the model has no camera; add one in model.cameras")
        self._task = task
        self._controls = task.require_controls()
        self._cameras = task.settings.cameras if pixels else ()
        self._period_ns = 10**9 / Fraction(str(task.settings.control_rate))
        self.instruction = task.settings.instruction
        self.action_names = self._controls.names
        self.action_space = spaces.Box(*self._controls.bounds.T, dtype=np.float64)
        self.observation_space = _observation_space(task, self._cameras)
        self.metadata = {**self.metadata, "render_fps": task.settings.control_rate}

    @property
    def simulation(self) -> MujocoEnv:
        """What it runs on: for ground truth, or to start a recording."""
        if self._is_closed:
            raise StateError("the environment is closed")
        if self._simulation is None:
            self._simulation = MujocoEnv(config=self._sources)
        return self._simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, Info]:
        """Without a seed it draws one, which `info["seed"]` gives."""
        if options:
            raise RequestError(f"reset takes no options, and so not {', '.join(map(str, options))}")
        seed = self._first_seed if seed is None else seed
        self._first_seed = None
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self.simulation.reset(seed=seed)
        self._controls.begin_episode(self.simulation)
        self._actions = self._steps = 0
        self._observed = self._observe(self.simulation.step_and_observe(0))
        return self._observed, self._info()

    def step(self, action: Any) -> tuple[Observed, float, bool, bool, Info]:
        """The reward is 1 for a success. A timeout or a divergence truncates the episode."""
        if self._observed is None:
            raise gymnasium.error.ResetNeeded("call reset before the first step")
        commands = self._controls.commands(self._controls.clipped(action), self.simulation)
        due = math.ceil((self._actions + 1) * self._period_ns / self._task.step_ns)
        try:
            seen = self.simulation.step_and_observe(due - self._steps, **commands)
            self._observed = self._observe(seen)
        except DivergenceError:
            pass  # The outcome says so, and the last finite observation stands.
        self._actions += 1
        self._steps = due
        info = self._info()
        if info["outcome"] == "error":
            gymnasium.logger.warn("the episode has ended in an error: %s", info["reason"])
        terminated = info["outcome"] in ("success", "failure")
        truncated = info["outcome"] in ("timeout", "error")
        return self._observed, float(info["is_success"]), terminated, truncated, info

    def render(self) -> Any:
        """From the scenario's first camera, or else the model's."""
        if self.render_mode is None:
            return None
        name = next(iter(self._task.settings.cameras or self._task.cameras))
        return self.simulation.camera(name).copy_rgb()

    def close(self) -> None:
        """Ends its simulation."""
        self._is_closed = True
        if self._simulation is not None:
            self._simulation.shutdown()

    def _observe(self, seen: Observation) -> Observed:
        places = [seen.joint_names.index(name) for name in self._task.action.joints]
        observed: Observed = {"agent_pos": seen.position[places]}
        if self._task.sensors:
            observed["sensors"] = seen.sensors
        if self._cameras:
            cameras = map(self.simulation.camera, self._cameras)
            observed["pixels"] = {camera.name: camera.copy_rgb() for camera in cameras}
        return observed

    def _info(self) -> Info:
        now = self.simulation.get_outcome()
        info = {"is_success": now.outcome == "success", "outcome": now.outcome}
        info |= {"time": now.time, "seed": now.seed}
        return info | {"reason": now.reason} if now.reason else info
