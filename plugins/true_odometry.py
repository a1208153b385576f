"""A body's true pose and velocity as odometry, on a topic and in frames of one's choice."""

import math

import mujoco
import numpy as np

from mujoco_ros import Access, PluginContext, Transform, messages
from mujoco_ros_plugins.settings import NotNegative, Section, setting


class TrueOdometrySettings(Section):
    """One such topic of `ground_truth`."""

    body: str = setting(..., "The body whose pose in the world it has.")
    topic: str = setting(..., "nav_msgs/Odometry.")
    frame_id: str = setting("world", "What the world is called there.")
    child_frame_id: str = setting("", "The body's name unless given.")
    publish_tf: bool = setting(False, "Send frame -> child frame.")
    planar: bool = setting(False, "No height, and only the velocities of a motion in the plane.")
    twist_in_world: bool = setting(False, "The velocities are in the world's axes, not the body's.")
    twist_std: NotNegative = setting(0.0, "Noise of each velocity.")


class TrueOdometry:
    """Publishes at a rate, for as long as its plugin's context has it."""

    def __init__(
        self,
        context: PluginContext,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        settings: TrueOdometrySettings,
        rate: float,
    ) -> None:
        self._context = context
        self._model = model
        self._data = data
        self._settings = settings
        self._body = context.names.find("body", settings.body, "true_odometry")
        self._frames = (settings.frame_id, settings.child_frame_id or settings.body)
        ros, access = context.ros, Access.GROUND_TRUTH
        self._publisher = ros.publisher("nav_msgs/msg/Odometry", settings.topic, access=access)
        context.every(rate, self._publish, publishes=[self._publisher])
        if settings.publish_tf and context.gate.allows(access):
            self._tf = ros.tf_publisher([self._frames], access=access)
            context.every(rate, self._publish_tf, publishes=[self._tf])

    def _transform(self) -> Transform:
        x, y, z = self._data.xpos[self._body].tolist()
        position = (x, y, 0.0 if self._settings.planar else z)
        return Transform(*self._frames, position, self._data.xquat[self._body].tolist())

    def _twist(self) -> list[float]:
        """The angular part first."""
        settings, twist = self._settings, np.empty(6)
        is_local = not (settings.twist_in_world or settings.planar)
        kind = mujoco.mjtObj.mjOBJ_XBODY
        mujoco.mj_objectVelocity(self._model, self._data, kind, self._body, twist, is_local)
        if settings.planar:
            axes = self._data.xmat[self._body]
            yaw = 0.0 if settings.twist_in_world else math.atan2(axes[3], axes[0])
            linear = complex(*twist[3:5]) * complex(math.cos(yaw), -math.sin(yaw))
            twist[:] = (0.0, 0.0, twist[2], linear.real, linear.imag, 0.0)
        if settings.twist_std:
            twist += settings.twist_std * self._context.gaussian(settings.topic, 6)
        return list(twist)

    def _publish_tf(self) -> None:
        self._context.ros.send_transforms(self._tf, [self._transform()])

    def _publish(self) -> None:
        message, ros, twist = self._publisher.message(), self._context.ros, self._twist()
        parent, child, position, quaternion = self._transform()
        messages.set_header(message.header, self._context.time_ns, ros.frame(parent))
        message.child_frame_id = ros.frame(child)
        messages.set_pose(message.pose.pose, position, quaternion)
        messages.set_xyz(message.twist.twist.angular, twist[:3])
        messages.set_xyz(message.twist.twist.linear, twist[3:])
        message.twist.covariance = messages.covariance([self._settings.twist_std**2] * 6)
        self._publisher.publish(message)
