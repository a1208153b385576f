import subprocess
import sys

import mujoco
import numpy as np
import pytest
from support.models import ZOO, mjcf, qpos_of, state_of
from support.plugins import plugin
from support.waiting import wait_until

from mujoco_ros import ModelError, MujocoEnv, StateError
from mujoco_ros.core.operations import running

POSE = {"joint_map": {"shoulder": -0.4, "elbow": "0.9"}}
OTHER = mjcf('<body><joint name="shoulder"/><geom size="0.1"/></body>')


def test_a_servo_arm_holds_its_pose_after_load_reset_and_reload(make_env):
    env = make_env(ZOO, initial_joint_positions=POSE)
    for restart in (lambda: None, env.reset, env.reload, env.load_initial_joint_states):
        before = env.time_ns
        restart()
        assert env.time_ns - before in (0, 1)
        assert qpos_of(env)[:2].tolist() == [-0.4, 0.9]
        env.step(500)
        np.testing.assert_allclose(qpos_of(env)[:2], [-0.4, 0.9], atol=0.01)
        env.step_and_observe(100, joints={"shoulder": 1.0})
    env.reset(rewind_clock=True)
    assert env.time_ns == 0


def test_initial_states_of_every_joint_type_follow_the_keyframe(make_env):
    env = make_env(
        ZOO,
        keyframe="bent",
        initial_joint_positions={"joint_map": {"socket": "0 0 0 2", "box": [1, 2, 3, 2, 0, 0, 0]}},
        initial_joint_velocities={"joint_map": {"rail": 2, "socket": "1, 2, 3", "box": [1] * 6}},
    )
    with env.locked() as (_, data):
        assert data.qpos.tolist() == [0.5, -1, 0.25, 0, 0, 0, 1, 1, 2, 3, 1, 0, 0, 0]
        assert data.qvel.tolist() == [0, 0, 2, 1, 2, 3, 1, 1, 1, 1, 1, 1]


def test_reset_takes_a_keyframe_and_refuses_an_unknown_one(make_env):
    env = make_env(ZOO)
    env.reset(keyframe="bent")
    before = state_of(env)
    with pytest.raises(ValueError, match="no such keyframe 'bnet'; the model has bent"):
        env.reset(keyframe="bnet")
    assert state_of(env) == before and qpos_of(env)[0] == 0.5


@pytest.mark.parametrize(
    ("joints", "message"),
    [
        ({"elbw": 1}, r"joint_map\.elbw: no such joint; the model has elbow"),
        ({"elbow": "1 2"}, "elbow: needs 1 number, not 2"),
        ({"box": "0 0 0 0 0 0 0"}, "box: the quaternion is zero"),
        ({"socket": 1}, r"needs 4 numbers \(w x y z\)"),
        ({"elbow": "bent"}, "elbow: needs a number, not 'bent'"),
        ({"elbow": float("nan")}, "elbow: must be a finite number"),
    ],
)
def test_a_bad_joint_value_names_its_cause(make_env, joints, message):
    with pytest.raises(ValueError, match=message):
        make_env(ZOO, initial_joint_positions={"joint_map": joints})


@pytest.mark.parametrize("xml", ["<mujoco><nonsense/></mujoco>", "<mujoco", "", mjcf("<geom/>")])
def test_a_failed_load_leaves_the_old_model_as_it_was(make_env, xml):
    env = make_env(ZOO)
    env.step(20)
    before = state_of(env)
    with pytest.raises(ModelError, match="inline model: "):
        env.load_from_string(xml)
    with pytest.raises(ModelError, match="no such model file"):
        env.load_from_path("/no/such.xml")
    assert state_of(env) == before
    env.unpause()
    with pytest.raises(ModelError):
        env.load_from_string(xml)
    now = env.time_ns
    wait_until(lambda: env.time_ns > now)


def test_another_model_skips_and_lists_what_it_lacks(make_env):
    gripper = {"type": "gripper", "joint": "rail"}
    env = make_env(
        ZOO,
        initial_joint_positions=POSE,
        keyframe="bent",
        cam_config={"eye": {"width": 8}},
        MujocoPlugins=[gripper],
    )
    skipped = env.load_from_string(OTHER)
    assert skipped[:3] == [
        "keyframe",
        "initial_joint_positions.joint_map.elbow",
        "cam_config.eye.width",
    ]
    assert "MujocoPlugins.gripper" in skipped[3]
    assert env.reload() == skipped and qpos_of(env).tolist() == [-0.4]


def test_reload_reads_files_again_and_keeps_live_settings_but_not_options(write):
    write("zoo.xml", ZOO)
    text = "modelfile: zoo.xml\niterations: {}\ninitial_joint_positions.joint_map: {{elbow: {}}}"
    with MujocoEnv(config=write("a.yaml", text.format(7, 0.1))) as env:
        env.set_parameters({"initial_joint_positions.joint_map.rail": 0.5, "timestep": 0.001})
        env.reset()
        assert env.runtime_options.timestep == 0.001 and qpos_of(env)[2] == 0.5
        write("a.yaml", text.format(9, 0.2))
        env.reload()
        assert (env.runtime_options.iterations, env.runtime_options.timestep) == (9, 0.002)
        assert qpos_of(env)[1:3].tolist() == [0.2, 0.5]
        write("a.yaml", text.format(-1, 0.2))
        with pytest.raises(ValueError, match=r"a\.yaml: iterations: must be from 1"):
            env.reload()
        env.step(1)


