"""Whatever is done to a run, it replays bit for bit."""

import shutil

import mujoco
import numpy as np
import pytest
from support.models import UNSTABLE, ZOO, mjcf, qpos_of
from support.plugins import plugin
from support.recordings import assert_replays_to, replayed
from support.robots import pendulum
from support.waiting import wait_until

from mujoco_ros import DivergenceError, JointTarget, Plugin, Pose
from mujoco_ros.core.operations import edits
from mujoco_ros.recording.replay import Replay

TERRAIN = mjcf(
    '<geom type="hfield" hfield="ground"/>'
    '<body pos="0.1 0 0.3"><freejoint/><geom type="mesh" mesh="stone"/></body>'
    '<camera name="eye" pos="0 0 3" resolution="32 24"/>'
    '<geom type="box" size="1 1 0.01" pos="0 0 1" contype="0" conaffinity="0" material="paint"/>',
    '<asset><hfield name="ground" nrow="4" ncol="4" size="1 1 0.5 0.1"/>'
    '<mesh name="stone" vertex="0 0 0 .2 0 0 0 .2 0 0 0 .2"/>'
    '<texture name="paint" type="2d" builtin="flat" width="64" height="64" rgb1="1 0 0"/>'
    '<material name="paint" texture="paint"/></asset>',
)
SLEEPERS = mjcf(
    '<body name="floor"><geom type="plane" size="5 5 1"/></body>'
    '<body name="a" pos="0 0 0.1"><freejoint/><geom type="box" size=".1 .1 .1"/></body>'
    '<body name="b" pos="1 0 0.1"><freejoint/><geom type="box" size=".1 .1 .1"/></body>',
    '<option><flag sleep="enable"/></option>',
)


class Earthquake(Plugin):
    """Nothing that it does could be done again: it draws from the system's entropy."""

    contacts = 0

    def before_step(self, model, data):
        Earthquake.contacts += data.ncon
        random = np.random.default_rng()
        model.hfield_data[:] = random.uniform(0.3, 0.31, 16)
        model.mesh_vert[0, 0] += random.uniform(-1e-4, 1e-4)
        model.opt.gravity[0] = random.normal()
        data.qfrc_applied[0] = random.normal()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.mcap"


def finish(env, file):
    qpos, time_ns = qpos_of(env), env.time_ns
    env.stop_recording()
    replay = assert_replays_to(file, qpos)
    assert replay.time_ns == time_ns
    return replay


def test_every_kind_of_change_replays(make_env, file):
    env = make_env(ZOO, record=str(file), MujocoPlugins=[plugin("Feedback")])
    state = env.save_state()

    def edit():
        with env.locked() as (model, data):
            model.body_gravcomp[model.body("box").id] = 0.5
            model.geom_contype[model.geom("cart").id] = 0
            model.geom_pos[model.geom("box").id, 0] = 0.05
            data.qvel[0] = 1

    changes = [
        lambda: env.step_and_observe(0, joints={"elbow": 0.4}, actuators={"push": 1}),
        lambda: env.step_and_observe(0, joints={"rail": JointTarget(0.3, kp=50, kd=5)}),
        lambda: env.step_and_observe(0, joints={"shoulder": JointTarget(effort=2)}),
        lambda: env.step_and_observe(0, mocap={"target": Pose((0, 0, 1))}),
        lambda: env.apply_runtime_options({"timestep": 0.001, "integrator": "rk4"}),
        lambda: env.apply_wrench("box", force=(5, 0, 0), duration=0.05),
        lambda: env._server.call(edits.drag_body, "", "bob", [1, 2, 3, 0, 0, 0]),
        lambda: env.set_body_state("box", pose=Pose((1, 0, 0.1)), mass=3),
        lambda: env.set_geom_properties("box", type=2, size=(0.2, 0, 0)),
        edit,
        lambda: env.restore_state(state),
        lambda: env.spawn({"box": "0.1 0.1 0.1"}, "cube", pose=Pose((0, 2, 0.2))),
        lambda: env.reset(keyframe="bent", rewind_clock=True),
        lambda: env.delete("cube"),
        env.reload,
    ]
    for change in changes:
        change()
        env.step(100)
    env.set_body_state("box", pose=Pose((0, 0, 3)))
    assert finish(env, file).steps == 100 * len(changes)


def test_a_free_run_with_commands_at_any_moment_replays(make_env, file):
    env = make_env(ZOO, record=str(file), realtime=-1)
    env.unpause()
    for number in range(30):
        start = env.step_and_observe(0, joints={"shoulder": number / 30}).time_ns
        wait_until(lambda start=start: env.time_ns > start)
    env.pause()
    assert finish(env, file).steps >= 30


def test_a_recording_that_starts_midway_has_the_motors_and_their_ramps(make_env, write, file):
    arm = write("robot/arm.urdf", pendulum())
    env = make_env(arm, **{"model.joints.j": {"interpolate": 0.2, "delay": 0.01}})
    env.step_and_observe(30, joints={"j": 1.0})
    env.start_recording(file)
    env.step(30)
    env.step_and_observe(100, joints={"j": JointTarget(velocity=-1)})
    shutil.rmtree(arm.parent)
    assert finish(env, file).steps == 130


