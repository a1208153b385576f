"""`model.sensors`: each is a site of its name, with MuJoCo's sensors `<name>/<part>` at it."""

from collections.abc import Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.config.settings import AddedSensor
from mujoco_ros.model.added_cameras import body_named, facing, has_bodies
from mujoco_ros.model.description import Description

_TYPE = mujoco.mjtSensor
# In the order of the values of `noise`. An orientation gets none.
_PARTS = {
    "imu": {
        "accelerometer": _TYPE.mjSENS_ACCELEROMETER,
        "gyro": _TYPE.mjSENS_GYRO,
        "orientation": _TYPE.mjSENS_FRAMEQUAT,
    },
    "force_torque": {"force": _TYPE.mjSENS_FORCE, "torque": _TYPE.mjSENS_TORQUE},
    "contact": {"touch": _TYPE.mjSENS_TOUCH},
    "magnetometer": {"magnetometer": _TYPE.mjSENS_MAGNETOMETER},
}
_HIDDEN_GROUP = 5
_TOUCH_RADIUS = 100.0  # m. A touch sensor counts its body's contacts within its site.
_X_FORWARD_IN_CAMERA = np.array([0.5, -0.5, 0.5, 0.5])


def _orientation(description: Description, name: str, sensor: AddedSensor) -> NDArray[np.float64]:
    """With `look_at`, x points there. A body is looked at where it is in the rest pose."""
    if sensor.look_at is None:
        return np.array(sensor.pose[3:])
    point = sensor.look_at
    if isinstance(point, str):
        data = description.probe()[1]
        carrier = data.body(sensor.body)
        point = (data.body(point).xpos - carrier.xpos) @ carrier.xmat.reshape(3, 3)
        if np.allclose(point, sensor.pose[:3]):
            raise ValueError(
                f"model.sensors.{name}.look_at: '{sensor.look_at}' is where the sensor stands;"
                " move the sensor with `pose`"
            )
    quaternion = np.empty(4)
    mujoco.mju_mulQuat(quaternion, facing(sensor.pose[:3], point), _X_FORWARD_IN_CAMERA)
    return quaternion


def _add(description: Description, name: str, sensor: AddedSensor) -> None:
    spec = description.spec
    if any(site.name == name for site in spec.sites):
        raise ValueError(f"model.sensors.{name}: the model has a site '{name}'; rename the sensor")
    quaternion = _orientation(description, name, sensor)
    site = body_named(spec, sensor.body).add_site(name=name, pos=sensor.pose[:3], quat=quaternion)
    site.group = _HIDDEN_GROUP
    if sensor.type == "contact":
        site.type = mujoco.mjtGeom.mjGEOM_SPHERE
        site.size = (_TOUCH_RADIUS,) * 3
    deviations = (sensor.noise[0], sensor.noise[-1], 0.0)
    for (part, kind), noise in zip(_PARTS[sensor.type].items(), deviations, strict=False):
        spec.add_sensor(
            name=f"{name}/{part}",
            type=kind,
            objtype=mujoco.mjtObj.mjOBJ_SITE,
            objname=name,
            noise=noise,
        )


def add_sensors(
    description: Description, sensors: Mapping[str, AddedSensor], lenient: bool
) -> None:
    """`lenient` skips a sensor that names a body which the model lacks."""
    for name, sensor in sensors.items():
        if has_bodies(description, f"model.sensors.{name}", sensor, lenient):
            _add(description, name, sensor)
