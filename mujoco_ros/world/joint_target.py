"""A command for one joint."""

from collections.abc import Sequence
from math import nan
from typing import Any, NamedTuple

import mujoco

from mujoco_ros import limits
from mujoco_ros.errors import RequestError

_LARGEST = mujoco.mjMAXVAL
_SMALLEST = (-_LARGEST, -_LARGEST, -_LARGEST, 0.0, 0.0, 0.0)  # By field of a JointTarget.


class JointTarget(NamedTuple):
    """A command for one hinge or slide joint, in SI units. NaN means "not commanded"."""

    position: float = nan
    velocity: float = nan
    effort: float = nan
    kp: float = nan
    kd: float = nan
    max_effort: float = nan  # Lowers the joint's effort limit.

    @classmethod
    def from_arrays(
        cls, names: Sequence[str], **arrays: Sequence[float]
    ) -> dict[str, "JointTarget"]:
        """From parallel arrays as ROS messages have them: each empty, or as long as `names`."""
        limits.check_size("number of joints", len(names))
        for field, values in arrays.items():
            if len(values) not in (0, len(names)):
                raise RequestError(f"{field} has {len(values)} values for {len(names)} joint names")
        if not names:
            return {}
        unset = [nan] * len(names)
        columns = [arrays[field] if len(arrays.get(field, ())) else unset for field in cls._fields]
        targets = dict(zip(names, map(cls._make, zip(*columns, strict=True)), strict=True))
        if len(targets) < len(names):
            twice = next(name for name in targets if list(names).count(name) > 1)
            raise RequestError(f"joint '{twice}' is named twice")
        return targets

    @classmethod
    def from_message(cls, command: Any) -> dict[str, "JointTarget"]:
        """From a mujoco_ros_msgs/JointCommand."""
        arrays = {field: getattr(command, field) for field in cls._fields[:5]}
        return cls.from_arrays(command.name, **arrays)


def check_target(name: str, target: JointTarget) -> None:
    for index, value in enumerate(target):
        if value > _LARGEST or value < _SMALLEST[index]:
            huge = abs(value) > _LARGEST
            rule = f"be finite and below 1e10, not {value}" if huge else "not be negative"
            raise RequestError(f"joint '{name}': {target._fields[index]} must {rule}")
