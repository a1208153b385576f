"""Publishes a driven base's odometry, and the same pose on /tf."""

from collections.abc import Sequence
from typing import Any, Protocol

from mujoco_ros import Access, PluginContext, Stage, Transform, messages
from mujoco_ros_plugins.prepared_message import MARKS, PreparedMessage

_TF_STAMP_OFFSET = 8  # After the encapsulation header and the number of transforms.


class Estimate(Protocol):
    """Where a base believes that it is, and how fast it moves."""

    def odometry_transform(self) -> Transform: ...

    def odometry_twist(self) -> tuple[float, ...]: ...

    def native_values(self, has_twist: bool) -> Any:
        """The same for the stepper to publish, or None."""


class OdometryTopics:
    """`frames` are the odometry's and the base's. `rate` is in Hz."""

    def __init__(
        self, context: PluginContext, frames: tuple[str, str], rate: float, estimate: Estimate
    ) -> None:
        self._context = context
        self._frames = frames
        self._rate = rate
        self._estimate = estimate
        self._message: PreparedMessage | None = None

    def offer_odometry(
        self, topic: str, pose_variances: Sequence[float], twist_variances: Sequence[float]
    ) -> None:
        self._pose_variances = pose_variances
        self._twist_variances = twist_variances
        self._odom = self._context.ros.publisher("nav_msgs/msg/Odometry", topic, access=Access.OPEN)
        self._odom_task = self._context.every(
            self._rate, self._publish_odometry, needs=Stage.STATE, publishes=[self._odom]
        )

    def offer_tf(self) -> None:
        self._tf = self._context.ros.tf_publisher([self._frames], access=Access.OPEN)
        self._tf_task = self._context.every(
            self._rate, self._publish_tf, needs=Stage.STATE, publishes=[self._tf]
        )

    def _publish_odometry(self) -> None:
        message = self._message = self._message or self._prepare_odometry()
        pose, twist = message.runs
        _, _, position, (w, x, y, z) = self._estimate.odometry_transform()
        pose[:] = (*position, x, y, z, w)
        twist[:] = self._estimate.odometry_twist()
        message.publish(self._context.time_ns)
        shortcuts, task = self._context._shortcuts, self._odom_task
        if shortcuts.can_feed(task, self._odom) and (values := self._estimate.native_values(True)):
            shortcuts.feed(task, self._odom, message.as_bytes(), values, message.offsets())

    def _publish_tf(self) -> None:
        self._context.ros.send_transforms(self._tf, [self._estimate.odometry_transform()])
        shortcuts, task = self._context._shortcuts, self._tf_task
        if shortcuts.can_feed(task, self._tf) and (values := self._estimate.native_values(False)):
            message = self._prepare_tf()
            offsets = message.offsets()
            shortcuts.feed(task, self._tf, message.as_bytes(), values, offsets, _TF_STAMP_OFFSET)

    def _name_frames(self, stamped: Any) -> None:
        stamped.header.frame_id, stamped.child_frame_id = map(self._context.ros.frame, self._frames)

    def _prepare_odometry(self) -> PreparedMessage:
        message = self._odom.message()
        self._name_frames(message)
        messages.set_pose(message.pose.pose, [MARKS[0]] * 3, [MARKS[0]] * 4)
        for vector in (message.twist.twist.linear, message.twist.twist.angular):
            messages.set_xyz(vector, [MARKS[1]] * 3)
        message.pose.covariance = messages.covariance(self._pose_variances)
        message.twist.covariance = messages.covariance(self._twist_variances)
        return PreparedMessage(self._odom, message, (7, 6))

    def _prepare_tf(self) -> PreparedMessage:
        from geometry_msgs.msg import TransformStamped  # The plugin loads without ROS too.

        message, stamped = self._tf.message(), TransformStamped()
        self._name_frames(stamped)
        messages.set_xyz(stamped.transform.translation, [MARKS[0]] * 3)
        messages.set_quaternion(stamped.transform.rotation, [MARKS[0]] * 4)
        message.transforms = [stamped]
        return PreparedMessage(self._tf, message, (7,))
