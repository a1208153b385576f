"""The message and the frame of one sensor."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import Names, Transform, messages
from mujoco_ros_plugins.frames import WORLD, TfFrame, frame_of

Read = Callable[[str], Any]  # A sensor's values, by its name.
_OBJ = mujoco.mjtObj
_XYZW = np.array([1, 2, 3, 0])

_AT_SITE = (
    "touch",
    "accelerometer",
    "velocimeter",
    "gyro",
    "force",
    "torque",
    "magnetometer",
    "rangefinder",
)
_IN_REFERENCE = (
    "framepos",
    "framequat",
    "framexaxis",
    "frameyaxis",
    "framezaxis",
    "framelinvel",
    "frameangvel",
)
_POINTS = ("framepos", "subtreecom")
_VECTORS = (
    *("accelerometer", "velocimeter", "gyro", "force", "torque", "magnetometer", "ballangvel"),
    *("framexaxis", "frameyaxis", "framezaxis", "framelinvel", "frameangvel", "framelinacc"),
    *("frameangacc", "subtreelinvel", "subtreeangmom", "geomnormal"),
)


@dataclass(frozen=True)
class Output:
    """What one topic carries: its sensors, and how their readings become its message."""

    kind: str  # The type of the message, as in `sensor_msgs/msg/Imu`.
    frame: TfFrame
    sensors: tuple[str, ...]
    fill: Callable[[Any, Read, Read], None]  # The message, the readings, and their variances.
    other_frames: tuple[TfFrame, ...] = ()
    # For a message that holds its sensors' numbers as they are: each one's, in the message's order.
    flatten: tuple[Callable[[Any], Any], ...] = ()
    is_compound: bool = False


def type_name(model: mujoco.MjModel, sensor: int) -> str:
    """A sensor's type, mostly as MJCF spells it: `gyro`, `framepos`."""
    return str(mujoco.mjtSensor(model.sensor_type[sensor]).name).removeprefix("mjSENS_").lower()


def object_frame(model: mujoco.MjModel, names: Names, sensor: int) -> TfFrame:
    """The frame of the site, body or geom that the sensor measures."""
    return frame_of(model, names, model.sensor_objtype[sensor], model.sensor_objid[sensor])


def frame_of_values(model: mujoco.MjModel, names: Names, sensor: int) -> TfFrame:
    """The frame that a sensor's values are given in, or that the sensor belongs to."""
    kind, target = type_name(model, sensor), model.sensor_objid[sensor]
    if kind in _AT_SITE:
        return object_frame(model, names, sensor)
    if kind in _IN_REFERENCE or kind == "camprojection":
        return frame_of(model, names, model.sensor_reftype[sensor], model.sensor_refid[sensor])
    if model.sensor_objtype[sensor] == int(_OBJ.mjOBJ_JOINT):
        body = model.jnt_bodyid[target]
        name = names.label("body", body)
        if kind != "ballquat":
            return TfFrame(name)
        parent, rest = names.label("body", model.body_parentid[body]), f"{name}_rest"
        return TfFrame(rest, Transform(parent, rest, model.body_pos[body], model.body_quat[body]))
    return WORLD


def _fill_quaternion(sensor: str, message: Any, read: Read, variances: Read) -> None:
    messages.set_quaternion(message.quaternion, read(sensor))


def _fill_point(sensor: str, message: Any, read: Read, variances: Read) -> None:
    messages.set_xyz(message.point, read(sensor))


def _fill_vector(sensor: str, message: Any, read: Read, variances: Read) -> None:
    messages.set_xyz(message.vector, read(sensor))


def _fill_range(sensor: str, message: Any, read: Read, variances: Read) -> None:
    message.value = _range(read(sensor))


def _fill_scalar(sensor: str, message: Any, read: Read, variances: Read) -> None:
    message.value = float(read(sensor)[0])


def _fill_array(sensor: str, message: Any, read: Read, variances: Read) -> None:
    message.values = read(sensor).tolist()


def unchanged(values: Any) -> Any:
    return values


def xyzw(wxyz: Any) -> Any:
    return wxyz.take(_XYZW)


def _range(values: Any) -> float:
    """MuJoCo marks a miss with -1, and ROS with infinity."""
    return math.inf if values[0] < 0 else float(values[0])


def single_output(model: mujoco.MjModel, names: Names, name: str) -> Output:
    """The topic of one sensor alone."""
    sensor = names.find("sensor", name)
    kind = type_name(model, sensor)
    flatten: Callable[[Any], Any] = unchanged
    if kind in ("framequat", "ballquat"):
        message_type, fill = "geometry_msgs/msg/QuaternionStamped", _fill_quaternion
        flatten = xyzw
    elif kind in _POINTS:
        message_type, fill = "geometry_msgs/msg/PointStamped", _fill_point
    elif kind in _VECTORS:
        message_type, fill = "geometry_msgs/msg/Vector3Stamped", _fill_vector
    elif model.sensor_dim[sensor] != 1:
        message_type, fill = "mujoco_ros_msgs/msg/ArrayStamped", _fill_array
    elif kind == "rangefinder":
        message_type, fill = "mujoco_ros_msgs/msg/ScalarStamped", _fill_range
        flatten = _range
    else:
        message_type, fill = "mujoco_ros_msgs/msg/ScalarStamped", _fill_scalar
    frame = frame_of_values(model, names, sensor)
    return Output(message_type, frame, (name,), partial(fill, name), flatten=(flatten,))
