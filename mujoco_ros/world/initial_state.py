"""The keyframe and the initial joint states, resolved against one model."""

from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np

from mujoco_ros.config.config import Config
from mujoco_ros.errors import ConfigError
from mujoco_ros.model.names import JOINT_POSITIONS, JOINT_VELOCITIES
from mujoco_ros.world.actuators import hold_position
from mujoco_ros.world.motors import Couplings
from mujoco_ros.world.world import Floats, World

POSITIONS = "initial_joint_positions.joint_map"
VELOCITIES = "initial_joint_velocities.joint_map"
_LAYOUTS = {7: " (x y z qw qx qy qz)", 4: " (w x y z)"}


def _resolve(
    world: World, config: Config, section: str, given: Mapping[str, tuple[float, ...]]
) -> dict[int, Floats]:
    sizes = JOINT_POSITIONS if section == POSITIONS else JOINT_VELOCITIES
    resolved = {}
    for name, numbers in given.items():
        place = config.place(f"{section}.{name}")
        joint = world.names.find("joint", name, place)
        size = sizes[world.model.jnt_type[joint]]
        values = np.array(numbers, dtype=float)
        if len(values) != size:
            wanted = f"{size} numbers{_LAYOUTS.get(size, '')}" if size > 1 else "1 number"
            raise ConfigError(f"{place}: needs {wanted}, not {len(values)}")
        if np.abs(values).max() > mujoco.mjMAXVAL:
            raise ConfigError(f"{place}: must be below 1e10")
        if size in _LAYOUTS:
            if (norm := np.linalg.norm(values[-4:])) < 1e-10:
                raise ConfigError(f"{place}: the quaternion is zero; no rotation is 1 0 0 0")
            values[-4:] /= norm
        resolved[joint] = values
    return resolved


@dataclass(frozen=True)
class InitialState:
    """Where an episode starts: a keyframe, then positions and velocities by joint id."""

    keyframe: int  # -1 for none.
    rest: dict[int, Floats]  # Stands in for a keyframe.
    positions: dict[int, Floats]
    velocities: dict[int, Floats]

    @classmethod
    def resolve(cls, world: World, config: Config, rest: Mapping[str, float]) -> "InitialState":
        settings, joints = config.settings, world.names.ids("joint")
        key = settings.keyframe
        return cls(
            world.names.find("keyframe", key, config.place("keyframe")) if key else -1,
            {joints[name]: np.array([value]) for name, value in rest.items() if name in joints},
            _resolve(world, config, POSITIONS, settings.initial_joint_positions.joint_map),
            _resolve(world, config, VELOCITIES, settings.initial_joint_velocities.joint_map),
        )

    def reset(self, world: World, keyframe: int = -1) -> None:
        keyframe = keyframe if keyframe >= 0 else self.keyframe
        world.drive.restore({}, {})
        if keyframe >= 0:
            mujoco.mj_resetDataKeyframe(world.model, world.data, keyframe)
        else:
            mujoco.mj_resetData(world.model, world.data)
            set_positions(world, self.rest)
        self.apply_joints(world)

    def preview(self, world: World, data: mujoco.MjData, keyframe: int = -1) -> None:
        """Gives other data the poses that `reset` would give the world's."""
        keyframe = keyframe if keyframe >= 0 else self.keyframe
        if keyframe >= 0:
            mujoco.mj_resetDataKeyframe(world.model, data, keyframe)
        else:
            mujoco.mj_resetData(world.model, data)
            preview_positions(world, data, self.rest)
        preview_positions(world, data, self.positions)

    def apply_joints(self, world: World) -> None:
        set_positions(world, self.positions)
        for joint, values in self.velocities.items():
            start = world.model.jnt_dofadr[joint]
            world.data.qvel[start : start + len(values)] = values


def _with_followers(world: World, positions: Mapping[int, Floats]) -> dict[int, Floats]:
    """A stiff mimic that started apart from its motor's joint would snap to it."""
    model, whole = world.model, {}
    if leaders := positions.keys() & world.drive.motors.keys():
        couplings = Couplings(model)
        for leader in leaders:
            for joint, offset, multiplier in couplings.followers_of(leader):
                moved = positions[leader] - model.qpos0[model.jnt_qposadr[leader]]
                whole[joint] = model.qpos0[model.jnt_qposadr[joint]] + offset + multiplier * moved
    return {**whole, **positions}


def preview_positions(world: World, data: mujoco.MjData, positions: Mapping[int, Floats]) -> None:
    """Only `qpos`, of any data for the world's model."""
    for joint, values in _with_followers(world, positions).items():
        start = world.model.jnt_qposadr[joint]
        data.qpos[start : start + len(values)] = values


def set_positions(world: World, positions: Mapping[int, Floats]) -> None:
    """Servos and motors take the new positions as their targets, in place of held commands."""
    preview_positions(world, world.data, positions)
    positions = _with_followers(world, positions)
    for joint, values in positions.items():
        if len(values) == 1:
            hold_position(world.model, world.data, joint)
    world.drive.release(positions)
