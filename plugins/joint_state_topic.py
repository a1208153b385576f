"""A sensor_msgs/JointState topic that costs a few microseconds a message."""

from collections.abc import Sequence

import mujoco
import numpy as np

from mujoco_ros import Access, PluginContext, Stage
from mujoco_ros_plugins.joint_limits import JointLimits
from mujoco_ros_plugins.prepared_message import MARKS, PreparedMessage


def choose_joints(context: PluginContext, names: Sequence[str]) -> dict[str, int]:
    """The hinge and slide joints of those names, or all that an open topic may show."""
    chosen = {name: context.names.find_scalar_joint(name) for name in names}
    return chosen or context.open_joints()


class JointStateTopic:
    """Publishes some joints at a rate, for as long as its plugin's context has it."""

    def __init__(
        self,
        context: PluginContext,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        topic: str,
        joints: dict[str, int],
        rate: float,
        *,
        effort: bool,
        clamp: bool,
    ) -> None:
        self._context = context
        self._names = list(joints)
        self._effort = effort
        self._qpos = data.qpos
        self._qvel = data.qvel
        self._limits = JointLimits(model, list(joints.values())) if clamp else None
        self._positions = model.jnt_qposadr[list(joints.values())].astype(np.intp)
        self._dofs = model.jnt_dofadr[list(joints.values())].astype(np.intp)
        self._publisher = context.ros.publisher(
            "sensor_msgs/msg/JointState", topic, access=Access.OPEN
        )
        self._message: PreparedMessage | None = None
        needs = Stage.ACTUATION if effort else Stage.STATE
        context.every(rate, self._publish, needs=needs, publishes=[self._publisher])

    def _prepare(self) -> PreparedMessage:
        message = self._publisher.message()
        count = len(self._names)
        message.name = self._names
        fields = ("position", "velocity", "effort") if self._effort else ("position", "velocity")
        for field, mark in zip(fields, MARKS, strict=False):
            setattr(message, field, [mark] * count)
        return PreparedMessage(self._publisher, message, [count] * len(fields))

    def _publish(self) -> None:
        message = self._message = self._message or self._prepare()
        self._qpos.take(self._positions, 0, message.runs[0], "clip")
        if self._limits is not None:
            self._limits.clamp(message.runs[0])
        self._qvel.take(self._dofs, 0, message.runs[1], "clip")
        if self._effort:
            self._context.joint_forces().take(self._dofs, 0, message.runs[2], "clip")
        message.publish(self._context.time_ns)
