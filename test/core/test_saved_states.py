import hashlib
import os
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.episodes import PLUGINS, carry_on, eventful_start
from support.models import INTEGRATORS, ROOT, ZOO, mjcf, qpos_of, state_of

from mujoco_ros import StateError


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_a_restored_run_repeats_bit_for_bit(make_env, integrator):
    env = make_env(ZOO, {"integrator": integrator}, MujocoPlugins=PLUGINS, render_offscreen=False)
    eventful_start(env)
    state = env.save_state()
    first = carry_on(env)
    env.reset(seed=5)
    env.set_geom_properties("box", size=[0.3, 0.3, 0.3])
    env.apply_runtime_options({"timestep": 0.001})
    before = env.time_ns
    env.restore_state(state)
    assert env.time_ns == before + 1
    assert carry_on(env) == first


def test_it_repeats_in_a_new_process_with_the_model_elsewhere(make_env, write):
    env = make_env(ZOO, MujocoPlugins=PLUGINS)
    eventful_start(env)
    files = [write("other/place.xml", ZOO), write("state", env.save_state())]
    script = (
        "import sys, mujoco_ros; from support.episodes import *\n"
        "env = mujoco_ros.MujocoEnv(sys.argv[1], config={'MujocoPlugins': PLUGINS})\n"
        "env.restore_state(open(sys.argv[2], 'rb').read()); print(carry_on(env))"
    )
    path = os.pathsep.join([str(ROOT / "test"), os.environ.get("PYTHONPATH", "")])
    output = subprocess.check_output(
        [sys.executable, "-c", script, *files],
        env=os.environ | {"PYTHONPATH": path},
        text=True,
        timeout=60,
    )
    assert output.strip() == carry_on(env)


def test_a_state_in_format_1_still_opens(make_env):
    """The file and the model beside it must never be regenerated."""
    folder = Path(__file__).parent / "data"
    env = make_env(folder / "format_1.xml", MujocoPlugins=PLUGINS)
    env.restore_state((folder / "format_1.state").read_bytes())
    seen = env.step_and_observe(20)
    assert env.get_geom_properties("box").size == (0.15, 0.1, 0.12) and env.get_gravity() == (
        0,
        0.5,
        -9,
    )
    expected = np.loadtxt(folder / "format_1.txt")
    np.testing.assert_allclose([*seen.position, *seen.sensors["accel"]], expected, atol=1e-4)


@given(data=st.data())
def test_a_truncated_or_altered_state_is_refused(make_env, data):
    env = make_env(ZOO, render_offscreen=False)
    state, before = bytearray(env.save_state()), state_of(env)
    at = data.draw(st.integers(0, len(state) - 1))
    if data.draw(st.booleans()):
        del state[at:]
    else:
        state[at] ^= data.draw(st.integers(1, 255))
    with pytest.raises(ValueError, match="damaged"):
        env.restore_state(bytes(state))
    assert state_of(env) == before
    env.shutdown()


@pytest.mark.parametrize(
    "change",
    [('name="rail"', 'name="rail" damping="1"'), ('kp="500"', 'kp="501"'), ('"socket"', '"hip"')],
)
def test_a_state_of_another_model_is_refused(make_env, change):
    state = make_env(ZOO).save_state()
    env = make_env(ZOO.replace(*change))
    before = state_of(env)
    with pytest.raises(ValueError, match="another model"):
        env.restore_state(state)
    assert state_of(env) == before


def test_a_later_format_and_a_sleeping_model_are_refused(make_env):
    env = make_env(ZOO)
    body = bytearray(env.save_state()[:-32])
    body[8] = 2
    with pytest.raises(ValueError, match="format version 2"):
        env.restore_state(bytes(body) + hashlib.sha256(body).digest())
    with pytest.raises(StateError, match="sleep"):
        make_env(
            ZOO.replace("<visual>", '<option><flag sleep="enable"/></option><visual>')
        ).save_state()


def test_noise_depends_on_seed_episode_and_step_alone(make_env):
    env = make_env(ZOO, seed=3)
    first = env.step_and_observe(10).sensors["accel"].tolist()
    env.reset()
    assert env.step_and_observe(10).sensors["accel"].tolist() != first
    env.reset(seed=3)
    assert [env.step_and_observe(1).sensors["accel"].tolist() for _ in range(10)][-1] == first
    env.reset(seed=4)
    assert env.step_and_observe(10).sensors["accel"].tolist() != first


@pytest.mark.skipif(
    not hasattr(mujoco.MjModel, "flex_ipc"), reason="this MuJoCo has no IPC contact"
)
def test_a_cloth_in_ipc_contact_continues_bit_for_bit(make_env):
    cloth = """<flexcomp name="f" type="grid" count="3 3 1" spacing=".2 .2 .2" pos="0 0 0.05"
        euler="3 2 0" dim="2" radius="0.03"><edge equality="true"/><contact ipc="true"/></flexcomp>"""
    floor, options = (
        '<geom type="plane" size="3 3 1"/>',
        '<option integrator="discrete" solver="CG"/>',
    )
    env = make_env(mjcf(floor + cloth, options))
    env.step(60)
    saved = env.save_state()
    env.step(50)
    first = qpos_of(env)
    env.restore_state(saved)
    env.step(50)
    assert qpos_of(env).tobytes() == first.tobytes()
