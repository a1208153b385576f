"""A compound's message in another frame name, with another sign or from another zero."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import Names
from mujoco_ros_plugins.sensors.single import Output, Read, type_name


@dataclass(frozen=True)
class _Converted:
    """Fills a message with readings that have gone through `convert(sensor, reading)`."""

    output: Output
    convert: Callable[[str, Any], Any]

    def fill(self, message: Any, read: Read, variances: Read) -> None:
        self.output.fill(message, partial(self._read, read), variances)

    def _read(self, read: Read, sensor: str) -> Any:
        return self.convert(sensor, read(sensor))


def _converted(output: Output, convert: Callable[[str, Any], Any]) -> Output:
    """Its message no longer holds the sensors' numbers as they are."""
    return replace(output, fill=_Converted(output, convert).fill, flatten=())


def _negate(sensor: str, reading: Any) -> Any:
    return -reading


def negated(output: Output) -> Output:
    return _converted(output, _negate)


def _turn(turns: dict[str, Any], sensor: str, reading: Any) -> Any:
    if sensor not in turns:
        return reading
    turned = np.empty(4)
    mujoco.mju_mulQuat(turned, turns[sensor], reading)
    return turned


def _inverse_rest_orientation(model: mujoco.MjModel, output: Output, body: int) -> Any:
    mount = output.frame.transform
    quaternion = np.array(mount.quaternion if mount else (1, 0, 0, 0), float)
    while body > 0:
        mujoco.mju_mulQuat(quaternion, model.body_quat[body], quaternion.copy())
        body = model.body_parentid[body]
    return quaternion * (1, -1, -1, -1)


def from_start(output: Output, model: mujoco.MjModel, names: Names) -> Output:
    """An IMU whose orientation is zero in the pose in which the model places it."""
    ids = {name: names.find("sensor", name) for name in output.sensors}
    body = model.site_bodyid[model.sensor_objid[ids[output.sensors[0]]]]
    inverse = _inverse_rest_orientation(model, output, body)
    turns = {name: inverse for name in ids if type_name(model, ids[name]) == "framequat"}
    return _converted(output, partial(_turn, turns))
