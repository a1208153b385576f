"""A sensor_msgs/JointState topic that costs a few microseconds a message."""

import struct
from collections.abc import Sequence

import mujoco
import numpy as np

from mujoco_ros import Access, PluginContext, Stage

_STAMP_OFFSET = 4  # After the encapsulation header.
_MARKS = (1.1e300, 2.2e300, 3.3e300)
_pack_stamp = struct.Struct("=iI").pack_into


def choose_joints(context: PluginContext, names: Sequence[str]) -> dict[str, int]:
    """The hinge and slide joints of those names, or all that have a name."""
    chosen = {name: context.names.find_scalar_joint(name) for name in names}
    return chosen or context.names.scalar_joints()


class JointStateTopic:
    """The message is serialised once. After that its numbers go straight into the bytes."""

    def __init__(
        self,
        context: PluginContext,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        topic: str,
        joints: dict[str, int],
        rate: float,
        effort: bool,
    ) -> None:
        self._context, self._names, self._effort = context, list(joints), effort
        self._qpos, self._qvel = data.qpos, data.qvel
        self._positions = model.jnt_qposadr[list(joints.values())].astype(np.intp)
        self._dofs = model.jnt_dofadr[list(joints.values())].astype(np.intp)
        self._publisher = context.ros.publisher(
            "sensor_msgs/msg/JointState", topic, access=Access.OPEN
        )
        self._fields: list[np.ndarray[tuple[int], np.dtype[np.float64]]] = []
        needs = Stage.ACTUATION if effort else Stage.STATE
        context.every(rate, self._publish, needs=needs, publishes=[self._publisher])

    def _prepare(self) -> None:
        message, count = self._publisher.message(), len(self._names)
        message.name = self._names
        marks = _MARKS[: 2 + self._effort]
        for field, mark in zip(("position", "velocity", "effort"), marks, strict=False):
            setattr(message, field, [mark] * count)
        template = self._publisher.serialize(message)
        # CDR aligns from the end of its 4-byte header, so the buffer starts 4 bytes off.
        self._buffer = memoryview(bytearray(4) + template)[4:]
        for mark in marks:
            start = template.index(struct.pack("=d", mark) * count)
            self._fields.append(np.frombuffer(self._buffer, float, count, start))

    def _publish(self) -> None:
        if not self._fields:
            self._prepare()
        fields, time_ns = self._fields, self._context.time_ns
        _pack_stamp(
            self._buffer,
            _STAMP_OFFSET,
            time_ns // 1_000_000_000 & 0x7FFFFFFF,
            time_ns % 1_000_000_000,
        )
        self._qpos.take(self._positions, 0, fields[0], "clip")
        self._qvel.take(self._dofs, 0, fields[1], "clip")
        if self._effort:
            self._context.joint_forces().take(self._dofs, 0, fields[2], "clip")
        self._publisher.publish(self._buffer.tobytes())
