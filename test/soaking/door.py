"""Every input that the door knows, from several threads at once, with Ctrl-C and failing plugins.

Any input may be refused. None may hang, raise what is not one of our errors, or break a rule.
"""

import collections
import contextlib
import logging
import os
import random
import signal
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import mujoco
import numpy as np
import psutil
from support.models import ZOO, state_of
from support.plugins import plugin
from support.ros import Client, own_domain
from support.waiting import wait_until

from mujoco_ros import MujocoEnv, MujocoRosError, PluginError, StateError
from mujoco_ros.core.inputs import Input, Kind
from mujoco_ros.core.operations import running
from mujoco_ros.core.server import OPERATIONS
from mujoco_ros.viewer import link
from soaking.payloads import Payloads
from soaking.replays import check_replays
from soaking.usage import Usage, check_flat

VISITORS = 3
ROUND = 600  # Inputs between two checks for which the server is left alone.
PATIENCE = 45  # Seconds after which a call counts as hung.
PLUGINS = [
    *("joint_states", "joint_control", "sensors", "mocap", "ground_truth", "contacts"),
    {"type": "joint_trajectory", "joints": ["shoulder"]},
    {"type": "gripper", "joint": "rail"},
    plugin("NodeUser"),
    plugin("Unreliable"),
]
CAMERA_ARGUMENTS = {
    "capture": lambda random: [random.randint(0, 2)],
    "enable_frames": lambda random: [random.randint(0, 3)],
    "history": lambda random: [0, random.randint(1, 2)],
    "intrinsics": lambda random: [],
    "distortion": lambda random: [],
    "set_geom_group": lambda random: [random.randint(0, 5), random.random() < 0.7],
    "set_visual_flag": lambda random: [random.randint(0, 5), random.random() < 0.5],
    "resize": lambda random: [random.randint(0, 64), random.randint(8, 48)],
}


def check_world(model, data):
    """Patches and loans are whole, and what follows from an edit has followed."""
    assert model.opt.iterations - model.opt.ls_iterations == 50, "a torn patch"
    assert model.opt.cone == 0, "a torn patch"
    assert len(set(model.site_rgba[0, :3])) == 1, "a torn loan"
    assert np.isclose(model.body_subtreemass[0], model.body_mass.sum()), "stale constants"
    spheres = model.geom_type == int(mujoco.mjtGeom.mjGEOM_SPHERE)
    assert np.allclose(model.geom_rbound[spheres], model.geom_size[spheres, 0]), "stale bounds"


class Tally:
    """How often each input was drawn and accepted, and its least cost, by which it is drawn less."""

    def __init__(self):
        self.drawn = collections.Counter()
        self.accepted = collections.Counter()
        self.weights = collections.defaultdict(lambda: 1.0)

    def accept(self, key, seconds):
        weight = min(1, 0.001 / seconds + 0.01)
        self.weights[key] = max(weight, self.weights[key]) if self.accepted[key] else weight
        self.accepted[key] += 1

    def draw(self, random, known):
        fresh = [key for key in known if not self.drawn[key]]
        (key,) = fresh[:1] or random.choices(known, [self.weights[key] for key in known])
        self.drawn[key] += 1
        return key


class Visitor:
    """One sender of inputs. Goals go through a real action client, and the rest to the door."""

    def __init__(self, env, client, seed, tally, folder):
        self.env = env
        self.server = env._server
        self.client = client
        self.tally = tally
        self.random = random.Random(seed)
        self.payloads = Payloads(self.random, folder)
        self.shown = link._Shown()
        self.known = []

    def learn_inputs(self):
        with self.env.locked():
            known = self.server.door.known()
        self.known = [key for key in known if key != (Kind.OPERATION, "shutdown")]
        self.types = {port.input_name: port.kind for port in self.server.ros_side._registry.ports()}

    def send_any(self):
        """Returns the refusal, if it was one."""
        kind, self.last = key = self.tally.draw(self.random, self.known)
        start = time.monotonic()
        try:
            getattr(self, f"send_{kind.value}")(self.last)
        except MujocoRosError as error:
            return type(error), str(error)
        self.tally.accept(key, time.monotonic() - start)

    def visit(self, count):
        for _ in range(count):
            refusal = self.send_any()
            if refusal and refusal[0] is StateError:
                self.recover(refusal[1])

    def recover(self, reason):
        """So that the soak does not spend itself on quick refusals."""
        wait_until(lambda: not self.server.loader.state, PATIENCE)
        with contextlib.suppress(MujocoRosError):
            if self.server.loader.scene is None:
                self.env.reload()
            elif "paused" in reason:
                self.env.pause()

    def enter(self, kind, name, *payload, caller=None):
        return self.server.door.enter(Input(kind, name, payload), caller=caller).result(PATIENCE)

    def send_operation(self, name):
        arguments = self.payloads.arguments(OPERATIONS[name].function)
        caller = self.shown if name == "take_snapshot" else None
        result = self.enter(Kind.OPERATION, name, *arguments, caller=caller)
        if name == "save_state":
            self.payloads.saved_state = result
        if name == "stop_recording":  # So that nearly all of the soak is recorded.
            self.send_operation("start_recording")

    def send_camera(self, name):
        cameras = weakref.ref(self.server.loader.current().cameras)
        self.enter(Kind.CAMERA, name, "eye", *CAMERA_ARGUMENTS[name](self.random), caller=cameras)

    def send_loan(self, name):
        def edit(model, data):
            check_world(model, data)
            model.site_rgba[0, :3] = self.random.random()
            model.body_mass[1] = self.random.uniform(0.5, 2)
            model.geom_size[-1, 0] = self.random.uniform(0.03, 0.1)

        if name == "locked":
            with self.env.locked() as (model, data):
                edit(model, data)
        elif plugins := list(self.server.loader.current().host.plugins):
            plugins[0].context.submit(edit).result(PATIENCE)

    def send_message(self, name):
        self.enter(Kind.MESSAGE, name, self.payloads.message(self.types[name]))

    def send_request(self, name):
        kind = self.types[name]
        self.enter(Kind.REQUEST, name, self.payloads.message(kind.Request), caller=kind.Response())

    def send_goal(self, name, cancel=False):
        """An action goes with its plugin, so a goal that meets a load may never be answered."""
        goal = self.payloads.message(self.types[name].Goal)
        with self.client.lock:
            action = self.client.action(self.types[name], name)
            accepted = self.answer(action.send_goal_async(goal))
            if cancel:
                self.answer(accepted.cancel_goal_async())

    def send_cancellation(self, name):
        self.send_goal(name, cancel=True)

    def answer(self, future):
        deadline = time.monotonic() + 0.5
        self.client.until(lambda: future.done() or time.monotonic() > deadline)
        if not future.done():
            future.cancel()
            raise StateError("the action was not there")
        return future.result()