def test_a_users_plugin_replays_without_its_code(make_env, file, monkeypatch):
    env = make_env(TERRAIN, record=str(file), MujocoPlugins=[f"{__name__}:Earthquake"])
    env.step(300)
    monkeypatch.delattr(Earthquake, "before_step")
    assert Earthquake.contacts  # At any one step, the stone may be in the air.
    finish(env, file)


def test_sleeping_bodies_replay(make_env, file):
    env = make_env(SLEEPERS)
    env.step(300)
    with env.locked() as (_, data):
        assert (data.tree_asleep >= 0).all()
    env.start_recording(file)
    env.step(20)
    env.set_body_state("a", pose=Pose((0.9, 0, 0.4)))
    env.step(600)
    with env.locked() as (model, _):
        model.body_pos[1, 2] = -0.05
    env.step(400)
    env.apply_wrench("b", force=(200, 0, 0), duration=0.05)
    env.step(50)
    finish(env, file)


def test_a_run_replays_across_a_divergence(make_env, file):
    env = make_env(UNSTABLE, record=str(file))
    with pytest.raises(DivergenceError):
        env.step(1000)
    env.apply_runtime_options({"timestep": 1e-5})
    env.reset()
    env.step(50)
    assert finish(env, file).steps > 50


def test_an_engine_plugin_of_mujocos_own_replays(make_env, file):
    model = mjcf(
        '<body><joint name="j" type="slide"/><geom size="0.1"/></body>',
        '<extension><plugin plugin="mujoco.pid"><instance name="pid"><config key="kp" value="90"/>'
        '<config key="ki" value="40"/></instance></plugin></extension>'
        '<actuator><plugin name="a" joint="j" plugin="mujoco.pid" instance="pid" actdim="1"/></actuator>',
    )
    env = make_env(model, record=str(file))
    env.step_and_observe(100, actuators={"a": 0.5})
    finish(env, file)


def test_pictures_states_and_actions_line_up(make_env, file):
    lens = {"eye": {"noise": 0.02, "distortion": [-0.1, 0, 0, 0, 0]}}
    env = make_env(ZOO, record=str(file), cam_config=lens, seed=7, render_backend="fastest")
    joints, seen = ["shoulder", "elbow"], []
    for number in range(4):
        observation = env.step_and_observe(0, cameras=["eye"])
        action = [0.1 * number, -0.2 * number]
        seen.append((observation.position[:2], np.array(observation.frames["eye"].rgb), action))
        env.step_and_observe(25, joints=dict(zip(joints, action, strict=True)))
    env.stop_recording()
    with Replay(file) as replay:
        for (position, picture, action), _ in zip(seen, replay.at_rate(20), strict=False):
            assert (replay.positions(joints) == position).all()
            assert (replay.draw("eye") == picture).all()
            assert replay.targets(joints) == pytest.approx(action)
        assert replay.steps == 75
        assert replay.draw("eye", 30, 21).shape == (21, 30, 3)
        assert replay.advance(1000) == 25
        assert replay.difference is None


def test_a_repainted_texture_shows_in_the_replay(make_env, file):
    env = make_env(TERRAIN, record=str(file))
    env.step(5)
    with env.locked() as (model, _):
        model.tex_data.reshape(-1, 3)[:] = (0, 255, 0)
    env.step(5)
    env.stop_recording()
    with Replay(file) as replay:
        assert replay.draw("eye")[12, 16].argmax() == 0
        replay.advance(5)
        assert replay.draw("eye")[12, 16].argmax() == 1


def test_further_recordings_compress_only_the_assets_that_changed(make_env, tmp_path):
    env, packed = make_env(TERRAIN), []
    for number, colour in enumerate([0, 0, 2]):
        with env.locked() as (model, _):
            model.tex_data.reshape(-1, 3)[:] = 255 * np.eye(3)[colour]
        env.start_recording(file := tmp_path / f"{number}.mcap")
        env.step(100)
        finish(env, file)
        packed.append(env._server.recorder._assets["model.tex_data"].compressed)
        with Replay(file) as replay:
            assert replay.draw("eye")[12, 16].argmax() == colour
    assert packed[1] is packed[0]


def test_each_input_is_listed_with_its_step(make_env, file):
    env = make_env(ZOO)
    env.step(7)
    env.start_recording(file)
    env.step_and_observe(3, joints={"elbow": 0.5}, actuators={"push": 1})
    gravity = np.array([0, 0, -1.0])
    env.set_gravity(gravity)
    gravity[2] = 5
    env.get_body_state("box")
    with env.locked() as (_, data):
        data.ctrl[2] = 4
    env.shutdown()
    inputs = []
    replayed(file, on_input=inputs.append)
    assert [tuple(given.values()) for given in inputs[1:]] == [
        (
            0,
            "operation",
            "step_and_observe",
            [3, [{"elbow": 0.5}, ["push"], [1], {}], []],
        ),
        (3, "operation", "set_gravity", [[0, 0, -1]]),
        (3, "loan", "locked", [{"data.ctrl": [0, 0.5, 4]}]),
    ]


def test_recording_changes_nothing(make_env, file):
    env = make_env(ZOO, record=str(file))
    env.step(500)
    model = mujoco.MjModel.from_xml_string(ZOO)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 500)
    assert (qpos_of(env) == data.qpos).all()
