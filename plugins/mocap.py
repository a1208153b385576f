"""`mocap`: targets for mocap bodies."""

from typing import Any

import mujoco

from mujoco_ros import Access, Plugin, Pose
from mujoco_ros_plugins.settings import PluginSettings


class Mocap(Plugin):
    """Its endpoints are open, and evaluation mode is applied to each body that they name."""

    Config = PluginSettings
    config: PluginSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        ros, resolve = self.context.ros, self.config.resolve
        ros.subscription(
            "mujoco_ros_msgs/msg/MocapState",
            resolve("~/mocap_poses"),
            self._move,
            access=Access.OPEN,
        )
        ros.service(
            "mujoco_ros_msgs/srv/SetMocapState",
            resolve("~/set_mocap_state"),
            lambda request, _: self._move(request.mocap_state),
            access=Access.OPEN,
        )

    def _move(self, state: Any) -> None:
        self.context.command_mocap(Pose.from_mocap_state(state), gated=True)
