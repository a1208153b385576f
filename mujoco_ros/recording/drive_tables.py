"""Gives a stepper the commands that a recording holds as tables of numbers."""

import math

import numpy as np

from mujoco_ros.recording.format import DRIVE_TABLES, WHOLE_FIELD
from mujoco_ros.world import actuators
from mujoco_ros.world.joint_plans import Law, Mode
from mujoco_ros.world.reach import Reach
from mujoco_ros.world.world import World

_NAMES = list(DRIVE_TABLES)


def _index(number: float, count: int) -> int:
    """The stepper takes every index on trust."""
    if not 0 <= number < count:
        raise ValueError(f"a command names element {number:g} of {count}")
    return int(number)


class DriveTables:
    """The tables of one world, which the native Drive::GetTables has filled."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._tables = {name: bytearray() for name in DRIVE_TABLES}
        self._written: set[str] = set()
        self._laws: dict[int, Law] = {}
        self._muted: list[int] = []

    def write(self, table: int, offset: int, content: bytes) -> None:
        name = _NAMES[table]
        if offset == WHOLE_FIELD:
            self._tables[name] = bytearray(content)
        else:
            memoryview(self._tables[name])[offset : offset + len(content)] = content
        self._written.add(name)

    def upload(self) -> None:
        if not self._written:
            return
        if self._written & {"motors", "followers"}:
            self._upload_motors()
        self._upload_laws()
        if self._written & {"ramps", "offsets"}:
            self._upload_ramps()
        self._written.clear()

    def position_target(self, joint: int) -> float:
        """NaN if it has none."""
        law = self._laws.get(joint)
        if law is not None and law.mode != Mode.POSITION:
            return law.position if law.kp else math.nan
        servo = actuators.joint_actuators(self._world.model, joint).position
        if servo is None or servo.actuator in self._muted:
            return math.nan
        return float(self._world.data.ctrl[servo.ctrl] * servo.gain + servo.offset) / servo.kp

    def speed_or_effort(self, joint: int) -> float:
        """What a joint without a position target is told instead. NaN if there is neither."""
        if not math.isnan(self.position_target(joint)):
            return math.nan
        if (law := self._laws.get(joint)) is not None:
            return law.velocity if law.mode == Mode.SPEED or law.kd else law.effort
        own = actuators.joint_actuators(self._world.model, joint)
        for _, linear, per_unit in own.controls_per_unit():
            if linear.actuator not in self._muted:
                at_rest = linear.control(0.0, 0.0, 0.0)
                return float(self._world.data.ctrl[linear.ctrl] - at_rest) / per_unit
        return math.nan

    def _rows(self, name: str) -> list[list[float]]:
        numbers = np.frombuffer(self._tables[name], "<f8")
        rows: list[list[float]] = numbers.reshape(-1, DRIVE_TABLES[name]).tolist()
        return rows

    def _joint(self, number: float) -> int:
        return _index(number, self._world.model.njnt)

    def _upload_motors(self) -> None:
        model = self._world.model
        followers: dict[float, list[tuple[int, float]]] = {}
        for leader, joint, factor in self._rows("followers"):
            followers.setdefault(leader, []).append((self._joint(joint), factor))
        motors = [
            (
                self._joint(joint),
                _index(actuator, len(model.actuator_group)),
                _index(tendon, model.ntendon),
                speed,
                followers.get(joint, []),
            )
            for joint, actuator, tendon, speed in self._rows("motors")
        ]
        self._world.stepper.set_motors(motors)

    def _upload_laws(self) -> None:
        reaches: dict[float, list[Reach]] = {}
        for joint, *reach in self._rows("reaches"):
            reaches.setdefault(joint, []).append(Reach(*reach))
        self._laws = {}
        for joint, mode, *rest in self._rows("laws"):
            position, velocity, effort, kp, kd, scales_kp, scales_kd, low, high, cap = rest
            self._laws[self._joint(joint)] = Law(
                *(self._joint(joint), _index(mode, len(Mode)), position, velocity, effort, kp, kd),
                *(bool(scales_kp), bool(scales_kd), low, high, cap, reaches.get(joint, [])),
            )
        count = len(self._world.model.actuator_group)
        self._muted = [_index(actuator, count) for (actuator,) in self._rows("muted")]
        caps = [(self._joint(joint), limit) for joint, limit in self._rows("caps")]
        self._world.stepper.set_drive(list(self._laws.values()), self._muted, caps)

    def _upload_ramps(self) -> None:
        ramps = [(self._joint(joint), *rest) for joint, *rest in self._rows("ramps")]
        offsets = [
            (_index(ramp, len(ramps)), _index(address, self._world.model.nu), offset)
            for ramp, address, offset in self._rows("offsets")
        ]
        self._world.stepper.set_ramps(ramps, offsets)
