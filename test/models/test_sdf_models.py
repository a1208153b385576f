"""SDF models: frames, joints, defaults and looks."""

import math

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image
from support.sdf import BOX, STATIC, include, joint, link, model, sdf

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.reader import compile_model, open_model
from mujoco_ros.model.source import ModelSource
from mujoco_ros_plugins.motion import Motion

Y_AXIS = "<axis><xyz>0 1 0</xyz></axis>"
QUARTER = math.pi / 2


@pytest.fixture
def load(write):
    def load(content, version="1.9", **settings):
        source = ModelSource(write("model.sdf", sdf(model("m", content), version)))
        given = ModelSettings(**settings)
        compiled, description = compile_model(open_model(source, given, Containment()), given)
        data = mujoco.MjData(compiled)
        mujoco.mj_forward(compiled, data)
        return compiled, data, description

    return load


@pytest.mark.parametrize(
    "pose",
    [
        f"<pose>1 0 2 0 0 {QUARTER}</pose>",
        '<pose degrees="true">1 0 2 0 0 90</pose>',
        '<pose rotation_format="quat_xyzw">1 0 2 0 0 1 1</pose>',
    ],
)
def test_a_link_lies_relative_to_a_frame(load, pose):
    tip = '<link name="tip"><pose relative_to="mark">1 0 0 0 0 0</pose></link>'
    _, data, _ = load(f'{STATIC}{tip}<frame name="mark">{pose}</frame>')
    np.testing.assert_allclose(data.body("tip").xpos, (1, 1, 2), atol=1e-12)
    np.testing.assert_allclose(data.body("tip").xmat[:3], (0, -1, 0), atol=1e-12)


def test_a_link_keeps_its_frame_and_turns_about_its_joint(load):
    hinge = joint("hinge", "revolute", "world", "arm", f"<pose>-1 0 0 0 0 0</pose>{Y_AXIS}")
    compiled, data, _ = load(link("arm", "1 0 3 0 0 0") + hinge)
    np.testing.assert_allclose(data.body("arm").xpos, (1, 0, 3))
    data.joint("hinge").qpos = QUARTER
    mujoco.mj_kinematics(compiled, data)
    np.testing.assert_allclose(data.body("arm").xpos, (0, 0, 2), atol=1e-12)


@pytest.mark.parametrize(
    ("version", "axis", "direction"),
    [
        ("1.9", "<xyz>1 0 0</xyz>", (0, 1, 0)),
        ("1.9", '<xyz expressed_in="__model__">1 0 0</xyz>', (1, 0, 0)),
        ("1.6", "<xyz>1 0 0</xyz><use_parent_model_frame>1</use_parent_model_frame>", (1, 0, 0)),
        ("1.4", "<xyz>1 0 0</xyz>", (1, 0, 0)),
    ],
)
def test_the_frame_of_an_axis(load, version, axis, direction):
    hinge = joint("hinge", "revolute", "world", "arm", f"<axis>{axis}</axis>")
    _, data, _ = load(link("arm", f"0 0 1 0 0 {QUARTER}") + hinge, version)
    np.testing.assert_allclose(data.joint("hinge").xaxis, direction, atol=1e-12)


def test_a_joint_whose_child_is_held_elsewhere_keeps_its_sign(load):
    joints = joint("mount", "fixed", "world", "b") + joint("hinge", "revolute", "a", "b", Y_AXIS)
    compiled, data, _ = load(link("a", "1 0 1 0 0 0") + link("b", "0 0 1 0 0 0") + joints)
    data.joint("hinge").qpos = QUARTER
    mujoco.mj_kinematics(compiled, data)
    np.testing.assert_allclose(data.body("a").xpos, (0, 0, 2), atol=1e-12)


def test_a_loop_holds_a_parallelogram_together(load):
    links = link("left", "0 0 2 0 0 0") + link("right", "1 0 2 0 0 0") + link("bar", "0 0 1 0 0 0")
    joints = (
        joint("a", "revolute", "world", "left", Y_AXIS)
        + joint("b", "revolute", "world", "right", Y_AXIS)
        + joint("c", "revolute", "left", "bar", Y_AXIS)
        + joint("d", "revolute", "right", "bar", f"<pose>1 0 0 0 0 0</pose>{Y_AXIS}")
    )
    compiled, data, _ = load(links + joints)
    compiled.opt.gravity = (3, 0, -9)
    mujoco.mj_step(compiled, data, 300)
    assert abs(data.joint("a").qpos[0]) > 0.2
    assert data.joint("b").qpos[0] == pytest.approx(data.joint("a").qpos[0], abs=1e-3)


def test_ball_and_universal_joints_have_their_freedoms(load):
    cross = f"{Y_AXIS}<axis2><xyz>1 0 0</xyz></axis2>"
    joints = joint("u", "universal", "world", "a", cross) + joint("s", "ball", "a", "b")
    compiled, data, _ = load(link("a", "0 0 2 0 0 0") + link("b", "0 0 1 0 0 0") + joints)
    assert compiled.nv == 5
    np.testing.assert_allclose(data.joint("u_axis2").xaxis, (1, 0, 0))


