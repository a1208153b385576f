import pytest
from support.models import ZOO, mjcf, qpos_of

from mujoco_ros import ConfigError, MujocoEnv
from mujoco_ros.config.config import Sources

PLAIN = """\
tolerance: 1e-8
gravity: 0 0 -9.81
unpause: false
cam_config:
  eye:
    frequency: 15
    stream_type: 3
MujocoPlugins:
  - {type: joint_states, rate: 50}
"""
ROS_BODY = """\
    tolerance: "1e-08"
    gravity: [0.0, 0, "-9.81"]
    unpause: "False"
    use_sim_time: true
    qos_overrides./clock.publisher.depth: 1
    options_epoch: 12
    cam_config.eye: {frequency: "15.0", stream_type: [rgb, depth]}
    MujocoPlugins:
      names: [joint_states]
      joint_states.rate: 50
"""
SPELLINGS = {
    "bom and crlf": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "empty sections": f"---\n{PLAIN}model:\ninitial_joint_positions:\n  joint_map: {{}}\n---\n",
    "commas": PLAIN.replace("0 0 -9.81", '"0, 0, -9.81"').replace("15", "1.5e1"),
    "wildcard": f"/**:\n  ros__parameters:\n{ROS_BODY}",
    "node name": f"other:\n  ros__parameters: {{x: 1}}\nmujoco_server:\n  ros__parameters:\n{ROS_BODY}",
    "namespaced": f"/robot/mujoco_server:\n  ros__parameters:\n{ROS_BODY}",
}


def read(*paths):
    return Sources.from_argument(paths).read()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_means_the_same(write, spelling):
    config, expected = read(write("a.yaml", SPELLINGS[spelling])), read(write("b.yaml", PLAIN))
    assert config.settings.model_dump() == expected.settings.model_dump()
    assert config.options == {"tolerance": 1e-8, "gravity": (0, 0, -9.81)}
    assert [(at.type, at.settings["rate"].value) for at in config.plugins] == [
        ("joint_states", "50")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timstep: 1", "timstep: no such setting; the nearest are timestep"),
        ("cam_config: {eye: {widht: 1}}", r"cam_config\.eye\.widht: .* nearest are width"),
        ("cam_config: {eey: {width: 1}}", r"cam_config\.eey: no such camera; the model has eye"),
        ("cam_config: {eye: {width: 0}}", "width: must be greater than or equal to 1"),
        ("cam_config: {eye: {width: 99999}}", "width: must be less than or equal to 8192"),
        ("cam_config: {eye: {stream_type: 8}}", "stream_type: must be a sum of 1, 2 and 4"),
        ("cam_config: {eye: {near: 2, far: 1}}", "near .* must be less than far"),
        ("cam_config: 3", "cam_config: is a section"),
        ("seed: 1\nseed: 2", "2: seed: duplicate key"),
        ("model.scale: 1\nmodel: {scale: 2}", r"model\.scale: duplicate key"),
        ("ls_iter: 1\nls_iterations: 2", "ls_iterations: duplicate key"),
        ("realtime: 0", "realtime: must be above 0"),
        ("realtime: 1,5", "realtime: needs a number"),
        ("seed: 1.5", "seed: needs a whole number"),
        ("render_backpressure_policy: Drop", "must be 'drop' or 'wait_for_slot'"),
        ("keyframe: home", "keyframe: no such keyframe 'home'; the model has bent"),
        ("a:\n\tb: 1", "2: not valid YAML.*indent with spaces"),
        ("- 1", "one YAML document"),
        ("MujocoPlugins: [{type: sensor}]", "no plugin type 'sensor'.*sensors"),
        (
            "MujocoPlugins: [{type: laser, sight: a}]",
            r"MujocoPlugins\.laser\.sight: no such setting",
        ),
        ("MujocoPlugins: [{type: gripper}]", r"gripper\.joint: is required"),
        ("MujocoPlugins: [{rate: 1}]", "entry 1 needs a `type`"),
        ("/other:\n  ros__parameters: {}", "no parameters for node"),
        ("eval_mode: true", "needs admin_hash or admin_hash_file"),
        ("a: " + "[" * 5000 + "]" * 5000, "nested more than 32 deep"),
        ("a: &a [*a]", "nested more than 32 deep"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)),
            "more than 200000 values",
        ),
        ("#" * (5 << 20), "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_file(write, text, message):
    with pytest.raises(ValueError, match=rf"bad\.yaml:.*{message}"):
        MujocoEnv(write("zoo.xml", ZOO), config=write("bad.yaml", text))


def test_later_files_win_and_paths_start_from_their_file(write, monkeypatch, tmp_path):
    first = write(
        "a/one.yaml", "modelfile: ../zoo.xml\nseed: 1\nrealtime: 2\nMujocoPlugins: [sensors]"
    )
    second = write("b/two.yaml", "seed: 2\nmodel.world: ~/w.xml\nMujocoPlugins: [mocap, mocap]")
    monkeypatch.setenv("HOME", str(tmp_path))
    config = read(first, second)
    assert (config.settings.seed, config.settings.realtime) == (2, 2)
    assert config.settings.modelfile.resolve() == tmp_path / "zoo.xml"
    assert config.settings.model.world == tmp_path / "w.xml"
    assert [plugin.name for plugin in config.plugins] == ["mocap", "mocap_2"]


def test_package_paths_resolve(write):
    assert read(
        write("a.yaml", "modelfile: package://mujoco_ros/assets/worlds/arm.xml")
    ).settings.modelfile.is_file()
    with pytest.raises(ConfigError, match="no package 'nowhere'"):
        read(write("a.yaml", "modelfile: package://nowhere/arm.xml"))


def test_names_may_hold_dots_slashes_and_spaces(make_env):
    name = "robot0:arm.1/a-b c"
    env = make_env(
        mjcf(f'<camera name="{name}"/><body><joint name="{name}"/><geom size="1"/></body>'),
        **{
            f"initial_joint_positions.joint_map.{name}": 0.5,
            "cam_config": {name: {"width": 8, "height": 6}},
        },
    )
    assert qpos_of(env).tolist() == [0.5] and env.camera(name).copy_rgb().shape == (6, 8, 3)


def test_a_setting_that_cannot_change_says_so_unless_it_stays_the_same(make_env):
    env = make_env(ZOO)
    env.set_parameters({"num_steps": "-1", "clock_rate": 200, "timestep": "2e-3"})
    assert env.options_epoch == 1
    with pytest.raises(ConfigError, match="num_steps: cannot change while the server runs"):
        env.set_parameters({"timestep": 0.001, "num_steps": 5})
    assert env.runtime_options.timestep == 0.002
