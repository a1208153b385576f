"""The message and the frame of one sensor."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import Names, Transform, messages
from mujoco_ros_plugins.frames import WORLD, Frame, frame_of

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
    """One topic's worth of sensors."""

    kind: str
    frame: Frame
    sensors: tuple[str, ...]
    fill: Callable[[Any, Read, Read], None]  # The message, the readings, and their variances.
    other_frames: tuple[Frame, ...] = ()
    # For a message that is a header and one sensor's numbers: those, in the message's order.
    flatten: Callable[[Any], Any] | None = None


def type_name(model: mujoco.MjModel, sensor: int) -> str:
    """As in MJCF, mostly: `gyro`, `framepos`."""
    return str(mujoco.mjtSensor(model.sensor_type[sensor]).name).removeprefix("mjSENS_").lower()


def object_frame(model: mujoco.MjModel, names: Names, sensor: int) -> Frame:
    return frame_of(model, names, model.sensor_objtype[sensor], model.sensor_objid[sensor])


def frame_of_values(model: mujoco.MjModel, names: Names, sensor: int) -> Frame:
    """The frame that its values are given in, or that it belongs to."""
    kind, target = type_name(model, sensor), model.sensor_objid[sensor]
    if kind in _AT_SITE:
        return object_frame(model, names, sensor)
    if kind in _IN_REFERENCE or kind == "camprojection":
        return frame_of(model, names, model.sensor_reftype[sensor], model.sensor_refid[sensor])
    if model.sensor_objtype[sensor] == int(_OBJ.mjOBJ_JOINT):
        body = model.jnt_bodyid[target]
        name = names.label("body", body)
        if kind != "ballquat":
            return Frame(name)
        parent, rest = names.label("body", model.body_parentid[body]), f"{name}_rest"
        return Frame(rest, Transform(parent, rest, model.body_pos[body], model.body_quat[body]))
    return WORLD


def single_output(model: mujoco.MjModel, names: Names, name: str) -> Output:
    sensor = names.find("sensor", name)
    kind, size = type_name(model, sensor), model.sensor_dim[sensor]

    def output(
        message_type: str,
        fill: Callable[[Any, Any], None],
        flatten: Callable[[Any], Any] = lambda values: values,
    ) -> Output:
        return Output(
            message_type,
            frame_of_values(model, names, sensor),
            (name,),
            lambda message, read, _: fill(message, read(name)),
            flatten=flatten,
        )

    def scalar(values: Any) -> float:
        missed = kind == "rangefinder" and values[0] < 0
        return math.inf if missed else float(values[0])

    if kind in ("framequat", "ballquat"):
        return output(
            "geometry_msgs/msg/QuaternionStamped",
            lambda m, x: messages.set_quaternion(m.quaternion, x),
            lambda wxyz: wxyz.take(_XYZW),
        )
    if kind in _POINTS:
        return output("geometry_msgs/msg/PointStamped", lambda m, x: messages.set_xyz(m.point, x))
    if kind in _VECTORS:
        return output(
            "geometry_msgs/msg/Vector3Stamped", lambda m, x: messages.set_xyz(m.vector, x)
        )
    if size == 1:
        return output(
            "mujoco_ros_msgs/msg/ScalarStamped", lambda m, x: setattr(m, "value", scalar(x)), scalar
        )
    return output("mujoco_ros_msgs/msg/ArrayStamped", lambda m, x: setattr(m, "values", x.tolist()))