def test_the_loading_window(make_env, tmp_path):
    stall = tmp_path / "stall"
    env = make_env(ZOO, MujocoPlugins=[plugin("Gatekeeper", while_exists=stall)], realtime=-1)
    env.unpause()
    stall.touch()
    loading = env.reload(wait=False)
    frozen_at, epoch = env.time_ns, env.options_epoch
    for use_options in (
        lambda: env.runtime_options,
        lambda: env.apply_runtime_options({"wind": "1 0 0"}),
    ):
        with pytest.raises(
            RuntimeError, match=r"^Runtime Options unavailable during Loading Window$"
        ):
            use_options()
    for refused in (env.step, env.reset, lambda: env.delete("box"), lambda: qpos_of(env)):
        with pytest.raises(StateError, match="being loaded"):
            refused()
    assert env.time_ns == frozen_at
    stall.unlink()
    loading.result(20)
    assert env.options_epoch == epoch + 1 and env.is_running


def test_a_compiled_model_loads(make_env, tmp_path):
    mujoco.mj_saveModel(mujoco.MjModel.from_xml_string(ZOO), str(tmp_path / "zoo.mjb"))
    assert make_env(tmp_path / "zoo.mjb").step_and_observe(1).joint_names == (
        "shoulder",
        "elbow",
        "rail",
    )


def test_a_servo_on_a_tendon_holds_the_initial_pose(make_env):
    rest = '<tendon><fixed name="t"><joint joint="shoulder" coef="2"/></fixed></tendon><actuator><position tendon="t" kp="9" gear="3"/></actuator>'
    env = make_env(
        OTHER.replace("</mujoco>", f"{rest}</mujoco>"),
        initial_joint_positions={"joint_map": {"shoulder": 1}},
    )
    assert env.step_and_observe(500).position[0] == pytest.approx(1)


@pytest.mark.parametrize("timestep", ["0", "-1", "inf"])
def test_a_timestep_that_time_cannot_be_counted_with_is_refused(make_env, timestep):
    env = make_env(ZOO)
    with pytest.raises(ModelError, match="timestep: must be"):
        env.load_from_string(mjcf("", f'<option timestep="{timestep}"/>'))
    with pytest.raises(ValueError, match="timestep: must be"), env.locked() as (model, _):
        model.opt.timestep = float(timestep)
    assert env.runtime_options.timestep == 0.002


def test_a_live_setting_for_another_model_does_not_block_the_configured_one(make_env, tmp_path):
    env = make_env(OTHER)
    env.load_from_string(ZOO)
    env.set_parameters({"cam_config.eye.width": 8})
    assert env.load_from_path(tmp_path / "model.xml") == ["cam_config.eye.width"]


@pytest.mark.parametrize("name", ["scene.XML", "scene.mjcf"])
def test_mjcf_loads_under_any_suffix_with_its_includes(write, name):
    write("part.xml", OTHER)
    with MujocoEnv(write(name, '<mujoco><include file="part.xml"/></mujoco>')) as env:
        assert env.step_and_observe(0).joint_names == ("shoulder",)


def test_a_model_text_beyond_the_limit_is_refused(make_env):
    env = make_env(ZOO)
    with pytest.raises(ValueError, match=r"length of the model text.*67108864"):
        env.load_from_string(ZOO + " " * (64 << 20))
    assert env.step_and_observe(0).joint_names == ("shoulder", "elbow", "rail")


def test_settings_of_a_load_can_be_set_and_count_at_the_next_reload(make_env, write):
    env = make_env(OTHER)
    env.set_parameters({"modelfile": str(write("zoo.xml", ZOO)), "keyframe": "bent", "seed": 5})
    assert env.step_and_observe(0).joint_names == ("shoulder",)
    env.reload()
    expected = make_env(ZOO, keyframe="bent", seed=5).step_and_observe(3)
    seen = env.step_and_observe(3)
    assert np.array_equal(seen.position, expected.position)
    assert np.array_equal(seen.sensors["accel"], expected.sensors["accel"])
    env.set_parameters({"model.scale": 2})
    env.reload()
    assert env.get_body_state("upper").pose.position[2] == 3


def test_a_request_waits_for_the_first_model_but_options_do_not(make_env, tmp_path):
    stall = tmp_path / "stall"
    stall.touch()
    env = make_env(MujocoPlugins=[plugin("Gatekeeper", while_exists=stall)])
    env.load_from_string(ZOO, wait=False)
    stepping = env._server.request(running.step, "", 3)
    with pytest.raises(StateError, match="Loading Window"):
        env.get_gravity()
    assert not stepping.done()
    stall.unlink()
    stepping.result(20)
    assert env.time_ns == 6_000_000


def test_messages_can_be_reached_after_a_bare_import():
    program = "import mujoco_ros; mujoco_ros.messages.set_header"
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


def test_a_mistyped_keyframe_can_be_cleared(make_env):
    env = make_env(ZOO)
    env.set_parameters({"keyframe": "typo"})
    assert env.reload() == ["keyframe"]
    env.set_parameters({"keyframe": ""})
    assert env.reload() == []