def test_limits_springs_mimics_and_what_is_driven(load):
    limit = "<limit><lower>-1</lower><upper>2</upper><effort>7</effort></limit>"
    spring = "<dynamics><spring_stiffness>5</spring_stiffness></dynamics>"
    mimic = '<mimic joint="arm"><multiplier>2</multiplier><reference>0.1</reference></mimic>'
    axes = {"arm": limit, "limp": "", "sprung": limit + spring, "follower": mimic}
    compiled, _, description = load(
        "".join(
            link(f"{name}_link", f"{number} 0 1 0 0 0")
            + joint(name, "revolute", "world", f"{name}_link", f"<axis>{axis}</axis>")
            for number, (name, axis) in enumerate(axes.items())
        )
    )
    kinds = {name: role.kind for name, role in description.roles.items()}
    assert kinds == {"arm": "driven", "limp": "passive", "sprung": "passive", "follower": "mimic"}
    assert compiled.joint("arm").range.tolist() == [-1, 2]
    assert compiled.jnt_actfrcrange[compiled.joint("arm").id, 1] == 7
    assert not compiled.joint("limp").limited
    assert compiled.joint("sprung").stiffness[0] == 5
    np.testing.assert_allclose(compiled.eq_data[0, :2], (-0.2, 2))


@pytest.mark.parametrize(
    ("extra", "settings", "freedoms"), [("", {}, 6), (STATIC, {}, 0), ("", {"base": "fixed"}, 0)]
)
def test_a_model_floats_unless_it_is_static_or_fixed(load, extra, settings, freedoms):
    assert load(link("a") + extra, **settings)[0].nv == freedoms


def test_a_pose_in_the_settings_stands_for_the_models_own(load):
    content = "<pose>1 2 3 0 0 0</pose>" + link("a", "0 0 1 0 0 0")
    assert load(content)[1].body("a").xpos.tolist() == [1, 2, 4]
    assert load(content, pose=(5, 0, 0, 1, 0, 0, 0))[1].body("a").xpos.tolist() == [5, 0, 1]


def test_masses_by_default_by_density_and_of_a_bare_frame(load):
    automatic = '<inertial auto="true"><density>500</density></inertial>'
    links = link("a", extra="") + link("b", extra=automatic) + '<link name="frame"/>'
    compiled, _, _ = load(links + joint("j", "fixed", "a", "b") + joint("k", "fixed", "a", "frame"))
    assert compiled.body("a").mass == 1
    assert compiled.body("a").inertia.tolist() == pytest.approx([1, 1, 1])
    assert compiled.body("b").mass == pytest.approx(500 * 0.2**3)
    assert compiled.body("frame").mass == 0


@pytest.mark.parametrize(("flag", "excluded"), [("", 1), ("<self_collide>1</self_collide>", 0)])
def test_links_collide_with_each_other_only_if_asked(load, flag, excluded):
    joints = "".join(joint(f"to_{name}", "revolute", "world", name) for name in "ab")
    compiled, _, _ = load(link("a", "0 0 1 0 0 0") + link("b", "1 0 1 0 0 0") + joints + flag)
    assert compiled.nexclude == excluded


def test_nested_and_merged_models(load, write):
    write(
        "hand.sdf", sdf(model("hand", link("palm", "0 0 0.5 0 0 0") + link("tip", "1 0 0 0 0 0")))
    )
    placed = '<placement_frame>tip</placement_frame><pose relative_to="a">0 1 0 0 0 0</pose>'
    merged = '<include merge="true"><uri>hand.sdf</uri><pose>0 0 7 0 0 0</pose></include>'
    last = '<link name="b"><pose relative_to="left::palm"/></link>'
    left = include("hand.sdf", f"<name>left</name>{placed}")
    _, data, _ = load(STATIC + link("a", "0 0 2 0 0 0") + left + merged + last)
    assert data.body("left::tip").xpos.tolist() == [0, 1, 2]
    assert data.body("b").xpos.tolist() == [-1, 1, 2.5]
    assert data.body("palm").xpos.tolist() == [0, 0, 7.5]


def test_a_sensor_gets_its_pose_in_its_link(write):
    sensor = '<sensor name="s" type="imu"><pose relative_to="__model__">0 1 1 0 0 0</pose></sensor>'
    text = sdf(model("m", link("a", f"0 0 1 0 0 {QUARTER}", extra=sensor)))
    robot = open_model(ModelSource.of_text(text), ModelSettings(), Containment()).robot
    pose = robot.findtext("gazebo[@reference='a']/sensor/pose").split()
    assert [float(each) for each in pose] == pytest.approx([1, 0, 0, 0, 0, -QUARTER])


def visual(material="", geometry=BOX):
    return f'<visual name="v">{geometry}<material>{material}</material></visual>'


