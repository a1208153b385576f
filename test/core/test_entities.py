"""Several robots in one world, from `entities` and from spawns."""

import mujoco
import numpy as np
import pytest
import trimesh
import yaml
from support.models import ROOT, mjcf, qpos_of
from support.robots import pendulum, two_wheeler

from mujoco_ros import ConfigError, JointTarget, MujocoRosError, Plugin, Pose, UnknownNameError

DRIVE = {"type": "diff_drive", "left_wheel_names": ["left"], "right_wheel_names": ["right"]}
SEEN = {}


class Probe(Plugin):
    """Notes what it sees, under the name of its entity."""

    def __init__(self):
        self.resets = 0
        self.closed = False
        SEEN[self.context.entity] = self

    def edit_spec(self, spec):
        spec.body("arm").add_site(name="mark")

    def on_load(self, model, data):
        self.context.command_joints({"j": JointTarget(0.1 * len(self.context.entity))})

    def on_reset(self, model, data):
        self.resets += 1

    def save_state(self):
        return self.resets

    def restore_state(self, state):
        self.resets = state

    def close(self):
        self.closed = True


@pytest.fixture
def arm(write):
    def arm(y=0, **settings):
        return {
            "modelfile": str(write("arm.urdf", pendulum())),
            "model": {"pose": [0, y, 0]},
        } | settings

    return arm


@pytest.fixture
def probed(arm, request):
    SEEN.clear()
    plugins = [f"{request.module.__name__}:Probe"]
    return lambda y=0, **settings: arm(y, MujocoPlugins=plugins, **settings)


def positions(env, steps=0):
    seen = env.step_and_observe(steps)
    return dict(zip(seen.joint_names, seen.position.tolist(), strict=True))


def plugins_of(env):
    return [stats.name for stats in env.get_plugin_stats()]


def test_a_plugin_sees_and_commands_its_own_entity_alone(make_env, probed):
    env = make_env(entities={"a": probed(), "bcd": probed(1)})
    assert positions(env, 500) == pytest.approx({"a/j": 0.1, "bcd/j": 0.3}, abs=1e-4)
    with env.locked() as (model, _):
        context = SEEN["bcd"].context
        assert context.names.ids("joint") == {"j": model.joint("bcd/j").id}
        assert context.names.ids("site") == {"mark": model.site("bcd/mark").id}
        assert context.names.find("body", "arm") == model.body("bcd").id
        assert context.own_bodies() == [model.body("bcd").id]
        with pytest.raises(UnknownNameError, match="the model has j"):
            context.command_joints({"a/j": JointTarget(0)})


def test_an_entity_is_the_same_whether_it_is_alone_configured_or_spawned(make_env, arm, write):
    start = {"initial_joint_positions": {"joint_map": {"j": 0.5}}}
    alone = make_env(write("arm.urdf", pendulum()), **start)
    configured = make_env(entities={"a": arm(**start)})
    spawned = make_env(entities={"a": arm(**start)})
    spawned.delete("a")
    spawned.spawn(write("arm.yaml", yaml.safe_dump(arm(**start))), "a")
    runs = []
    for env, joint in ((alone, "j"), (configured, "a/j"), (spawned, "a/j")):
        assert positions(env) == {joint: 0.5}
        env.step_and_observe(100, joints={joint: -1})
        runs.append(qpos_of(env).tolist())
    assert runs[0] == runs[1] == runs[2]


def test_spawning_and_deleting_leaves_the_others_motion_alone(make_env, arm, probed):
    quiet, busy = (make_env(entities={"a": arm()}) for _ in range(2))
    for env in (quiet, busy):
        env.step_and_observe(20, joints={"a/j": 1})
    busy.spawn(probed(1), "b")
    busy.step(30)
    assert plugins_of(busy) == ["b/Probe"]
    busy.delete("b")
    assert SEEN["b"].closed
    assert plugins_of(busy) == []
    assert positions(busy, 30) == pytest.approx(positions(quiet, 60), abs=1e-9)