def settle(env):
    """Brings the server to rest in a sound model. Plugins may refuse that a few times."""
    for _ in range(20):
        wait_until(lambda: not env._server.loader.state, PATIENCE)
        with contextlib.suppress(MujocoRosError):
            env.pause()
            env.reload()
            return
    raise AssertionError("no model can be loaded any more")


def check_refusals(visitor, count):
    """With nobody else at work, a refusal must leave all as it was. Returns the inputs sent."""
    env = visitor.env
    sent = 0
    while sent < count:
        sent += 1
        before = state_of(env)
        refusal = visitor.send_any()
        if env.is_running or env._server.loader.state or env._server.loader.scene is None:
            break
        # Steps that were cut short are no refusal.
        if refusal and refusal[0] is not PluginError and "diverged" not in refusal[1]:
            assert state_of(env) == before, f"{visitor.last} changed something: {refusal}"
    return sent


def interrupt_a_call(env, random):
    """Ctrl-C at a random moment of a blocking call. The server must then be free at once."""

    def hold():
        with env.locked():
            pass

    call = random.choice([lambda: env.step(10**11), env.reload, hold, env.camera("eye").copy_rgb])
    with contextlib.suppress(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 0.2) ** 2 + 1e-5)
        while True:
            with contextlib.suppress(MujocoRosError):
                call()
    info = env._server.request(running.get_sim_info, "").result(PATIENCE)
    assert (info.pending_steps, info.loading_state) == (0, 0), "interrupted work goes on"


class Surprises(logging.Handler):
    """Keeps the errors in the server's log that the soak did not bring about on purpose."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.texts = []

    def emit(self, record):
        text = self.format(record)
        if not any(word in text for word in ("on purpose", "diverged")):
            self.texts.append(text)


def soak(operations, seed, folder, report):
    """On the main thread of a process of its own, which it sends signals to."""
    (folder / "zoo.xml").write_text(ZOO)
    sys.setswitchinterval(0.0005)  # As the server's own process has it.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with contextlib.ExitStack() as stack:
        domain = stack.enter_context(own_domain())
        variables = {"ROS_DOMAIN_ID": str(domain), "ROS_LOG_DIR": str(folder)}
        stack.enter_context(mock.patch.dict(os.environ, variables))
        client = stack.enter_context(contextlib.closing(Client(domain)))
        client.lock = threading.Lock()
        config = {"MujocoPlugins": PLUGINS, "cam_config": {"eye": {"quality": "fast"}}}
        config["record"] = folder / "first.mcap"
        env = stack.enter_context(MujocoEnv(folder / "zoo.xml", config=config, ros=True))
        env._server.log.handlers[:] = [surprises := Surprises()]
        tally, usage, sent = Tally(), [], 0
        visitors = [Visitor(env, client, f"{seed}/{n}", tally, folder) for n in range(VISITORS)]
        pool = stack.enter_context(ThreadPoolExecutor(VISITORS))
        share = min(ROUND, operations // 12) // VISITORS
        for visitor in visitors:
            visitor.learn_inputs()
        while len(usage) < 10:
            list(pool.map(Visitor.visit, visitors, [share] * VISITORS))
            settle(env)
            interrupt_a_call(env, visitors[0].random)
            sent += share * VISITORS + 1 + check_refusals(visitors[0], 15)
            settle(env)
            assert not surprises.texts, surprises.texts[0]
            if sent >= (len(usage) + 1) * operations / 10:
                usage.append(Usage.of(psutil.Process()))
                report(f"at the door: {sent:6} operations, {usage[-1]}")
        env._server.call(running.shutdown, "")
    report(check_replays(folder))
    known = visitors[0].known
    assert not [key for key in known if not tally.drawn[key]], "some inputs were never drawn"
    never = [name for kind, name in known if not tally.accepted[kind, name]]
    report(f"{len(known)} inputs; {tally.accepted.total()} accepted; never: {', '.join(never)}")
    check_flat(usage)
