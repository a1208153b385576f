"""Plugins that record, stall or fail on purpose."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mujoco_ros import Access, Plugin
from support.waiting import wait_until

CALLS = []
HOOKS = ["edit_spec", "on_load", "on_reset", "before_step", "after_step", "on_model_changed"]
HOOKS += ["save_state", "restore_state", "close"]


def plugin(class_name, **settings):
    return {"type": f"support.plugins:{class_name}", **settings}


class Recorder(Plugin):
    class Config(BaseModel):
        fail_in: str = ""
        strength: float = 1.0

    def record(self, hook):
        CALLS.append((self.context.name, hook))
        if hook == self.config.fail_in:
            raise KeyError("on purpose")


for _hook in HOOKS:
    setattr(Recorder, _hook, lambda self, *_, hook=_hook: self.record(hook))


class Gatekeeper(Plugin):
    """A load stalls for as long as a file exists."""

    class Config(BaseModel):
        while_exists: Path

    def edit_spec(self, spec):
        wait_until(lambda: not self.config.while_exists.exists(), 60)


class Calls(Plugin):
    """Runs the function that a test gives as its setting."""

    class Config(BaseModel):
        load: Any

    def on_load(self, model, data):
        self.config.load(self.context, model, data)


class Pusher(Plugin):
    """Random forces, so that its generator is part of the trajectory."""

    def __init__(self):
        self.count = 0

    def before_step(self, model, data):
        self.count += 1
        data.body("cart").xfrc_applied[0] = self.context.rng.normal() + self.count % 7

    def save_state(self):
        return self.count

    def restore_state(self, state):
        self.count = state


class Talker(Plugin):
    """Endpoints with a class, without one, and made on the node itself."""

    def on_load(self, model, data):
        from std_msgs.msg import Empty
        from std_srvs.srv import Trigger

        ros, node = self.context.ros, self.context.node
        ros.publisher(Empty, "~/declared", access=Access.OPEN)
        ros.publisher(Empty, "~/undeclared")
        ros.subscription(Empty, "~/undeclared_in", lambda _: None)
        ros.service(Trigger, "~/undeclared_service", lambda *_: None)
        node.create_publisher(Empty, "~/raw", 1)
        node.create_service(Trigger, "~/raw_service", lambda _, response: response)


class Countdown(Plugin):
    """Publishes at every step, and raises after 0."""

    class Config(BaseModel):
        counts: bool = True

    def on_load(self, model, data):
        self.left = [0, 1, 2, 3]
        self.topic = self.context.ros.publisher("std_msgs/msg/Int32", "~/left")
        self.topic.watch(lambda joined: self.context.logger.info("counting"))
        self.context.every(0, self.count).active = self.config.counts

    def count(self):
        message = self.topic.message()
        message.data = self.left.pop()
        self.topic.publish(message)


class Feedback(Plugin):
    """Drives ZOO's elbow by an accelerometer, and changes the cart's gains on the way."""

    def before_step(self, model, data):
        data.ctrl[1] = 1e-4 * data.sensor("accel").data[2]
        if self.context.episode_ns == 20_000_000:
            self.context.set_default_gains("rail", 5, 1)


class Crier(Plugin):
    """Logs at every level, and between two."""

    def on_load(self, model, data):
        for level in (10, 20, 25, 30, 40, 50):
            self.context.logger.log(level, f"{level}%s of 100%")
