"""What a linked controller or a routine reads and commands, in the native stepper's terms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import mujoco

from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.sensors import Sensors
from mujoco_ros.world.world import World

Quantity = Literal["position", "velocity", "acceleration", "effort"]
# In the order of the native JointReading::Kind.
_STAGES: dict[Quantity, Stage] = {
    "position": Stage.STATE,
    "velocity": Stage.STATE,
    "acceleration": Stage.FORCES,
    "effort": Stage.ACTUATION,
}


class JointState(NamedTuple):
    """One value of a joint. A position up to `slack` beyond a limit reads as that limit."""

    joint: str
    quantity: Quantity
    slack: float = 0.0


class SensorState(NamedTuple):
    """The values of a sensor times `sign`, each with the name of its state."""

    sensor: str
    states: Sequence[str]
    sign: float = 1.0
    has_noise: bool = True


@dataclass(frozen=True)
class Wiring:
    """The keys are the controller's names. The values have those of the whole model."""

    joints: Mapping[str, JointState]
    sensors: Sequence[SensorState]
    commands: Mapping[str, str]

    def state_names(self) -> list[str]:
        return [*self.joints, *(state for sensor in self.sensors for state in sensor.states)]


def joint_reading(state: JointState, world: World) -> tuple[Any, ...]:
    model, joint = world.model, world.names.find_scalar_joint(state.joint)
    addresses = model.jnt_qposadr if state.quantity == "position" else model.jnt_dofadr
    low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-math.inf, math.inf)
    return list(_STAGES).index(state.quantity), addresses[joint], low, high, state.slack


def _sensor_reading(
    state: SensorState, world: World, sensors: Sensors, episode: Episode
) -> tuple[Any, ...]:
    model, sensor = world.model, world.names.find("sensor", state.sensor)
    is_quaternion = model.sensor_datatype[sensor] == int(mujoco.mjtDataType.mjDATATYPE_QUATERNION)
    mean, deviation = sensors.noise(state.sensor)
    is_noisy = state.has_noise and (any(mean) or any(deviation))
    noise = (mean, deviation) if is_noisy else ((), ())
    place = (model.sensor_adr[sensor], model.sensor_dim[sensor])
    return *place, is_quaternion, state.sign, episode.key(state.sensor), *noise


def native_wiring(
    wiring: Wiring, world: World, sensors: Sensors, episode: Episode
) -> tuple[list[tuple[Any, ...]], list[tuple[Any, ...]], list[int], int]:
    """The arguments of the native Link::Wire."""
    stages = [_STAGES[state.quantity] for state in wiring.joints.values()]
    of_sensors = [_sensor_reading(state, world, sensors, episode) for state in wiring.sensors]
    if wiring.sensors:
        stages.append(sensors.stage([state.sensor for state in wiring.sensors]))
    return (
        [joint_reading(state, world) for state in wiring.joints.values()],
        of_sensors,
        [world.names.find_scalar_joint(joint) for joint in wiring.commands.values()],
        max(stages, default=Stage.STATE),
    )
