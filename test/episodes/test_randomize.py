"""`randomize`: what an episode starts from."""

import itertools
import math

import mujoco
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from mujoco_ros import AccessError, MujocoRosError, RequestError

TABLE = """
<mujoco>
  <worldbody>
    <light name="key" pos="0 0 3"/>
    <camera name="eye" pos="0 -1 1" euler="45 0 0"/>
    <geom name="floor" type="plane" size="0 0 1" friction="0.1"/>
    <body name="post" pos="0.3 0 0"><geom type="box" size="0.03 0.03 0.1"/></body>
    <body name="bin" pos="0 0.5 0">
      <geom type="box" size="0.1 0.005 0.05" pos="0 0.1 0.05"/>
      <geom type="box" size="0.1 0.005 0.05" pos="0 -0.1 0.05"/>
    </body>
    <body name="marker" mocap="true" pos="1 1 1"><geom size="0.01" contype="0" conaffinity="0"/></body>
    <body name="arm" pos="-0.5 0 0.02">
      <joint name="elbow" axis="0 0 1" range="-90 90"/>
      <geom type="capsule" size="0.015" fromto="0 0 0 0.3 0 0"/>
    </body>
    <body name="can" pos="2 0 0.03" euler="90 0 0"><freejoint/><geom type="cylinder" size="0.03 0.05"/></body>
    <body name="cube_a" pos="0 0 0.02"><freejoint/><geom name="cube_a" type="box" size="0.02 0.02 0.02"/></body>
    <body name="cube_b" pos="0 0 0.02"><freejoint/><geom name="cube_b" type="box" size="0.02 0.02 0.02"/></body>
    <body name="cube_c" pos="0 0 0.02"><freejoint/><geom name="cube_c" type="box" size="0.02 0.02 0.02"/></body>
  </worldbody>
  <actuator><position name="elbow" joint="elbow" kp="5"/></actuator>
</mujoco>
"""
CUBES = {"body": "cube_*", "x": [-0.06, 0.06], "y": [-0.06, 0.06], "yaw": [-3, 3]}
EVERYTHING = [
    CUBES | {"mass": [0.05, 0.2]},
    {"body": "post", "y": [-0.2, 0.2]},
    {"body": "marker", "z": [0.5, 0.6]},
    {"body": "can", "yaw": [0.5, 1]},
    {"geom": "cube*", "friction": [0.4, 1.2], "rgba": "any"},
    {"joint": "elbow", "position": [1.0, 1.3], "damping": [0.1, 0.2]},
    {"light": "key", "diffuse": [0.3, 0.9], "x": [-1, 1]},
    {"camera": "eye", "fovy": [40, 50], "yaw": [-0.1, 0.1], "z": [0.9, 1.1]},
    {"option": "gravity", "z": [-11, -9]},
    {"option": "density", "value": [0, 2]},
]


@pytest.fixture
def table(make_env):
    return lambda randomize, **config: make_env(
        TABLE, randomize=randomize, render_offscreen=False, **config
    )


def whole_state(env):
    env.step(50)
    with env.locked() as (model, data):
        fields = (name for name in dir(model) if isinstance(getattr(model, name), np.ndarray))
        arrays = [getattr(model, name) for name in fields if name != "names"]
        return [array.tobytes() for array in (*arrays, model.opt.gravity, data.qpos, data.qvel)]


