"""Every caller gets an answer or an error, and work that nobody waits for stops."""

import asyncio
import contextlib
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.models import ZOO, mjcf, state_of
from support.plugins import plugin
from support.waiting import wait_until

from mujoco_ros import ModelError, PluginError, RequestError, StateError, limits
from mujoco_ros.core.operations.running import get_sim_info
from mujoco_ros.model.usd.loader import has_decoder

FOR_EVER = 10**11


def info(env):
    return env._server.call(get_sim_info, "")


@contextlib.contextmanager
def ctrl_c_once(condition):
    def press():
        wait_until(condition)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def stallable(make_env, tmp_path):
    """An environment, and the file whose existence stalls its loads."""
    stall = tmp_path / "stall"
    yield make_env(ZOO, MujocoPlugins=[plugin("Gatekeeper", while_exists=stall)]), stall
    stall.unlink(missing_ok=True)


@pytest.mark.parametrize("kind", [asyncio.CancelledError, SystemExit, KeyboardInterrupt])
def test_a_hook_that_raises_anything_leaves_the_physics_thread_alive(make_env, kind):
    def throw():
        raise kind

    env = make_env(ZOO, MujocoPlugins=[plugin("Calls", load=lambda c, *_: c.every(0, throw))])
    with pytest.raises(PluginError, match=kind.__name__):
        env.step(5)
    assert env.step_and_observe(1).time_ns == 4_000_000


def test_callers_of_a_stuck_physics_thread_are_told_where_it_is(make_env, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.5)
    release = threading.Event()
    stuck = plugin("Calls", load=lambda context, *_: context.every(0, lambda: release.wait(30)))
    env = make_env(ZOO, MujocoPlugins=[stuck])
    for call in (env.step, env.get_gravity):
        with pytest.raises(StateError, match=r"stuck for 0\.5 s, at .*threading\.py"):
            call()
    release.set()
    assert env.get_gravity() == (0, 0, -9.81)


def test_a_shutdown_does_not_wait_for_ever_for_a_stuck_physics_thread(make_env, monkeypatch):
    monkeypatch.setattr(limits, "SHUTDOWN_SECONDS", 0.2)
    entered, release = threading.Event(), threading.Event()
    stuck = plugin(
        "Calls", load=lambda c, *_: c.every(0, lambda: entered.set() or release.wait(30))
    )
    env = make_env(ZOO, MujocoPlugins=[stuck])
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(env.step)
        assert entered.wait(10)
        env.shutdown()
        assert "shut down" in str(stepping.exception(5))
    release.set()


@pytest.mark.parametrize("method", ["step", "step_and_observe"])
def test_ctrl_c_ends_the_steps(make_env, method):
    env = make_env(ZOO)
    with ctrl_c_once(lambda: info(env).pending_steps):
        getattr(env, method)(FOR_EVER)
    assert info(env).pending_steps == 0


def test_ctrl_c_ends_a_load(stallable):
    env, stall = stallable
    stall.touch()
    with ctrl_c_once(lambda: info(env).loading_state == 1):
        env.reload()
    env.step(1)
    assert info(env).load_count == 1


def test_ctrl_c_while_waiting_for_the_lock_does_not_leave_it_taken(make_env):
    env, holding, release = make_env(ZOO), threading.Event(), threading.Event()

    def hold():
        with env.locked():
            holding.set()
            release.wait(30)

    threading.Thread(target=hold).start()
    assert holding.wait(10)
    with ctrl_c_once(lambda: not env._server.loop.commands.empty()), env.locked():
        pass
    release.set()
    assert env.step_and_observe(1).time_ns == 2_000_000


def test_ctrl_c_at_any_moment_of_a_call_leaves_the_server_free(make_env):
    env, moments = make_env(ZOO), random.Random(0)

    def hold():
        with env.locked():
            pass

    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    for call in (hold, env.get_gravity) * 150:
        with contextlib.suppress(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, moments.uniform(1e-4, 2e-3))
            while True:
                call()
        assert env._server.request(get_sim_info, "").result(20).model_valid
    signal.signal(signal.SIGVTALRM, before)


def test_a_load_ends_at_its_time_limit_and_the_old_model_runs_on(stallable):
    env, stall = stallable
    env.set_parameters({"load_timeout": 0.3})
    before = state_of(env)
    stall.touch()
    with pytest.raises(ModelError, match=r"ended after 0\.3 s; raise load_timeout"):
        env.reload()
    assert state_of(env) == before


def test_a_new_load_abandons_the_one_under_way(stallable):
    env, stall = stallable
    stall.touch()
    first = env.reload(wait=False)
    second = env.load_from_string(
        mjcf('<body><joint name="new"/><geom size="1"/></body>'), wait=False
    )
    assert "a newer one took its place" in str(first.exception(10))
    stall.unlink()
    second.result(20)
    assert env.step_and_observe(0).joint_names == ("new",)


def test_a_mistyped_path_abandons_no_load(stallable, tmp_path):
    env, stall = stallable
    stall.touch()
    loading = env.reload(wait=False)
    with pytest.raises(ModelError):
        env.load_from_path(tmp_path / "nothing.xml")
    stall.unlink()
    assert loading.result(20) == []


def test_a_shutdown_answers_the_caller_of_a_load(stallable):
    env, stall = stallable
    stall.touch()
    loading = env.reload(wait=False)
    env.shutdown()
    assert "shut down" in str(loading.exception(5))


FORKING = """
import os, sys
from mujoco_ros import MujocoEnv, MujocoRosError

env = MujocoEnv(sys.argv[1])
env.camera("eye").copy_rgb()
if os.fork() == 0:
    own = MujocoEnv(sys.argv[1])
    own.step(1)
    for call in (env.step, own.camera("eye").copy_rgb):
        try:
            call()
        except MujocoRosError as error:
            print(error, flush=True)
    env.shutdown()
    sys.exit(0)
assert os.wait()[1] == 0
env.step(1)
assert env.camera("eye").copy_rgb().any()
"""


@pytest.mark.parametrize("way_out", ["sys.exit", "os._exit"])
def test_a_forked_process_gets_errors_and_can_exit(write, way_out):
    if way_out == "sys.exit" and has_decoder():
        pytest.skip(
            "the USD decoder's TBB crashes in a fork's exit handlers, with MuJoCo alone too"
        )
    command = [sys.executable, "-c", FORKING.replace("sys.exit", way_out), write("zoo.xml", ZOO)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("`spawn` or `forkserver`") == 2


def test_steps_past_the_last_stamp_are_refused(make_env):
    env = make_env("<mujoco/>", timestep=1000, realtime=-1)
    env.step(2**31 // 1000)
    with pytest.raises(RequestError, match="all that a stamp can hold"):
        env.step(1)
    env.unpause()
    wait_until(lambda: not env.is_running)
    assert env.time_ns == 2_147_483_000 * 10**9
