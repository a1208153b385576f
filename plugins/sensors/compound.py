"""Messages that hold several sensors."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import mujoco
import numpy as np

from mujoco_ros import ConfigError, Names, messages
from mujoco_ros_plugins.frames import Frame
from mujoco_ros_plugins.sensors.single import Output, Read, frame_of_values, object_frame, type_name

CompoundType = Literal["imu", "wrench", "pose", "twist", "accel", "odometry"]


class _Part(NamedTuple):
    field: str
    types: tuple[str, ...]
    in_header_frame: bool = True
    required: bool = True


_LINEAR, _ANGULAR = ("velocimeter", "framelinvel"), ("gyro", "frameangvel")
_COMPOUNDS: dict[CompoundType, tuple[str, list[_Part]]] = {
    "imu": (
        "sensor_msgs/msg/Imu",
        [
            _Part("linear_acceleration", ("accelerometer",)),
            _Part("angular_velocity", ("gyro",)),
            _Part("orientation", ("framequat",), in_header_frame=False, required=False),
        ],
    ),
    "wrench": (
        "geometry_msgs/msg/WrenchStamped",
        [_Part("wrench.force", ("force",)), _Part("wrench.torque", ("torque",))],
    ),
    "pose": (
        "geometry_msgs/msg/PoseStamped",
        [_Part("pose.position", ("framepos",)), _Part("pose.orientation", ("framequat",))],
    ),
    "twist": (
        "geometry_msgs/msg/TwistStamped",
        [_Part("twist.linear", _LINEAR), _Part("twist.angular", _ANGULAR)],
    ),
    "accel": (
        "geometry_msgs/msg/AccelStamped",
        [
            _Part("accel.linear", ("accelerometer", "framelinacc")),
            _Part("accel.angular", ("frameangacc",), in_header_frame=False, required=False),
        ],
    ),
    "odometry": (
        "nav_msgs/msg/Odometry",
        [
            _Part("pose.pose.position", ("framepos",)),
            _Part("pose.pose.orientation", ("framequat",)),
            _Part("twist.twist.linear", _LINEAR, in_header_frame=False),
            _Part("twist.twist.angular", _ANGULAR, in_header_frame=False),
        ],
    ),
}


def _assign(
    model: mujoco.MjModel, names: Names, kind: CompoundType, sensors: Sequence[str], place: str
) -> dict[_Part, str]:
    """Each sensor's type says which part of the message it is."""
    parts, assigned = _COMPOUNDS[kind][1], {}
    for name in sensors:
        own = type_name(model, names.find("sensor", name, place))
        free = [part for part in parts if own in part.types and part not in assigned]
        if not free:
            raise ConfigError(f"{place}: {kind} has no place for '{name}', a {own} sensor")
        assigned[free[0]] = name
    for part in parts:
        if part.required and part not in assigned:
            raise ConfigError(f"{place}: {kind} needs a sensor of type {' or '.join(part.types)}")
    return {part: assigned[part] for part in parts if part in assigned}


def _complete_imu(message: Any, fields: dict[str, str], variances: Read) -> None:
    message.orientation_covariance[0] = -1.0  # ROS's mark for "not measured".
    for field, name in fields.items():
        setattr(message, f"{field}_covariance", messages.covariance(variances(name)))


def _complete_odometry(
    message: Any, sensors: list[str], variances: Read, to_turn: list[str]
) -> None:
    """The twist belongs in the child's frame."""
    diagonal = np.concatenate([variances(name) for name in sensors])
    message.pose.covariance, message.twist.covariance = map(
        messages.covariance, (diagonal[:6], diagonal[6:])
    )
    turn = message.pose.pose.orientation
    inverse, turned = np.array([turn.w, -turn.x, -turn.y, -turn.z]), np.empty(3)
    for field in to_turn:
        vector = attrgetter(field)(message)
        mujoco.mju_rotVecQuat(turned, np.array(messages.xyz(vector)), inverse)
        messages.set_xyz(vector, turned)


def _attitude(frame: Frame) -> tuple[str, list[float]]:
    """The body that a frame turns with, and its rotation in that body."""
    mount = frame.transform
    return (mount.parent, list(mount.quaternion)) if mount else (frame.name, [1, 0, 0, 0])


def _check_frames(
    kind: CompoundType, frames: dict[_Part, Frame], objects: list[Frame], place: str
) -> None:
    header = next(iter(frames.values()))
    for part, frame in frames.items():
        in_child = kind == "odometry" and not part.in_header_frame and frame.name == objects[0].name
        if (
            frame.name != header.name
            and not in_child
            and (part.in_header_frame or kind == "odometry")
        ):
            raise ConfigError(
                f"{place}: {part.field} is measured in frame {frame.name}, not {header.name}"
            )
    for other in objects:
        if _attitude(other) != _attitude(objects[0]):
            raise ConfigError(f"{place}: it mixes sensors of {objects[0].name} and of {other.name}")


def compound_output(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    names: Names,
    kind: CompoundType,
    sensors: Sequence[str],
    place: str,
) -> Output:
    assigned = _assign(model, names, kind, sensors, place)
    ids = [names.find("sensor", name) for name in assigned.values()]
    frames = {
        part: frame_of_values(model, names, at) for part, at in zip(assigned, ids, strict=True)
    }
    objects = [object_frame(model, names, sensor) for sensor in ids]
    _check_frames(kind, frames, objects, place)
    fields, ordered = {part.field: name for part, name in assigned.items()}, list(assigned.values())
    header, child = next(iter(frames.values())), objects[0]
    to_turn = [
        part.field
        for part, at in frames.items()
        if not part.in_header_frame and at.name != child.name
    ]

    def fill(message: Any, read: Read, variances: Read) -> None:
        for field, name in fields.items():
            values = read(name)
            if field == "accel.angular" and header.transform:  # MuJoCo has it in world axes only.
                values = values @ data.site_xmat[model.sensor_objid[ids[0]]].reshape(3, 3)
            setter = messages.set_quaternion if len(values) == 4 else messages.set_xyz
            setter(attrgetter(field)(message), values)
        if kind == "imu":
            _complete_imu(message, fields, variances)
        elif kind == "odometry":
            message.child_frame_id = child.name
            _complete_odometry(message, ordered, variances, to_turn)

    return Output(
        _COMPOUNDS[kind][0], header, tuple(ordered), fill, (child,) * (kind == "odometry")
    )


def evident_compounds(
    model: mujoco.MjModel, names: Names, sensors: Sequence[str]
) -> Iterator[tuple[str, CompoundType, list[str]]]:
    """A site with an accelerometer and a gyro is an IMU; one with force and torque, a wrench."""
    by_site: dict[str, dict[str, str]] = {}
    for name in sensors:
        sensor = names.find("sensor", name)
        if (
            model.sensor_objtype[sensor] == int(mujoco.mjtObj.mjOBJ_SITE)
            and model.sensor_refid[sensor] < 0
        ):
            site = names.label("site", model.sensor_objid[sensor])
            by_site.setdefault(site, {}).setdefault(type_name(model, sensor), name)
    kinds: tuple[CompoundType, ...] = ("imu", "wrench")
    for site, by_type in by_site.items():
        for kind in kinds:
            parts = _COMPOUNDS[kind][1]
            if all(part.types[0] in by_type for part in parts if part.required):
                yield (
                    f"{site}/{kind}",
                    kind,
                    [by_type[at.types[0]] for at in parts if at.types[0] in by_type],
                )