def test_resets_and_saved_states_know_of_entities(make_env, probed):
    start = {"initial_joint_positions": {"joint_map": {"j": -0.4}}}
    env = make_env(entities={"a": probed(**start)})
    env.spawn(probed(1, **start), "b")
    env.step(50)
    state = env.save_state()
    later = positions(env, 50)
    env.reset()
    assert positions(env) == {"a/j": -0.4, "b/j": -0.4}
    assert (SEEN["a"].resets, SEEN["b"].resets) == (1, 1)
    env.restore_state(state)
    assert (SEEN["a"].resets, SEEN["b"].resets) == (0, 0)
    assert positions(env, 50) == later


def test_a_namespace_brings_the_default_plugins(make_env, arm):
    env = make_env(entities={"a": arm(namespace="left"), "b": arm(1)})
    assert plugins_of(env) == ["a/joint_states", "a/joint_control", "a/sensors"]


def test_models_that_are_spawned_into_one_namespace_keep_their_names(make_env, arm, caplog):
    env = make_env(mjcf(""))
    env.spawn_many([{"model": arm()["modelfile"], "name": name, "namespace": "n"} for name in "ab"])
    assert list(positions(env)) == ["n/a/j", "n/b/j"]
    assert {name.partition("/")[0] for name in plugins_of(env)} == {"a"}
    assert "b: it gets no plugins" in caplog.text


@pytest.mark.parametrize(
    ("shape", "half_sizes", "mass"),
    [
        ({"box": "0.1 0.2 0.04", "mass": 0.3}, (0.05, 0.1, 0.02), 0.3),
        ({"sphere": 0.1}, (0.05, 0.05, 0.05), 1000 * np.pi / 6 * 0.1**3),
        ({"cylinder": [0.1, 0.06], "mass": 2}, (0.05, 0.05, 0.03), 2),
        ({"mesh": "brick.stl", "mass": 2}, (0.1, 0.1, 0.1), 2),
    ],
)
def test_a_shape_has_its_full_sizes_and_rests_on_the_floor(
    make_env, write, monkeypatch, shape, half_sizes, mass
):
    monkeypatch.chdir(
        write("brick.stl", trimesh.creation.box([0.2] * 3).export(None, "stl")).parent
    )
    env = make_env(entities={"it": shape | {"rgba": "1 0 0 1", "model": {"pose": "1 2 0"}}})
    with env.locked() as (model, data):
        assert data.body("it").xpos == pytest.approx([1, 2, half_sizes[2]], abs=1e-5)
        assert model.body("it").mass == pytest.approx([mass])
        assert model.geom_aabb[-1, 3:] == pytest.approx(half_sizes, abs=1e-6)
        assert model.geom_rgba[-1].tolist() == [1, 0, 0, 1]
        assert model.jnt_type.tolist() == [mujoco.mjtJoint.mjJNT_FREE]


def test_a_driven_base_floats_and_starts_on_the_ground(make_env, write):
    base = {"modelfile": str(write("base.urdf", two_wheeler())), "MujocoPlugins": [DRIVE]}
    env = make_env(entities={"r": base | {"model": {"pose": "1 0 0 0 0 1.5707963"}}})
    assert env.get_body_state("r").pose.position == pytest.approx([1, 0, 0.05], abs=1e-4)
    env.step_and_observe(
        500, joints={f"r/{side}": JointTarget(velocity=4) for side in ("left", "right")}
    )
    assert env.get_body_state("r").pose.position == pytest.approx([1, 0.2, 0.05], abs=5e-3)


def test_a_robots_own_config_is_reused_without_its_scene(make_env, caplog):
    rover = {"config": str(ROOT / "config/rover.yaml"), "cam_config": {"front": {"width": 64}}}
    env = make_env(entities={"r": rover | {"namespace": "r1"}}, render_offscreen=False)
    assert "r/diff_drive" in plugins_of(env)
    assert "left out: what surrounds the robot in its file (east_wall" in caplog.text
    with env.locked() as (model, _):
        assert [model.camera(index).name for index in range(model.ncam)] == ["r/front"]


