"""What Gazebo's sensors become, what `check` says of them, and `model.sensors`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import yaml
from support import sdf
from support.models import mjcf
from support.sensor_tags import classic, lens, rays, sensor, tower

from mujoco_ros import MujocoRosError
from mujoco_ros.cli import main
from mujoco_ros.config.config import Sources
from mujoco_ros.config.layers import default_plugins, flatten
from mujoco_ros.model.gazebo.translation import translate
from mujoco_ros.plugin.registry import check_plugin
from mujoco_ros.tools.offline import loaded

NOISE = "<imu><angular_velocity><z><noise type='gaussian'><stddev>0.1</stddev></noise></z></angular_velocity></imu>"
EVERYTHING = tower(
    sensor("imu", NOISE, "imu"),
    sensor("gpu_lidar", "<pose degrees='true'>0 0 0.1 0 0 90</pose>" + rays(), "lidar"),
    sensor("rgbd_camera", lens("<noise><mean>0.1</mean><stddev>0.007</stddev></noise>"), "eye"),
    sensor("contact", on="base"),
    sensor("magnetometer"),
    sensor("navsat", name="gps"),
)


def tags_of(*blocks):
    return translate(ElementTree.fromstring(tower(*blocks)), check_plugin, (), Path(), ())


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        (sensor("imu", on="haed"), "no such link 'haed'; the robot has head"),
        ('<gazebo><sensor name="s" type="imu"/></gazebo>', "give its <gazebo> block a `reference`"),
        (sensor("imu", "<update_rate>1,5</update_rate>"), "write a decimal point"),
        (sensor("imu", "<update_rate>-1</update_rate>"), "update_rate: must be greater"),
        (sensor("imu", "<pose>0 0 nan 0 0 0</pose>"), "<pose> is '0 0 nan 0 0 0'"),
        (sensor("imu", NOISE.replace("0.1", "-1")), "std: must be greater"),
        (sensor("lidar"), "it has no <lidar> or <ray>"),
        (sensor("lidar", rays(nearest=9)), "must lie below"),
        (sensor("lidar", rays(samples=10**9)), "more than 1000000 rays"),
        (sensor("ray", rays() + classic("ray_sensor", "<ros><remapping>a</remapping></ros>")), "old:=new"),
        (sensor("camera", lens().replace("1.2", "60")), "it is in radians"),
        (sensor("camera", lens().replace("160", "9000")), "width: must be less"),
        (sensor("camera", lens().replace("160", "8000").replace("120", "8000")), "pixels in all"),
        (sensor("force_torque"), "no such joint 'head'"),
        (sensor("thermal"), "its type 'thermal' has no counterpart"),
        ('<gazebo><plugin name="p" filename="libwind.so"/></gazebo>', "no counterpart"),
        ('<gazebo><plugin filename="libign_ros2_control-system.so"/></gazebo>', "no <ros2_control> block"),
    ],
)  # fmt: skip
def test_a_faulty_tag_is_left_out_with_the_reason(block, reason):
    tags = tags_of(block)
    assert (tags.settings, tags.plugins, tags.became) == ({}, {}, [])
    assert reason in tags.left_out[0].text


@pytest.mark.parametrize(
    "attributes",
    [
        'filename="gz-sim-imu-system"',
        'filename="libignition-gazebo6-imu-system.so"',
        'filename="/opt/lib/libgz-sim8-imu-system.so.8"',
        'filename="other" name="ignition::gazebo::systems::Imu"',
    ],
)
def test_a_system_is_known_in_any_spelling(attributes):
    assert tags_of(f"<gazebo><plugin {attributes}/></gazebo>").left_out == []


def test_what_is_not_read_of_a_tag_is_listed():
    distorted = lens("<distortion><k4>0.2</k4><k2>0</k2></distortion>")
    tags = tags_of(sensor("camera", f"<always_on>1</always_on><topik>a</topik>{distorted}"))
    assert tags.warnings == ["left out: sensor 's' of 'head': its <topik>, <camera/distortion/k4>"]


FLAWS = """<noise><type>gaussian</type><mean>0</mean><stddev>0.007</stddev></noise>
  <distortion><k1>-0.25</k1><k2>0.12</k2><k3>0.01</k3><p1>-0.00028</p1><p2>0.00005</p2>
  <center>0.5 0.5</center></distortion>"""


@pytest.mark.parametrize(
    ("kind", "plugin", "noise", "depth_noise"),
    [
        ("camera", "", 0.007, None),
        ("depth_camera", "", None, [0.007, 0]),
        ("rgbd_camera", "", 0.007, [0.007, 0]),
        ("depth", classic("camera", "<distortion_k1>-0.25</distortion_k1>"), 0.007, None),
    ],
)
def test_a_cameras_distortion_and_noise_become_settings(kind, plugin, noise, depth_noise):
    tags = tags_of(sensor(kind, lens(FLAWS) + plugin))
    shown = tags.settings["cam_config.s"]
    assert shown["distortion"] == [-0.25, 0.12, -0.00028, 0.00005, 0.01]
    assert shown.get("noise") == noise
    assert shown.get("depth_noise") == depth_noise
    assert tags.warnings == []


def test_distortion_that_cannot_be_drawn_is_listed():
    plugin = classic("camera", "<distortionT1>0.1</distortionT1>")
    tags = tags_of(sensor("camera", lens(FLAWS.replace("0.5 0.5", "0.4 0.5")) + plugin))
    assert "its plugin's distortion t1" in tags.warnings[0]
    assert "its distortion's <center>" in tags.warnings[1]


def test_scan_goes_to_the_scanner_that_has_no_topic_and_not_to_a_cliff_sensor():
    tags = tags_of(sensor("lidar", rays(1, 0), "cliff"), sensor("lidar", rays(9, 6), "top"))
    assert [plugin["topic"] for plugin in tags.plugins.values()] == ["cliff/scan", "scan"]
    assert "chosen here, as the file names none: topic, frame, rate" in tags.became[1].text


def test_check_says_what_each_tag_became(write, capsys):
    file = str(write("robot.urdf", EVERYTHING))
    assert main(["check", file, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert len(report["became"]) == 5
    assert [note["tag"] for note in report["left_out"]] == [
        "sensor 'eye' of 'head'",
        "sensor 'gps' of 'head'",
    ]
    main(["check", file])
    text = capsys.readouterr().out
    assert "sensor 'imu' of 'head' became model.sensors.imu: Imu on imu, in frame head" in text
    assert "left out: sensor 'eye' of 'head': its noise's <mean>" in text


@pytest.mark.parametrize(
    "config", ["MujocoPlugins: [joint_states]", "model: {gazebo: false}", "model: {drives: servo}"]
)
def test_tags_that_are_not_honoured_are_listed_with_the_way_to_turn_them_on(write, capsys, config):
    file = write("robot.urdf", tower(sensor("imu")))
    main(["check", str(file), "--config", str(write("config.yaml", config)), "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["became"] == []
    assert "set `model.gazebo: true`" in report["left_out"][0]["text"]


def what_loads(layer):
    with loaded(layer) as scene:
        model = scene.sim.world.model
        compiled = np.empty(mujoco.mj_sizeModel(model), np.uint8)
        mujoco.mj_saveModel(model, None, compiled)
        return compiled.tobytes(), scene.host.settings(), scene.cameras.settings


def test_the_printed_config_loads_to_the_same_model_and_topics(write, capsys):
    file = write("robot.urdf", EVERYTHING)
    assert main(["check", str(file), "--print-config"]) == 0
    printed = capsys.readouterr().out
    kinds = [plugin["type"] for plugin in yaml.safe_load(printed)["MujocoPlugins"]]
    assert kinds == ["joint_states", "joint_control", "sensors", "laser"]
    from_tags = what_loads(default_plugins() | flatten({"modelfile": str(file)}))
    from_config = what_loads(Sources.from_argument(write("elsewhere/a.yaml", printed)).merged())
    assert from_config == from_tags


def test_a_camera_without_its_camera_element_has_the_defaults_as_in_gazebo():
    tags = tags_of(sensor("camera", "<topic>left</topic><image><width>64</width></image>"))
    shown = tags.settings["cam_config.s"]
    assert (shown["image_topic"], shown["width"], shown["height"]) == ("left", 320, 240)
    assert [note.text for note in tags.left_out] == ["its <image/width>"]


def test_check_takes_settings_as_run_does(write, capsys):
    robot = tower(f'<xacro:if value="$(arg sim)">{sensor("imu")}</xacro:if>')
    robot = robot.replace("<robot", '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"')
    command = ["check", str(write("robot.urdf.xacro", robot))]
    assert main([*command, "--json", "model.xacro_args.sim:=true"]) == 0
    assert len(json.loads(capsys.readouterr().out)["became"]) == 1
    assert main([*command, "model.xacro_args.sim:=true", "--print-config"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["model"]["xacro_args"] == {"sim": "true"}


def _entities_of(config):
    with loaded(default_plugins() | Sources.from_argument(config).merged()) as scene:
        plugins = {hosted.label: (hosted.scope, hosted.settings) for hosted in scene.host.plugins}
        tags = [
            note for one in scene.parts.assembly.spawned for note in one.description.tags.became
        ]
        return plugins, scene.cameras.settings, scene.sim.world.model.body_pos.tolist(), tags


def test_a_config_reaches_the_robot_of_a_world_and_is_printed_with_its_entities(write, capsys):
    lidar = f'<sensor name="lidar" type="gpu_lidar">{rays()}</sensor>'
    write(
        "world.sdf",
        sdf.world(sdf.model("post", "<pose>3 0 0 0 0 0</pose>" + sdf.link("top", extra=lidar))),
    )
    write("robot.urdf", EVERYTHING)
    entities = {
        "post": {"namespace": "p", "MujocoPlugins.lidar.topic": "rays"},
        "tower": {"modelfile": "robot.urdf", "namespace": "t"},
    }
    config = write("all.yaml", yaml.safe_dump({"modelfile": "world.sdf", "entities": entities}))
    *from_tags, tags = _entities_of(config)
    scope, laser = from_tags[0]["post/lidar"]
    assert (scope.namespace, laser.topic, len(tags)) == ("p", "rays", 6)
    assert [3, 0, 0] in from_tags[2]
    assert main(["check", str(config), "--print-config"]) == 0
    *from_config, tags = _entities_of(write("elsewhere/a.yaml", capsys.readouterr().out))
    assert from_config == from_tags
    assert tags == []


def test_the_section_of_a_worlds_robot_can_be_set_and_outlasts_that_world(make_env, write):
    imu = '<sensor name="imu" type="imu"/>'
    env = make_env(write("world.sdf", sdf.world(sdf.model("post", sdf.link("top", extra=imu)))))
    with pytest.raises(MujocoRosError, match=r"entities\.psot: has no model"):
        env.set_parameters({"entities.psot.model.pose": "0 2 0"})
    env.set_parameters({"entities.post.model.pose": "0 2 0"})
    env.reload()
    with env.locked() as (_, data):
        assert data.body("post").xpos[1] == 2
    env.load_from_string(mjcf(""))


def test_the_config_wins_over_a_tag_and_keeps_its_own_cameras(make_env, write):
    file = write(
        "robot.urdf", tower(sensor("camera", lens(), "eye"), sensor("camera", lens(), "top"))
    )
    world = write("world.xml", mjcf('<camera pos="0 0 3" name="top"/>'))
    cameras = {"eye": {"body": "base", "look_at": "1 0 0"}, "top_2": {"fovy": 20}}
    env = make_env(file, **{"model.cameras": cameras, "model.world": str(world)})
    with env.locked() as (model, _):
        assert {model.camera(index).name for index in range(model.ncam)} == {
            "eye",
            "eye_2",
            "top",
            "top_2",
        }
        assert model.camera("top_2").fovy == 20


BOOM = mjcf(
    '<body name="boom" euler="0 0 90"><joint axis="0 0 1"/><geom size="0.1"/></body>'
    '<body name="goal" pos="0 3 4"/>'
)


def test_added_sensors_and_cameras_take_angles_or_a_point_to_look_at(make_env):
    turned = {"body": "boom", "pose": "1 0 0 1.5707963 0 1.5707963"}
    aimed = {"body": "boom", "look_at": "goal"}
    sensors = {"turned": {"type": "imu", **turned}, "aimed": {"type": "imu", **aimed}}
    config = {"model.sensors": sensors, "model.cameras": {"turned": turned, "aimed": aimed}}
    env = make_env(BOOM, render_offscreen=False, **config)
    expected = [-1, 0, 0, 0, 0, 1, 0, 1, 0]  # Rolled by 90 degrees, and yawed by 180.
    with env.locked() as (_, data):
        assert data.site("turned").xpos == pytest.approx([0, 1, 0])
        assert data.site("turned").xmat == pytest.approx(expected, abs=1e-6)
        assert data.camera("turned").xmat == pytest.approx(expected, abs=1e-6)
        assert data.site("aimed").xmat[0::3] == pytest.approx([0, 0.6, 0.8])
        assert -data.camera("aimed").xmat[2::3] == pytest.approx([0, 0.6, 0.8])
        assert data.sensor("aimed/accelerometer").data == pytest.approx([0.8 * 9.81, 0, 0.6 * 9.81])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"type": "imu", "body": "bom"}, "model.sensors.s.body: no such body 'bom'.*boom"),
        ({"type": "imu"}, "model.sensors.s.body: is required"),
        ({"type": "gps", "body": "boom"}, "model.sensors.s.type: must be 'imu'"),
        ({"type": "imu", "body": "boom", "look_at": "boom"}, "where the sensor stands"),
    ],
)
def test_a_wrong_added_sensor_is_refused_with_its_place(make_env, settings, message):
    with pytest.raises(MujocoRosError, match=message):
        make_env(BOOM, **{"model.sensors.s": settings})
