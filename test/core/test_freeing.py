"""What a load has made is released with it, without the garbage collector."""

import contextlib
import gc
import os
import threading
import weakref

import psutil
import pytest
from support.models import ZOO, mjcf
from support.plugins import plugin
from support.waiting import wait_until

from mujoco_ros import MujocoEnv, MujocoRosError

PARCEL = mjcf('<body><freejoint/><geom size="0.1"/></body>')
PLUGINS = ["joint_states", "joint_control", "sensors", "ground_truth", "contacts", plugin("Pusher")]
REPLACEMENTS = {
    "reload": lambda env: env.reload(),
    "spawn": lambda env: env.spawn(PARCEL, "parcel"),
    "delete": lambda env: env.delete("bob"),
    "shutdown": lambda env: env.shutdown(),
}


@pytest.fixture(autouse=True)
def without_the_collector(monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda: 0)
    gc.disable()
    yield
    gc.enable()


def live_model(env):
    with env.locked() as (model, _):
        return weakref.ref(model)


@pytest.mark.parametrize("how", REPLACEMENTS)
def test_a_replaced_model_is_freed_at_once(make_env, how):
    env = make_env(ZOO, MujocoPlugins=PLUGINS)
    handle = env.camera("eye")
    handle.enable_frames(2)
    env.step_and_observe(20, joints={"rail": 1}, cameras=["eye"])
    env.apply_wrench("box", force=[1, 0, 0], duration=5)
    env.restore_state(env.save_state())
    with contextlib.suppress(MujocoRosError):
        env.set_body_state("nobody", mass=1)
    model = live_model(env)
    REPLACEMENTS[how](env)
    assert wait_until(lambda: model() is None, 5)


def test_a_model_that_a_plugin_refused_is_freed_at_once(make_env):
    models = []

    def load(context, model, data):
        models.append(weakref.ref(model))
        if len(models) > 1:
            raise ValueError("not a second time")

    env = make_env(ZOO, MujocoPlugins=[*PLUGINS, plugin("Calls", load=load)])
    with pytest.raises(MujocoRosError) as kept:
        env.reload()
    assert wait_until(lambda: models[1]() is None, 5), kept


def test_environments_leave_no_thread_and_no_file_behind(write):
    def use_one():
        with MujocoEnv(write("zoo.xml", ZOO)) as env:
            env.reload()
            env.camera("eye").copy_rgb()
        return threading.active_count(), psutil.Process(os.getpid()).num_fds()

    threads, files = use_one()
    for _ in range(5):
        threads_now, files_now = use_one()
    assert threads_now <= threads
    assert files_now <= files