def test_each_drawn_value_is_in_the_model(table):
    env = table(EVERYTHING)
    env.reset(seed=3)
    drawn = env.get_outcome().drawn
    with env.locked() as (model, data):
        cube, geom = data.body("cube_b"), model.geom("cube_b")
        can = Rotation.from_matrix(data.body("can").xmat.reshape(3, 3)).as_euler("xyz")
        eye = Rotation.from_matrix(data.cam("eye").xmat.reshape(3, 3)).as_euler("xyz")
        assert cube.xpos.tolist() == [drawn["body.cube_b.x"], drawn["body.cube_b.y"], 0.02]
        assert math.atan2(cube.xmat[3], cube.xmat[0]) == pytest.approx(drawn["body.cube_b.yaw"])
        assert model.body("cube_b").mass == drawn["body.cube_b.mass"]
        assert model.body("cube_b").inertia == pytest.approx(
            drawn["body.cube_b.mass"] * 0.04**2 / 6
        )
        assert data.body("post").xpos.tolist() == [0.3, drawn["body.post.y"], 0]
        assert data.body("marker").xpos.tolist() == [1, 1, drawn["body.marker.z"]]
        assert can == pytest.approx([math.pi / 2, 0, drawn["body.can.yaw"]])
        assert geom.friction[0] == drawn["geom.cube_b.friction"]
        assert geom.rgba[[1, 3]] == pytest.approx([drawn["geom.cube_b.green"], 1])
        assert data.joint("elbow").qpos == drawn["joint.elbow.position"]
        assert data.actuator("elbow").ctrl == drawn["joint.elbow.position"]
        assert model.joint("elbow").damping == drawn["joint.elbow.damping"]
        assert model.light("key").diffuse == pytest.approx([drawn["light.key.diffuse"]] * 3)
        assert data.light("key").xpos.tolist() == [drawn["light.key.x"], 0, 3]
        assert model.cam("eye").fovy == drawn["camera.eye.fovy"]
        assert eye == pytest.approx([math.pi / 4, 0, drawn["camera.eye.yaw"]])
        assert model.opt.gravity.tolist() == [0, 0, drawn["option.gravity.z"]]
        assert model.opt.density == drawn["option.density.value"]
    assert drawn["geom.cube_a.friction"] != drawn["geom.cube_b.friction"]


def test_an_episode_depends_on_its_seed_alone(table):
    fresh, used = table(EVERYTHING, seed=7), table(EVERYTHING)
    for seed in range(5):
        used.reset(seed=seed)
        used.step(20)
        used.reset()
    used.reset(seed=7)
    assert used.get_outcome() == fresh.get_outcome()
    assert whole_state(used) == whole_state(fresh)
    first = used.get_outcome().drawn
    used.reset()
    assert used.get_outcome().drawn != first


def test_values_are_uniform_and_do_not_depend_on_other_entries(table):
    alone, among = table([EVERYTHING[-2]]), table(EVERYTHING)
    values = []
    for seed in range(200):
        alone.reset(seed=seed)
        values.append(alone.get_outcome().drawn["option.gravity.z"])
    assert stats.kstest(values, stats.uniform(-11, 2).cdf).pvalue > 0.01
    among.reset(seed=199)
    assert among.get_gravity()[2] == values[-1]


@pytest.mark.parametrize(
    ("randomize", "bodies"),
    [
        ([CUBES], ["cube_a", "cube_b", "cube_c"]),
        ([{"body": "cube_a", "x": [0.2, 0.4]}], ["cube_a", "post"]),
        ([{"body": "post", "x": 0, "y": [0.35, 0.45]}], ["post", "bin"]),
        (
            [{"body": "cube_a", "x": -0.3}, {"joint": "elbow", "position": [-0.3, 0.3]}],
            ["cube_a", "arm"],
        ),
    ],
    ids=["each other", "an obstacle", "both fixed", "a robot"],
)
def test_things_never_start_within_one_another(table, randomize, bodies):
    env = table(randomize)
    for seed in range(40):
        env.reset(seed=seed)
        with env.locked() as (model, data):
            geoms = [(model.geom_bodyid == model.body(name).id).nonzero()[0] for name in bodies]
            for ones, others in itertools.combinations(geoms, 2):
                for pair in itertools.product(ones, others):
                    assert mujoco.mj_geomDistance(model, data, *pair, 0.01, None) > -1e-5


def test_a_fixed_body_finds_room_in_a_model_that_may_sleep(make_env):
    model = TABLE.replace("<worldbody>", '<option><flag sleep="enable"/></option><worldbody>')
    env = make_env(model, randomize=[{"body": "post", "x": [-0.1, 0.1]}], render_offscreen=False)
    for seed in range(10):
        env.reset(seed=seed)
        x = env.get_body_state("post").pose.position[0]
        assert abs(x) >= 0.05 - 1e-5  # Clear of the cubes.
        assert x == env.get_outcome().drawn["body.post.x"]


