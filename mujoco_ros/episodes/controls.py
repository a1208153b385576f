"""What a policy's action means: the names and bounds of its numbers, and the commands it gives."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from mujoco_ros.env import MujocoEnv
from mujoco_ros.errors import RequestError
from mujoco_ros.world.world import Floats, World

Commands = dict[str, Any]  # Arguments of `step_and_observe`.


def joint_limits(world: World, joints: Sequence[str]) -> Floats:
    """A row of low and high for each joint; infinite for one without limits."""
    ids = [world.names.find("joint", name) for name in joints]
    is_limited = world.model.jnt_limited[ids, None].astype(bool)
    return np.where(is_limited, world.model.jnt_range[ids], [-math.inf, math.inf])


class Controls:
    """The numbers of an action. Each is clipped to its row of `limits`. `bounds` are those of the
    action space, with `nominal` standing in where there is no limit."""

    def __init__(self, names: Sequence[str], limits: Floats, nominal: Floats) -> None:
        self.names = tuple(names)
        self.limits = limits
        self.bounds = np.where(np.isfinite(limits), limits, nominal)

    def clipped(self, action: Any) -> Floats:
        try:
            numbers = np.array(action, dtype=float, ndmin=1)
        except (TypeError, ValueError):
            raise self._refusal(f"it is {action!r:.80}") from None
        if action is None or numbers.shape != (len(self.names),):
            raise self._refusal("it is None" if action is None else f"its shape is {numbers.shape}")
        if not np.isfinite(numbers).all():
            raise self._refusal(f"it is {numbers.tolist()}")
        return numbers.clip(*self.limits.T)

    def _refusal(self, found: str) -> RequestError:
        names = ", ".join(self.names)
        return RequestError(f"an action is {len(self.names)} finite numbers ({names}), but {found}")

    def begin_episode(self, env: MujocoEnv) -> None:
        """After each reset."""

    def commands(self, action: Floats, env: MujocoEnv) -> Commands:
        raise NotImplementedError


class JointControls(Controls):
    """Position targets."""

    def __init__(self, world: World, joints: Sequence[str]) -> None:
        super().__init__(joints, joint_limits(world, joints), np.array([-math.tau, math.tau]))

    def commands(self, action: Floats, env: MujocoEnv) -> Commands:
        return {"joints": dict(zip(self.names, action.tolist(), strict=True))}


def control_addresses(model: mujoco.MjModel, actuator: str) -> range:
    index = model.actuator(actuator).id
    start = model.actuator_ctrladr[index]
    return range(start, start + model.actuator_ctrlnum[index])


class ActuatorControls(Controls):
    """Controls. An actuator with several inputs takes that many numbers."""

    def __init__(self, world: World, actuators: Sequence[str]) -> None:
        model = world.model
        self._parts: dict[str, slice] = {}
        names: list[str] = []
        addresses: list[int] = []
        for actuator in actuators:
            own = control_addresses(model, actuator)
            self._parts[actuator] = slice(len(names), len(names) + len(own))
            names += [f"{actuator}.{n}" for n in range(len(own))] if len(own) > 1 else [actuator]
            addresses += own
        is_limited = model.actuator_ctrllimited[addresses, None].astype(bool)
        limits = np.where(is_limited, model.actuator_ctrlrange[addresses], [-math.inf, math.inf])
        super().__init__(names, limits, np.array([-1.0, 1.0]))

    def commands(self, action: Floats, env: MujocoEnv) -> Commands:
        return {"actuators": {name: action[part] for name, part in self._parts.items()}}
