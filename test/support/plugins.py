"""Plugins that record, stall or fail on purpose."""

import asyncio
import random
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


class Editor(Plugin):
    """At each of three moments, runs the function that its owner has left in `waiting` for it."""

    class Config(BaseModel):
        owner: Any

    def on_load(self, model, data):
        self.config.owner.context = self.context
        self.context.every(0, lambda: self.run("timer", model, data))

    def on_model_changed(self, model, data):
        self.config.owner.told = getattr(self.config.owner, "told", 0) + 1
        self.context.clear()
        self.on_load(model, data)

    def on_reset(self, model, data):
        self.run("on_reset", model, data)

    def after_step(self, model, data):
        self.run("after_step", model, data)

    def run(self, moment, model, data):
        if function := self.config.owner.waiting.pop(moment, None):
            function(model, data)


class Unreliable(Plugin):
    """Now and then, any of its hooks raises, and not always an Exception."""

    class Config(BaseModel):
        chance: float = 0.02

    loads = 0

    def __init__(self):
        Unreliable.loads += 1
        self.dice = random.Random(Unreliable.loads)

    def gamble(self, hook):
        chance = self.config.chance / (100 if hook.endswith("_step") else 1)
        if Unreliable.loads > 1 and self.dice.random() < chance:
            raise self.dice.choice([KeyError, SystemExit, asyncio.CancelledError])("on purpose")


for _hook in HOOKS:
    setattr(Unreliable, _hook, lambda self, *_, hook=_hook: self.gamble(hook))


class NodeUser(Plugin):
    """Makes things on the node itself: one of them once, and the others whenever the model changes."""

    def on_load(self, model, data):
        from std_msgs.msg import Empty

        self.context.node.create_publisher(Empty, "~/once", 1)
        self.on_model_changed(model, data)

    def on_model_changed(self, model, data):
        from std_msgs.msg import Empty
        from std_srvs.srv import Trigger

        self.context.clear()
        node = self.context.node
        node.create_publisher(Empty, "~/again", 1)
        node.create_subscription(Empty, "~/again_in", lambda _: None, 1)
        node.create_service(Trigger, "~/again_service", lambda _, response: response)
        node.create_timer(100, lambda: None)


class Announcer(Plugin):
    """Latches the number of bodies, and then refuses a model that has more than ten."""

    def on_load(self, model, data):
        from std_msgs.msg import Int32

        topic = self.context.ros.publisher(Int32, "~/bodies", access=Access.OPEN, qos="latched")
        topic.publish(Int32(data=model.nbody))
        assert model.nbody <= 10

    def on_model_changed(self, model, data):
        self.context.clear()
        self.on_load(model, data)


class PythonOnly(Plugin):
    """Keeps the stepper from making the other plugins' calls, which leaves the plain path."""

    def on_load(self, model, data):
        self.context._scene.sim.routines.enabled = False