def test_a_cube_never_starts_in_a_randomised_bin(table):
    env = table([{"body": "cube_a", "x": [0, 0.3], "y": 0.5}, {"body": "bin", "x": [0, 0.1]}])
    for seed in range(30):
        env.reset(seed=seed)
        drawn = env.get_outcome().drawn
        assert abs(drawn["body.cube_a.x"] - drawn["body.bin.x"]) > 0.1


def test_a_reset_that_finds_no_room_changes_nothing(table):
    env = table([{"body": "cube_a", "x": [0.5, 0.6], "mass": [1, 2]}, {"body": "bin", "x": [0, 1]}])
    env.spawn({"box": "0.3 0.3 0.3", "model": {"pose": "0.55 0 0.15"}}, "crate")
    env.step(5)
    before = env.save_state()
    with pytest.raises(
        RequestError, match="entry 1: after 500 draws, 'cube_a' still starts within 'crate'"
    ):
        env.reset(seed=1)
    assert env.save_state() == before


def test_a_glob_takes_in_what_is_spawned_and_a_named_thing_cannot_be_deleted(table):
    env = table([CUBES, {"body": "post", "y": [0, 0.1]}])
    env.spawn({"box": "0.02 0.02 0.02"}, "cube_d")
    env.reset(seed=1)
    assert env.get_body_state("cube_d").pose.position[0] == env.get_outcome().drawn["body.cube_d.x"]
    with pytest.raises(RequestError, match=r"the scenario needs what would be removed: .*'post'"):
        env.delete("post")


def test_another_model_loads_without_the_task(table):
    env = table([CUBES])
    (skipped,) = env.load_from_string("<mujoco/>")
    assert "`randomize` and `scenario`" in skipped


def test_a_later_source_turns_it_off(make_env, write):
    config = write("task.yaml", "randomize: [{body: post, x: [1, 2]}]")
    env = make_env(TABLE, config=str(config), randomize="off", render_offscreen=False)
    assert env.get_body_state("post").pose.position[0] == 0.3


def test_the_drawn_values_need_the_hash_in_evaluation_mode(table):
    env = table([CUBES], eval_mode=True, admin_hash="secret")
    with pytest.raises(AccessError):
        env.get_outcome()
    assert len(env.get_outcome(admin_hash="secret").drawn) == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[{body: cub, x: [0, 1]}]", "entry 1: no such body 'cub'; the model has cube_"),
        ("[{light: sun, diffuse: 1}]", "no such light 'sun'; the model has key"),
        ("[{option: timestep, value: 1}]", "those to draw are .*gravity"),
        ("[{body: post, masss: 1}]", "masss: no such value of a body; it has mass"),
        ("[{bodi: post, x: 1}]", "must name one of body, geom"),
        ("[{body: post}]", "has nothing to draw"),
        ("[{body: post, x: [2, 1]}]", r"x: has its ends the wrong way round; write \[1, 2\]"),
        ("[{body: post, x: [0,4, 0,6]}]", "decimal comma"),
        ("[{body: post, x: [0, .inf]}]", "needs a range"),
        ("[{body: post, mass: [0, 1]}]", "mass: must lie from"),
        ("[{geom: floor, rgba: [0, 1]}]", "rgba: needs `any`"),
        ("[{body: arm, x: 1}]", "is held by joints"),
        ("[{joint: elbow, position: [0, 2]}]", "moves from -1.5708 to 1.5708 only"),
        ("[{option: gravity, value: 1}]", "is a vector"),
        ("[{body: cube_a, z: 0}]", "'cube_a' still starts within"),
        ("{body: post, x: 1}", "must be a list"),
    ],
)
def test_a_mistake_is_refused_at_the_load(make_env, write, text, message):
    config = write("task.yaml", f"render_offscreen: false\nrandomize: {text}")
    with pytest.raises(MujocoRosError, match=rf"task\.yaml: randomize.*{message}"):
        make_env(TABLE, config=str(config))
