"""A sensor_msgs/JointState topic that costs a few microseconds a message."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros import Access, PluginContext, Stage, Task
from mujoco_ros_plugins.joint_limits import JointLimits, overshoot_of
from mujoco_ros_plugins.prepared_message import MARKS, PreparedMessage

FIELDS = ("position", "velocity", "effort")


def choose_joints(context: PluginContext, names: Sequence[str]) -> dict[str, int]:
    """The hinge and slide joints of those names, or all that an open topic may show."""
    chosen = {name: context.names.find_scalar_joint(name) for name in names}
    return chosen or context.open_joints()


class JointStateTopic:
    """Some `fields` of some joints. The message's other arrays are empty."""

    def __init__(
        self,
        context: PluginContext,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        topic: str,
        joints: dict[str, int],
        fields: Sequence[str],
        clamp: bool,
    ) -> None:
        self._context = context
        self._names = list(joints)
        self._fields = fields
        self._qpos = data.qpos
        self._qvel = data.qvel
        self._limits = JointLimits(model, list(joints.values())) if clamp else None
        self._slacks = [overshoot_of(model, joint) if clamp else 0.0 for joint in joints.values()]
        self._positions = model.jnt_qposadr[list(joints.values())].astype(np.intp)
        self._dofs = model.jnt_dofadr[list(joints.values())].astype(np.intp)
        self._message: PreparedMessage | None = None
        self._arrays: dict[str, NDArray[np.float64]] = {}  # Within the message, by field.
        self._blanks: dict[str, list[int]] = {}
        self.publisher = context.ros.publisher(
            "sensor_msgs/msg/JointState", topic, access=Access.OPEN
        )
        self.needs = Stage.ACTUATION if "effort" in fields else Stage.STATE

    def leave_blank(self, joint: str, field: str) -> None:
        """That value is sent as NaN."""
        self._blanks.setdefault(field, []).append(self._names.index(joint))

    def last_sent(self) -> dict[str, dict[str, float]]:
        """By joint, and then by field."""
        return {
            joint: {field: float(array[index]) for field, array in self._arrays.items()}
            for index, joint in enumerate(self._names)
        }

    def publish(self) -> None:
        """Only while the publisher has a subscriber."""
        message = self._message = self._message or self._prepare()
        arrays = self._arrays
        if "position" in arrays:
            self._qpos.take(self._positions, 0, arrays["position"], "clip")
            if self._limits is not None:
                self._limits.clamp(arrays["position"])
        if "velocity" in arrays:
            self._qvel.take(self._dofs, 0, arrays["velocity"], "clip")
        if "effort" in arrays:
            self._context.joint_forces().take(self._dofs, 0, arrays["effort"], "clip")
        for field, joints in self._blanks.items():
            arrays[field][joints] = np.nan
        message.publish(self._context.time_ns)

    def hand_over(self, task: Task) -> None:
        """After `publish`, of a message without blanks: the stepper sends the task's next ones."""
        shortcuts, message = self._context._shortcuts, self._message
        if message is not None and shortcuts.can_feed(task, self.publisher):
            joints = list(zip(self._names, self._slacks, strict=True))
            values = [(joint, field, slack) for field in self._fields for joint, slack in joints]
            by_offset = dict(zip(message.offsets(), values, strict=True))
            shortcuts.feed_joints(task, self.publisher, message.as_bytes(), by_offset)

    def _prepare(self) -> PreparedMessage:
        message = self.publisher.message()
        count = len(self._names)
        message.name = self._names
        for field, mark in zip(self._fields, MARKS, strict=False):
            setattr(message, field, [mark] * count)
        prepared = PreparedMessage(self.publisher, message, [count] * len(self._fields))
        self._arrays = dict(zip(self._fields, prepared.runs, strict=True))
        return prepared
