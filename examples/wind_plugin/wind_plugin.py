"""Pushes a body with a gusty wind, and publishes the force."""

import mujoco
from pydantic import BaseModel

from mujoco_ros import Access, Plugin, messages


class Wind(Plugin):
    class Config(BaseModel):
        body: str
        strength: float = 1.0  # N, along x.
        gustiness: float = 0.0  # Its standard deviation.

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.on_model_changed(model, data)
        kind = "geometry_msgs/msg/Vector3Stamped"
        self.topic = self.context.ros.publisher(kind, "~/wind", access=Access.GROUND_TRUTH)
        self.context.every(10.0, self.publish, publishes=[self.topic])

    def on_model_changed(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.force = data.xfrc_applied[self.context.names.find("body", self.config.body), :3]

    def before_step(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.force[0] = self.context.rng.normal(self.config.strength, self.config.gustiness)

    def publish(self) -> None:
        message = self.topic.message()
        messages.set_header(message.header, self.context.time_ns, "world")
        messages.set_xyz(message.vector, self.force)
        self.topic.publish(message)
