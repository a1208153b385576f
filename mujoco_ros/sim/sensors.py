"""Sensor readings with noise that depends on the seed, the episode, the sensor and the step."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from mujoco_ros.errors import RequestError
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.world.world import Floats, World

_TYPE = mujoco.mjtDataType
_QUATERNION, _AXIS = int(_TYPE.mjDATATYPE_QUATERNION), int(_TYPE.mjDATATYPE_AXIS)
_POSITIVE = int(_TYPE.mjDATATYPE_POSITIVE)


class NoiseModel(NamedTuple):
    """One value for each component; for a quaternion, for each of three rotation angles."""

    mean: tuple[float, ...]
    std: tuple[float, ...]


class _Sensor(NamedTuple):
    """One sensor: a view of its values in mjData, their kind, and its noise."""

    values: Floats
    datatype: int
    noise: NoiseModel | None
    is_range: bool


class Sensors:
    """The named sensors of one world, with their noise.

    `overrides` replace the `noise` attribute of the model's sensors, by name.
    """

    def __init__(self, world: World, overrides: dict[str, NoiseModel]) -> None:
        self._world = world
        self._sensors: dict[str, _Sensor] = {}
        self.revision = 0  # Grows with each change of the noise.
        self._of_the_model: dict[str, NoiseModel] = {}
        self.overrides = {name: noise for name, noise in overrides.items() if name in self.names}

    @property
    def names(self) -> dict[str, int]:
        return self._world.names.ids("sensor")

    def stage(self, names: Sequence[str]) -> Stage:
        needs = self._world.model.sensor_needstage[[self.names[name] for name in names]]
        return Stage.FORCES if (needs == int(mujoco.mjtStage.mjSTAGE_ACC)).any() else Stage.MOTION

    @functools.cached_property
    def stage_of_all(self) -> Stage:
        """Enough for every sensor, and for joint forces."""
        return max(self.stage(list(self.names)), Stage.ACTUATION)

    def _components(self, sensor: int) -> int:
        model = self._world.model
        return 3 if model.sensor_datatype[sensor] == _QUATERNION else int(model.sensor_dim[sensor])

    def make_noise(self, name: str, mean: Sequence[float], std: Sequence[float]) -> NoiseModel:
        """Checks a noise model. A single value stands for every component."""
        count = self._components(self._world.names.find("sensor", name))
        for field, values in (("mean", mean), ("std", std)):
            if len(values) not in (1, count):
                raise RequestError(f"sensor '{name}': {field} needs 1 or {count} values")
            if not np.isfinite(values).all() or (field == "std" and min(values) < 0):
                raise RequestError(f"sensor '{name}': noise must be finite, and std not negative")
        return NoiseModel(
            *(tuple(np.resize(values, count).astype(float).tolist()) for values in (mean, std))
        )

    def set_noise(self, name: str, noise: NoiseModel) -> None:
        self.overrides[name] = noise
        self.revision += 1
        self._sensors.pop(name, None)

    def noise(self, name: str) -> NoiseModel:
        if name not in self._of_the_model:
            std = float(self._world.model.sensor_noise[self._world.names.find("sensor", name)])
            self._of_the_model[name] = self.make_noise(name, [0.0], [std])
        return self.overrides.get(name) or self._of_the_model[name]

    def _bind(self, name: str) -> _Sensor:
        model, noise = self._world.model, self.noise(name)
        index = self.names[name]
        start = model.sensor_adr[index]
        self._sensors[name] = _Sensor(
            self._world.data.sensordata[start : start + model.sensor_dim[index]],
            int(model.sensor_datatype[index]),
            noise if any(noise.mean) or any(noise.std) else None,
            model.sensor_type[index] == int(mujoco.mjtSensor.mjSENS_RANGEFINDER),
        )
        return self._sensors[name]

    def read(self, name: str, episode: Episode | None) -> Floats:
        """A copy, in MuJoCo's layout. Without an episode it has no noise."""
        values, datatype, noise, is_range = self._sensors.get(name) or self._bind(name)
        reading = values.copy()
        if noise is None or episode is None:
            return reading
        error = episode.gaussian(name, len(noise.std)) * noise.std + noise.mean
        if datatype == _QUATERNION:
            mujoco.mju_quatIntegrate(reading, error, 1.0)
            return reading
        reading += error
        if datatype == _AXIS:
            mujoco.mju_normalize3(reading)
        if is_range and len(values) == 1:
            return values.copy() if values[0] < 0 else np.maximum(reading, 0.0)  # -1 is a miss.
        return np.maximum(reading, 0.0) if datatype == _POSITIVE else reading