def test_colours_textures_and_scripts(load, write, tmp_path):
    Image.new("RGB", (4, 4), (0, 0, 255)).save(tmp_path / "blue.png")
    script = "material Wall\n{ technique { pass { texture_unit {\n texture blue.png\n} } } }"
    write("wall.material", script)
    materials = [
        "<diffuse>0 1 0 0.5</diffuse>",
        "<script><name>Gazebo/Red</name></script>",
        "<pbr><metal><albedo_map>blue.png</albedo_map></metal></pbr>",
        "<script><uri>wall.material</uri><name>Wall</name></script>",
    ]
    compiled, _, description = load(f'<link name="a">{"".join(map(visual, materials))}</link>')
    assert compiled.geom("a_visual").rgba.tolist() == [0, 1, 0, 0.5]
    assert compiled.geom("a_visual_1").rgba.tolist() == [1, 0, 0, 1]
    for name in ("a_visual_2", "a_visual_3"):
        texture = compiled.mat_texid[compiled.geom(name).matid[0]].max()
        assert compiled.tex_data[compiled.tex_adr[texture] :][:3].tolist() == [0, 0, 255]
    assert description.warnings == []


@pytest.mark.parametrize("suffix", ["dae", "obj"])
def test_a_submesh_is_one_piece_of_its_file(load, tmp_path, suffix):
    pieces = {"small": trimesh.creation.box([0.2] * 3), "large": trimesh.creation.box([2] * 3)}
    pieces["small"].apply_translation((5, 0, 0))
    if suffix == "obj":
        content = trimesh.Scene(pieces).export(file_type="obj").encode()
    else:
        content = trimesh.exchange.dae.export_collada(list(pieces.values()))
        content = content.replace(b'name="node0"', b'name="small"')
    (tmp_path / f"two.{suffix}").write_bytes(content)
    submesh = "<submesh><name>small</name><center>true</center></submesh>"
    mesh = f"<geometry><mesh><uri>two.{suffix}</uri>{submesh}</mesh></geometry>"
    compiled, data, _ = load(f'{STATIC}<link name="a">{visual(geometry=mesh)}</link>')
    assert compiled.geom("a_visual").rbound == pytest.approx(0.1 * math.sqrt(3), rel=1e-4)
    np.testing.assert_allclose(data.geom("a_visual").xpos, 0, atol=1e-5)


def test_a_rover_whose_links_all_lie_at_its_origin_drives_and_turns(make_env, write):
    """Its body has the default inertia, and its caster is a ball."""

    def part(name, pose, shape):
        inertia = "<inertia><ixx>1e-4</ixx><iyy>1e-4</iyy><izz>1e-4</izz></inertia>"
        return (
            f'<link name="{name}"><inertial><pose>{pose}</pose><mass>0.1</mass>{inertia}</inertial>'
            f'<collision name="c"><pose>{pose}</pose><geometry>{shape}</geometry></collision></link>'
        )

    content = link("body", "-0.02 0 0.12 0 0 0", extra="")
    tyre = "<cylinder><radius>0.04</radius><length>0.02</length></cylinder>"
    for side, y in (("left", 0.12), ("right", -0.12)):
        pose = f"0 {y} 0.04 {-QUARTER} 0 0"
        content += part(f"{side}_wheel", pose, tyre)
        content += joint(side, "revolute", "body", f"{side}_wheel", f"<pose>{pose}</pose>")
    content += part("ball", "-0.1 0 0.01 0 0 0", "<sphere><radius>0.01</radius></sphere>")
    content += joint("socket", "ball", "body", "ball", "<pose>-0.1 0 0.01 0 0 0</pose>")
    content += (
        '<plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">'
        "<left_joint>left</left_joint><right_joint>right</right_joint>"
        "<wheel_separation>0.24</wheel_separation><wheel_radius>0.04</wheel_radius></plugin>"
    )
    env = make_env(write("rover.sdf", sdf(model("rover", content))), render_offscreen=False)
    plugins = [hosted.plugin for hosted in env._server.loader.scene.host.plugins]
    (drive,) = [plugin for plugin in plugins if type(plugin).__name__ == "DiffDrive"]
    for motion in [Motion(0.2, 0)] * 10 + [Motion(0, 1)] * 10:
        drive.context.submit(lambda *_, motion=motion: drive.command(motion)).result()
        env.step(100)
    with env.locked() as (_, data):
        axle = data.body("left_wheel")
        assert axle.xpos[0] == pytest.approx(0.4, abs=0.05)
        turn = data.body("body").xmat
        assert math.atan2(turn[3], turn[0]) == pytest.approx(2, abs=0.08)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (link("a", "0,5 0 0 0 0 0"), "model 'm': link 'a': <pose> is '0,5 0 0 0 0 0'.*no comma"),
        (link("a") + link("a"), "2 links are named 'a'"),
        (link("a") + joint("j", "fixed", "a", "b"), "joint 'j': there is no link or frame 'b'"),
        (link("a") + link("b") + joint("j", "hinge", "a", "b"), "'hinge' is none of fixed"),
        ('<link name="a"><pose relative_to="a"/></link>', "'a' is relative to itself"),
        (link("a") + "<static>yes</static>", "<static> is 'yes'; write true or false"),
        ("", "has no <link>"),
    ],
)
def test_a_fault_is_refused_with_its_place(load, content, message):
    with pytest.raises(ModelError, match=message):
        load(content)
