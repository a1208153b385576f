import threading
import time
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from support.models import INTEGRATORS, UNSTABLE, ZOO, plain, qpos_of
from support.plugins import plugin
from support.waiting import wait_until

from mujoco_ros import DivergenceError, Stage, StateError


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("observed", [None, *Stage, "hooks"])
def test_steps_equal_a_plain_loop_however_they_are_observed(make_env, integrator, observed):
    def watch(context, model, data):
        context.every(170, lambda: None, needs=observed)

    plugins = {None: [], "hooks": [plugin("Recorder")]}.get(observed, [plugin("Calls", load=watch)])
    env = make_env(ZOO, {"integrator": integrator}, MujocoPlugins=plugins, render_offscreen=False)
    for steps in (1, 499, 7, 493):
        env.step(steps)
        if observed is not None:
            env.step_and_observe(0)
    model, data = plain(ZOO, integrator=integrator)
    mujoco.mj_step(model, data, 1000)
    with env.locked() as (_, live):
        assert live.qpos.tobytes() == data.qpos.tobytes()
        assert live.qvel.tobytes() == data.qvel.tobytes()
    assert env.time_ns == 1000 * 2_000_000


def test_running_freely_takes_the_same_path(make_env):
    env = make_env(ZOO, realtime=20)
    env.unpause()
    wait_until(lambda: env.time_ns > 10**9)
    env.pause()
    model, data = plain(ZOO)
    mujoco.mj_step(model, data, env.time_ns // 2_000_000)
    assert qpos_of(env).tobytes() == data.qpos.tobytes()


def test_pacing_never_runs_ahead_of_the_target(make_env):
    env = make_env(ZOO, realtime=0.5)
    start = time.monotonic()
    env.unpause()
    wait_until(lambda: env.time_ns >= 0.2e9)
    assert env.time_ns / 1e9 <= 0.5 * (time.monotonic() - start)


def test_locked_shows_a_fresh_forward_pass(make_env):
    env = make_env(ZOO)
    env.step(137)
    with env.locked() as (model, data):
        fresh = mujoco.MjData(model)
        fresh.qpos, fresh.qvel, fresh.qacc_warmstart = data.qpos, data.qvel, data.qacc_warmstart
        mujoco.mj_forward(model, fresh)
        for field in ("xpos", "xquat", "cvel", "sensordata", "qacc", "qfrc_actuator"):
            np.testing.assert_array_equal(getattr(data, field), getattr(fresh, field))


def test_only_a_change_of_state_gets_a_new_stamp(make_env):
    env = make_env(ZOO)
    with env.locked() as (_, data):
        data.ctrl[0] = 0.1
    assert env.time_ns == 0
    with env.locked() as (_, data):
        data.qpos[0] = 0.3
    assert env.time_ns == 1
    with env.locked() as (model, _):
        model.geom("box").rgba[1] = 1
    assert env.time_ns == 2
    with env.locked() as (model, _):
        model.opt.timestep = 0.001
    env.step(3)
    assert (env.time_ns, env.options_epoch) == (3_000_002, 2)


def test_a_rate_that_does_not_divide_the_timestep_never_drifts(make_env):
    times = []
    watch = plugin("Calls", load=lambda c, *_: c.every(30, lambda: times.append(c.time_ns)))
    make_env(ZOO, MujocoPlugins=[watch]).step(50_000)
    lateness = np.array(times) - np.arange(1, 3001) * 1e9 / 30
    assert lateness.min() >= -1e-3 and lateness.max() < 2e6


@pytest.mark.parametrize("call", ["step", "reset", "reload", "shutdown", "pause"])
def test_a_call_that_would_wait_for_itself_raises(make_env, call):
    env = make_env(ZOO)
    with env.locked():
        assert env.runtime_options.timestep == 0.002
        with pytest.raises(RuntimeError, match="wait for itself"):
            getattr(env, call)()
    env.step(1)


def test_stepping_needs_a_pause_and_a_sound_count(make_env):
    env = make_env(ZOO)
    for count in (-1, 1.5, "many"):
        with pytest.raises(ValueError, match="n: "):
            env.step(count)
    env.unpause()
    with pytest.raises(StateError, match="paused"):
        env.step(1)


def test_steps_from_several_threads_add_up(make_env):
    env = make_env(ZOO)
    threads = [threading.Thread(target=lambda: [env.step(7) for _ in range(20)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert env.time_ns == 4 * 20 * 7 * 2_000_000


def test_divergence_pauses_names_the_joint_and_a_reset_recovers(make_env, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = make_env(UNSTABLE)
    start = env.save_state()
    with pytest.raises(DivergenceError, match=r"t = 0\.0\d+ s.*joint 'spring'"):
        env.step(1000)
    assert np.isfinite(qpos_of(env)).all() and env.time_ns > 0
    with pytest.raises(DivergenceError):
        env.unpause()
    env.restore_state(start)
    env.unpause()
    wait_until(lambda: not env.is_running)
    env.reset()
    env.apply_runtime_options({"timestep": 1e-5})
    env.step(1000)
    assert not list(tmp_path.glob("MUJOCO_LOG*"))


def test_a_nan_written_by_the_user_is_a_divergence(make_env):
    env = make_env(ZOO)
    with env.locked() as (_, data):
        data.joint("elbow").qvel = np.nan
    with pytest.raises(DivergenceError, match="velocity of joint 'elbow'"):
        env.step(1)


def test_shutdown_ends_the_threads_and_later_calls(make_env):
    before = set(threading.enumerate())
    first, second = make_env(ZOO), make_env(ZOO)
    first.unpause()
    first.shutdown()
    second.step(5)
    second.shutdown()
    assert not first.is_running
    wait_until(lambda: set(threading.enumerate()) <= before)
    with pytest.raises(StateError, match="shut down"):
        first.step(1)


def test_a_pause_ends_a_step_request(make_env):
    env = make_env(ZOO)
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(env.step, 10**12)
        wait_until(lambda: env.time_ns)
        env.pause()
        assert "paused" in str(stepping.exception(10))
