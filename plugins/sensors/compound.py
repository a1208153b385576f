"""Standard messages that hold several sensors, or a sensor and its covariance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import mujoco
import numpy as np

from mujoco_ros import ConfigError, Names, messages
from mujoco_ros_plugins.frames import TfFrame
from mujoco_ros_plugins.sensors.single import (
    Output,
    Read,
    frame_of_values,
    object_frame,
    type_name,
    unchanged,
    xyzw,
)

CompoundType = Literal[
    "imu", "wrench", "pose", "twist", "accel", "odometry", "magnetic_field", "contacts"
]


class _Part(NamedTuple):
    """A field of a message, and the types of sensor that can fill it."""

    field: str
    types: tuple[str, ...]
    in_header_frame: bool = True
    required: bool = True


_LINEAR, _ANGULAR = ("velocimeter", "framelinvel"), ("gyro", "frameangvel")
# The type of each compound's message, and its parts. The first part gives the header its frame.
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
    "magnetic_field": (
        "sensor_msgs/msg/MagneticField",
        [_Part("magnetic_field", ("magnetometer",))],
    ),
    "contacts": ("mujoco_ros_msgs/msg/Contacts", [_Part("contacts", ("touch",))]),
}


def _assign(
    model: mujoco.MjModel, names: Names, kind: CompoundType, sensors: Sequence[str], place: str
) -> dict[_Part, str]:
    """The sensor for each part, in the message's order. A sensor's type says which part it is."""
    _, parts = _COMPOUNDS[kind]
    assigned = {}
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


@dataclass(frozen=True)
class _Filler:
    """Writes the readings of a compound's sensors, and their covariances, into its message."""

    kind: CompoundType
    sensors: dict[str, str]  # By the field that each one fills.
    twist_to_turn: list[str]  # Fields of an odometry that are not measured in the child's frame.
    site_axes: Any  # The data's 3x3 rotation of the header's frame, if a field needs it.

    def fill(self, message: Any, read: Read, variances: Read) -> None:
        for field, sensor in self.sensors.items():
            values = read(sensor)
            if field == "accel.angular" and self.site_axes is not None:
                values = values @ self.site_axes  # MuJoCo has it in world axes only.
            setter = messages.set_quaternion if len(values) == 4 else messages.set_xyz
            setter(attrgetter(field)(message), values)
        if self.kind == "imu":
            message.orientation_covariance[0] = -1.0  # ROS's mark for "not measured".
        if self.kind in ("imu", "magnetic_field"):
            for field, sensor in self.sensors.items():
                setattr(message, f"{field}_covariance", messages.covariance(variances(sensor)))
        if self.kind == "odometry":
            self._complete_odometry(message, variances)

    def _complete_odometry(self, message: Any, variances: Read) -> None:
        """Adds the covariances, and turns the twist into the child's frame."""
        diagonal = np.concatenate([variances(sensor) for sensor in self.sensors.values()])
        message.pose.covariance = messages.covariance(diagonal[:6])
        message.twist.covariance = messages.covariance(diagonal[6:])
        turn = message.pose.pose.orientation
        inverse = np.array([turn.w, -turn.x, -turn.y, -turn.z])
        turned = np.empty(3)
        for field in self.twist_to_turn:
            vector = attrgetter(field)(message)
            mujoco.mju_rotVecQuat(turned, np.array(messages.xyz(vector)), inverse)
            messages.set_xyz(vector, turned)


def _attitude(frame: TfFrame) -> tuple[str, list[float]]:
    """The body that a frame turns with, and its rotation in that body."""
    mount = frame.transform
    return (mount.parent, list(mount.quaternion)) if mount else (frame.name, [1, 0, 0, 0])


def _check_frames(
    kind: CompoundType, frames: dict[_Part, TfFrame], objects: list[TfFrame], place: str
) -> None:
    """Refuses sensors whose values do not belong in one message."""
    header = next(iter(frames.values()))
    for part, frame in frames.items():
        in_child = kind == "odometry" and not part.in_header_frame and frame.name == objects[0].name
        frame_matters = part.in_header_frame or kind == "odometry"
        if frame_matters and frame.name != header.name and not in_child:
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
    """The topic of one compound. `place` is where the config names it, for errors."""
    assigned = _assign(model, names, kind, sensors, place)
    ids = {part: names.find("sensor", name) for part, name in assigned.items()}
    frames = {part: frame_of_values(model, names, sensor) for part, sensor in ids.items()}
    objects = [object_frame(model, names, sensor) for sensor in ids.values()]
    _check_frames(kind, frames, objects, place)
    first_part = next(iter(assigned))
    header = frames[first_part]
    child = objects[0]
    site_axes = None
    if kind == "accel" and header.transform:
        site_axes = data.site_xmat[model.sensor_objid[ids[first_part]]].reshape(3, 3)
    filler = _Filler(
        kind,
        sensors={part.field: name for part, name in assigned.items()},
        twist_to_turn=[
            part.field
            for part, frame in frames.items()
            if not part.in_header_frame and frame.name != child.name
        ],
        site_axes=site_axes,
    )
    message_type, _ = _COMPOUNDS[kind]
    other_frames = (child,) if kind == "odometry" else ()
    flatten = tuple(xyzw if part.field.endswith("orientation") else unchanged for part in assigned)
    is_turned = kind in ("accel", "odometry")
    return Output(
        message_type,
        header,
        tuple(assigned.values()),
        filler.fill,
        other_frames,
        flatten=() if is_turned else flatten,
        is_compound=True,
    )


def sensors_by_site(
    model: mujoco.MjModel, names: Names, sensors: Sequence[str]
) -> dict[str, dict[str, str]]:
    """For each site, its first sensor of each type."""
    by_site: dict[str, dict[str, str]] = {}
    for name in sensors:
        sensor = names.find("sensor", name)
        if (
            model.sensor_objtype[sensor] == int(mujoco.mjtObj.mjOBJ_SITE)
            and model.sensor_refid[sensor] < 0
        ):
            site = names.label("site", model.sensor_objid[sensor])
            by_site.setdefault(site, {}).setdefault(type_name(model, sensor), name)
    return by_site


def members_at(by_type: dict[str, str], kind: CompoundType) -> tuple[str, ...]:
    """Those of a site's sensors that make this compound, or none if one is missing."""
    _, parts = _COMPOUNDS[kind]
    if any(part.required and part.types[0] not in by_type for part in parts):
        return ()
    return tuple(by_type[part.types[0]] for part in parts if part.types[0] in by_type)


def evident_compounds(by_site: dict[str, dict[str, str]]) -> Iterator[tuple[str, CompoundType]]:
    """A site with an accelerometer and a gyro is an IMU; one with force and torque, a wrench.
    `<site>/touch` is a contact sensor of `model.sensors`, which feels all of its body."""
    kinds: tuple[CompoundType, ...] = ("imu", "wrench")
    for site, by_type in by_site.items():
        yield from ((site, kind) for kind in kinds if members_at(by_type, kind))
        if by_type.get("touch") == f"{site}/touch":
            yield site, "contacts"
