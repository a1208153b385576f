"""A refusal changes nothing: no step, no other caller's work, no live setting."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.models import ZOO, mjcf, state_of
from support.plugins import plugin
from support.waiting import wait_until

from mujoco_ros import FrameError, ModelError, RequestError, UnknownNameError, limits
from mujoco_ros.core.operations import parameters, running

PARCEL = mjcf('<body><freejoint/><geom size="0.1"/></body>')
REFUSED = {
    "a spawn": lambda env: env.spawn("<mujoco><worldbody><broken/></worldbody></mujoco>", "new"),
    "a taken name": lambda env: env.spawn(PARCEL, "box"),
    "a delete": lambda env: env.delete("cart"),
    "a load": lambda env: env.load_from_string("<mujoco><broken/></mujoco>"),
    "a reset": lambda env: env.reset(keyframe="nowhere"),
    "a restore": lambda env: env.restore_state(b"rubbish"),
}


def shown(env):
    return env._server.call(parameters.get_parameters, "")


@pytest.mark.parametrize("what", REFUSED)
def test_another_callers_steps_go_on(make_env, what):
    env = make_env(ZOO, MujocoPlugins=[{"type": "joint_states", "joints": ["rail"]}])
    with ThreadPoolExecutor() as pool:
        stepping = pool.submit(env.step, 10**11)
        wait_until(lambda: env.time_ns)
        with pytest.raises((ModelError, RequestError)):
            REFUSED[what](env)
        assert env._server.call(running.get_sim_info, "").pending_steps > 0
        env.pause()
        assert "was paused" in str(stepping.exception(10))


def test_an_observation_without_room_for_its_images_neither_commands_nor_steps(
    make_env, monkeypatch
):
    monkeypatch.setattr(limits, "FRAME_WAIT_SECONDS", 0.1)
    env, held = make_env(ZOO, render_budget={"slots": 6}), []
    with pytest.raises(FrameError):
        while True:
            before = state_of(env)
            held.append(env.step_and_observe(1, joints={"elbow": len(held) + 1}, cameras=["eye"]))
    assert held
    assert state_of(env) == before


def test_one_bad_command_keeps_the_others_from_acting(make_env):
    env = make_env(ZOO)
    before = state_of(env)
    with pytest.raises(UnknownNameError):
        env.step_and_observe(1, joints={"elbow": 1}, actuators={"nothing": 1})
    assert state_of(env) == before


def test_a_plugin_setting_that_names_nothing_is_refused_with_its_whole_transaction(make_env):
    env = make_env(ZOO, MujocoPlugins=[{"type": "joint_states", "joints": ["rail"]}])
    before = shown(env)
    with pytest.raises(UnknownNameError, match="rial"):
        env.set_parameters(
            {"MujocoPlugins.joint_states.joints": ["rial"], "realtime": 3, "timestep": 0.01}
        )
    assert shown(env) == before
    env.spawn(PARCEL, "parcel")
    assert not env.get_plugin_stats()[0].fault


def test_a_plugin_that_fails_on_new_settings_keeps_working_with_the_old(make_env, caplog):
    env = make_env(ZOO, MujocoPlugins=[plugin("Recorder", name="odd")])
    env.set_parameters({"MujocoPlugins.odd.fail_in": "on_model_changed"})
    assert "keeps its old settings until the next reload" in caplog.text
    env.spawn(PARCEL, "parcel")
    assert not env.get_plugin_stats()[0].fault


def test_a_spawn_keeps_the_live_settings(make_env):
    env = make_env(ZOO)
    env.camera("eye").resize(8, 6)
    env.set_parameters({"cam_config.eye.frequency": 7})
    env.spawn(PARCEL, "parcel")
    assert env.camera("eye").copy_rgb().shape == (6, 8, 3)
    assert shown(env)["cam_config.eye.frequency"] == 7