def test_an_entity_starts_in_its_keyframe(make_env, write):
    body = '<body name="b"><joint name="j"/><geom size=".1"/></body>'
    robot = write(
        "robot.xml",
        mjcf(body).replace("</mujoco>", '<keyframe><key name="up" qpos=".7"/></keyframe></mujoco>'),
    )
    env = make_env(entities={"r": {"modelfile": str(robot), "keyframe": "up"}})
    assert positions(env) == {"r/j": 0.7}


BAD = [
    ({"modelfil": "x"}, "modelfil: no such setting; the nearest are modelfile"),
    ({"timestep": 0.001}, "timestep: is for the whole scene"),
    ({"box": "1 1 1"}, "has box and modelfile"),
    ({"namespace": "1st"}, "namespace: must be a ROS namespace"),
    ({"mass": 1}, "`mass` and `rgba` are for a box"),
    ({"model": {"pose": "1 2"}}, "model.pose: must be `x y z`"),
    ({"model": {"joints": {"k": {"delay": 1}}}}, "model.joints.k: no such hinge"),
    (
        {"initial_joint_positions": {"joint_map": {"k": 1}}},
        "joint_map.k: no such joint; the model has j",
    ),
    ({"cam_config": {"eye": {"width": 8}}}, "cam_config.eye: no such camera"),
    ({"MujocoPlugins": [{"name": "x"}]}, "entry 1 needs a `type`"),
    ({"MujocoPlugins": ["joint_stats"]}, "MujocoPlugins.joint_stats: no plugin type"),
    ({"MujocoPlugins": [{"type": "gripper"}]}, "MujocoPlugins.gripper.joint: is required"),
    (
        {"MujocoPlugins": [{"type": "gripper", "joint": "a/j"}]},
        "no such joint 'a/j'; the model has j",
    ),
    (
        {"MujocoPlugins": ["joint_control"]},
        "entity 'a' and entity 'b' would both use robot_joint_commands",
    ),
    ({"modelfile": "missing.urdf"}, "missing.urdf: no such model file"),
]


@pytest.mark.parametrize(("mistake", "message"), BAD, ids=[message for _, message in BAD])
def test_a_bad_section_is_refused_with_its_place_and_changes_nothing(
    make_env, arm, mistake, message
):
    good = arm(MujocoPlugins=["joint_control"])
    with pytest.raises(MujocoRosError, match=message) as refusal:
        make_env(entities={"a": good, "b": arm(1) | mistake})
    assert "entities.b" in str(refusal.value)
    env = make_env(entities={"a": good})
    before = env.step_and_observe(10, joints={"a/j": 1})
    with pytest.raises(MujocoRosError, match=message):
        env.spawn_many({"c": arm(2, namespace="c"), "b": arm(1) | mistake})
    assert plugins_of(env) == ["a/joint_control"]
    assert env.time_ns == before.time_ns
    assert positions(env, 500) == pytest.approx({"a/j": 1}, abs=1e-4)
    assert env.spawn(arm(2, namespace="c"), "c") == "c"


@pytest.mark.parametrize("entities", [["a"], {"a": "arm.urdf"}, {"a": {}}], ids=str)
def test_entities_must_be_sections_with_models(make_env, entities):
    with pytest.raises(ConfigError, match="entities"):
        make_env(mjcf(""), entities=entities)


def test_a_pose_in_a_request_wins_over_the_sections(make_env, arm):
    env = make_env(mjcf(""))
    env.spawn(arm(1), "a")
    env.spawn(arm(1), "b", pose=Pose((3, 0, 0)))
    assert env.get_body_state("a").pose.position == pytest.approx([0, 1, 1])
    assert env.get_body_state("b").pose.position == pytest.approx([3, 0, 1])


def test_entities_are_parameters_that_count_at_the_next_reload(make_env, arm):
    env = make_env(entities={"a": arm()})
    env.set_parameters({"entities.a.initial_joint_positions.joint_map.j": 0.25})
    with pytest.raises(ConfigError, match=r"entities\.a\.nothing: no such setting"):
        env.set_parameters({"entities.a.nothing": 1})
    env.reload()
    assert positions(env) == {"a/j": 0.25}
