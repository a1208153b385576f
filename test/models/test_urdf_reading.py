"""A URDF is read as urdfdom and MuJoCo read it, and what is left out is listed."""

import io
import math
import re

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image
from support.reading import compiled
from support.robots import pendulum
from support.urdf import BOX, INERTIAL

from mujoco_ros import ModelError, Pose, limits
from mujoco_ros.model.source import ModelSource

CUBE = trimesh.creation.box([0.2] * 3).export(file_type="stl")
LARGE_CUBE = trimesh.creation.box([0.6] * 3).export(file_type="stl")
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\n"
RED, GREEN, BLUE = "1 0 0 1", "0 1 0 1", "0 0 1 1"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def load(write):
    def load(text, name="robot.urdf", **settings):
        return compiled(ModelSource(write(name, text)), **settings)

    return load


def arm(extra="", link="", joint="", inertial=INERTIAL):
    """Two links on upright hinges. `link` and `joint` go into the first of each."""
    limit = '<axis xyz="0 0 1"/><limit lower="-1" upper="1" effort="50" velocity="5"/>'
    return f"""<robot name="r"><link name="world"/>
  <link name="upper">{inertial}{link}</link>
  <link name="lower">{INERTIAL}<collision>{BOX}</collision></link>
  <joint name="shoulder" type="revolute"><parent link="world"/><child link="upper"/>{limit}{joint}</joint>
  <joint name="elbow" type="revolute"><parent link="upper"/><child link="lower"/>{limit}<origin xyz="0 0 1"/></joint>
  {extra}</robot>"""


def block(content, **parts):
    return arm(f"<mujoco>{content}</mujoco>", **parts)


def mesh(uri, material=""):
    return f'<visual><geometry><mesh filename="{uri}"/></geometry>{material}</visual>'


def side(model):
    return pytest.approx(2 * model.geom_aabb[model.geom("upper_visual").id, 3:].max(), abs=1e-6)


@pytest.mark.parametrize(
    ("meshdir", "uri"),
    [
        ("meshes", "part.stl"),
        ("meshes", "meshes/part.stl"),
        ("meshes", "package://elsewhere/visual/part.stl"),
        ("package://bot/meshes/", "part.stl"),
    ],
)
def test_a_mesh_is_found_under_each_convention_of_meshdir(load, write, meshdir, uri):
    write("bot/meshes/part.stl", CUBE)
    model, _ = load(block(f'<compiler meshdir="{meshdir}"/>', link=mesh(uri)), "bot/robot.urdf")
    assert side(model) == 0.2


def test_meshdir_comes_before_the_folder_of_the_file(load, write):
    write("meshes/part.stl", CUBE)
    write("part.stl", LARGE_CUBE)
    assert side(load(block('<compiler meshdir="meshes"/>', link=mesh("part.stl")))[0]) == 0.2


def test_a_name_may_start_one_folder_up(load, write):
    write("meshes/part.stl", CUBE)
    assert side(load(arm(link=mesh("meshes/part.stl")), "hands/robot.urdf")[0]) == 0.2


def test_a_missing_mesh_names_each_place(load):
    with pytest.raises(ModelError, match=r"link 'upper'.*/meshes/a/b.stl, nor .*\d/a/b.stl"):
        load(block('<compiler meshdir="meshes"/>', link=mesh("a/b.stl")))


@pytest.fixture
def body_at(write):
    write("src/repo/setup/package.xml", "<package><name>demo_setup</name></package>")

    def body_at(folder, content=CUBE):
        write(f"{folder}/package.xml", "<package><name>demo_body</name></package>")
        write(f"{folder}/part.stl", content)

    return body_at


SETUP = "src/repo/setup/urdf/robot.urdf"


@pytest.mark.parametrize("folder", ["repo/body", "repo/parts/body", "body", "other/parts/body"])
@pytest.mark.parametrize("start", ["package://demo_body", "$(find demo_body)"])
def test_a_sibling_or_cousin_package_is_found(load, body_at, folder, start):
    body_at(f"src/{folder}")
    name = f"{SETUP}.xacro" if "$" in start else SETUP
    assert side(load(arm(link=mesh(f"{start}/part.stl")), name)[0]) == 0.2


def test_a_sibling_comes_before_a_cousin(load, body_at):
    body_at("src/a_body", LARGE_CUBE)
    body_at("src/repo/body")
    assert side(load(arm(link=mesh("package://demo_body/part.stl")), SETUP)[0]) == 0.2


@pytest.mark.parametrize("folder", ["body", "src/a/b/c/body", "src/.old/body", "src/build/body"])
def test_a_package_that_is_far_hidden_or_ignored_is_not_taken(load, write, body_at, folder):
    body_at(folder)
    write("src/build/COLCON_IGNORE", "")
    with pytest.raises(ModelError, match=r"no package 'demo_body'.*model.package_paths"):
        load(arm(link=mesh("package://demo_body/part.stl")), SETUP)


def test_the_search_for_a_package_ends_at_its_limit(load, body_at, monkeypatch):
    body_at("src/other/parts/body")
    monkeypatch.setattr(limits, "PACKAGE_SEARCH_ENTRIES", 3)
    with pytest.raises(ModelError, match="no package 'demo_body'"):
        load(arm(link=mesh("package://demo_body/part.stl")), SETUP)


XACRO = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="$(arg name)">{}<link name="a"/></robot>'


def test_a_missing_xacro_argument_names_its_setting(load):
    with pytest.raises(ModelError, match=r"set model\.xacro_args\.name$"):
        load(XACRO.format(""), "robot.xacro")
    assert load(XACRO.format(""), "robot.xacro", xacro_args={"name": "r"})[0].body("a")


def test_a_placeholder_default_names_its_setting(load):
    include = '<xacro:arg name="kind" default="choose"/><xacro:include filename="$(arg kind)/a"/>'
    with pytest.raises(ModelError, match=r"'choose'.*set model\.xacro_args\.kind$"):
        load(XACRO.format(include), "robot.xacro", xacro_args={"name": "r"})


MOTOR = '<actuator><motor name="m" joint="elbow" gear="2"/></actuator><sensor><jointpos name="s" joint="elbow"/></sensor>'


def test_the_blocks_motor_drives_its_joint_and_its_sensor_reads_it(load):
    model, description = load(block(MOTOR))
    data = mujoco.MjData(model)
    data.joint("elbow").qpos = 0.3
    data.actuator("m").ctrl = 0.5
    mujoco.mj_forward(model, data)
    assert [model.actuator(number).name for number in range(model.nu)] == ["m", "shoulder"]
    assert data.joint("elbow").qfrc_actuator == pytest.approx([1.0])
    assert data.sensor("s").data == [0.3]
    assert description.warnings == []


SECTIONS = """
<default><position kp="7"/><default class="weak"><position kp="3" kv="1"/></default></default>
<contact><exclude body1="upper" body2="lower"/>
  <pair geom1="upper_collision" geom2="lower_collision" friction="0.3 0.3" condim="4"/></contact>
<equality><joint joint1="elbow" joint2="shoulder" polycoef="0.1 -1 0 0 0" solref="0.03 1"/>
  <connect body1="lower" anchor="0.1 0 0" active="false"/></equality>
<tendon><fixed name="both" stiffness="2"><joint joint="shoulder" coef="0.5"/><joint joint="elbow" coef="2"/></fixed>
  <spatial name="cord" range="0 2"><site site="upper"/><site site="lower"/></spatial></tendon>
<actuator><position name="a" joint="shoulder" inheritrange="1" timeconst="0.1"/>
  <position name="b" class="weak" joint="elbow" forcerange="-2 2"/><motor name="c" tendon="both"/></actuator>
<sensor><gyro site="lower" cutoff="4"/><actuatorfrc actuator="a"/><tendonpos tendon="cord"/>
  <framepos objtype="body" objname="lower" reftype="site" refname="upper"/></sensor>"""
TWIN = """<mujoco><compiler angle="radian"/><worldbody><body name="upper"><site name="upper"/>
  <inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/><joint name="shoulder" range="-1 1"/>
  <geom name="upper_collision" type="box" size=".05 .05 .05"/>
  <body name="lower" pos="0 0 1"><site name="lower"/>
  <inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/><joint name="elbow" range="-1 1"/>
  <geom name="lower_collision" type="box" size=".05 .05 .05"/></body></body></worldbody>{}</mujoco>"""


def test_the_block_compiles_as_it_does_in_mjcf(load):
    model, description = load(block(SECTIONS, link=f"<collision>{BOX}</collision>"))
    twin = mujoco.MjModel.from_xml_string(TWIN.format(SECTIONS))
    kinds = ("actuator_", "sensor_", "eq_", "tendon_", "wrap_", "pair_")
    shifted_by_the_floor = ("pair_geom1", "pair_geom2")
    for name in dir(twin):
        if name.startswith(kinds) and name not in shifted_by_the_floor:
            np.testing.assert_allclose(getattr(model, name), getattr(twin, name), err_msg=name)
    assert twin.exclude_signature[0] in model.exclude_signature
    assert description.warnings == []


def test_the_blocks_elements_come_along_into_a_world_and_a_spawn(make_env, write):
    path = write("robot.urdf", block(SECTIONS, link=f"<collision>{BOX}</collision>"))
    env = make_env(path, **{"model.world": str(write("world.xml", "<mujoco/>"))})
    env.spawn(path, name="second", pose=Pose((3, 0, 0)))
    with env.locked() as (model, _):
        assert (model.nu, model.nsensor, model.neq, model.ntendon) == (6, 8, 4, 4)


def test_options_and_flags_of_all_blocks_count(load):
    first = '<mujoco><option timestep="0.001"><flag gravity="disable"/></option></mujoco>'
    second = '<mujoco><option integrator="implicit"><flag energy="enable"/></option></mujoco>'
    model, _ = load(arm(first + second))
    assert model.opt.timestep == 0.001
    assert model.opt.integrator == mujoco.mjtIntegrator.mjINT_IMPLICIT
    assert model.opt.disableflags == int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    assert model.opt.enableflags == int(mujoco.mjtEnableBit.mjENBL_ENERGY)


def test_joint_defaults_fill_in_what_dynamics_leaves_open(load):
    defaults = '<default><joint armature="0.2" damping="3" frictionloss="0.1"/></default>'
    model, _ = load(block(defaults, joint='<dynamics damping="1"/>'))
    assert model.dof_armature.tolist() == [0.2, 0.2]
    assert model.dof_damping.tolist() == [1, 3]
    assert model.dof_frictionloss.tolist() == [0.1, 0.1]


def test_what_the_block_has_beyond_that_is_listed_with_all_that_needs_it(load):
    content = """<option timestpe="1"/><compiler fusestatic="true"/><keyframe/>
      <worldbody><site name="mark"/></worldbody><default><geom condim="1"/></default>
      <actuator><include file="more.xml"/></actuator>
      <sensor><gyro name="g" site="mark"/><clock name="t"/></sensor>"""
    model, description = load(block(content))
    assert model.nsensor == 1
    assert description.warnings == [
        "left out of <mujoco>: <option timestpe>, <compiler fusestatic>, <keyframe>, <worldbody>,"
        " <geom> in <default>, <include> in <actuator>, <gyro> 'g' in <sensor>"
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<actuator><motor name="m" joint="knee"/></actuator>', "'knee'.*'m'"),
        ('<actuator><motor joint="elbow" gaer="2"/></actuator>', "'gaer'"),
        ('<actuator><motor joint="elbow" gear="0,5"/></actuator>', "'gear'.*decimal point"),
    ],
)
def test_a_faulty_block_is_left_out_with_the_place_of_its_fault(load, content, message):
    (warning,) = load(block(content))[1].warnings
    assert re.search(f"^in <mujoco>: .*{message}.*left out until", warning)
    assert "line" not in warning.partition("<mujoco>")[2]


def test_a_sensor_may_name_a_motor(make_env, write):
    sensor = '<mujoco><sensor><actuatorfrc name="force" actuator="j"/></sensor></mujoco>'
    env = make_env(write("robot.urdf", pendulum(extra=sensor)))
    assert env.step_and_observe(50).sensors["force"] == pytest.approx([-39.24], rel=1e-3)


def turned(attribute):
    origin = f'<origin xyz="0.1 0.2 0.3" {attribute}/>'
    inertia = '<inertia ixx="3" iyy="4" izz="5" ixy="0" ixz="0" iyz="0"/>'
    return arm(
        link=f"<visual>{origin}{BOX}</visual><collision>{origin}{BOX}</collision>",
        joint=origin,
        inertial=f'<inertial>{origin}<mass value="1"/>{inertia}</inertial>',
    )


@pytest.mark.parametrize("xyzw", [(1, 2, -3, 4), (0, 1, 0, 1), (0.5, -0.5, 0.5, 0.5), (1, 0, 0, 0)])
def test_quat_xyzw_turns_joints_shapes_and_inertias(load, xyzw):
    model, description = load(turned(f'quat_xyzw="{" ".join(map(str, xyzw))}"'))
    expected = np.roll(xyzw, 1) / math.hypot(*xyzw)
    body = model.body("upper")
    geoms = (model.geom("upper_visual"), model.geom("upper_collision"))
    for found in (body.quat, body.iquat, *(geom.quat for geom in geoms)):
        np.testing.assert_allclose(found * np.sign(found @ expected), expected, atol=1e-12)
    assert description.warnings == []


def test_rpy_wins_over_quat_xyzw_with_a_warning(load):
    model, description = load(turned('rpy="0 0 0" quat_xyzw="1 0 0 0"'))
    assert model.body("upper").quat.tolist() == [1, 0, 0, 0]
    assert description.warnings[0].startswith("left out: <origin quat_xyzw> (upper, shoulder)")


@pytest.mark.parametrize("text", ["0 0 0 0", "0 0 1", "0 0 nan 1"])
def test_a_faulty_quaternion_is_refused(load, text):
    with pytest.raises(ModelError, match=f"link 'upper': <origin quat_xyzw=\"{text}\">"):
        load(turned(f'quat_xyzw="{text}"'))


@pytest.mark.parametrize("axis", ["0 0 0", "0 0", "none"])
def test_a_fixed_joints_axis_is_not_read(load, axis):
    mount = f"""<link name="tool"/><joint name="mount" type="fixed"><parent link="lower"/>
      <child link="tool"/><origin xyz="0 0 2"/><axis xyz="{axis}"/></joint>"""
    assert load(arm(mount))[0].body("tool").pos.tolist() == [0, 0, 2]


def material(name, rgba=None):
    colour = f'<color rgba="{rgba}"/>' if rgba else ""
    return f'<material name="{name}">{colour}</material>'


def colours(model):
    geoms = (model.geom(name) for name in ("upper_visual", "upper_visual_1", "upper_visual_2"))
    return [" ".join(f"{value:g}" for value in geom.rgba) for geom in geoms]


def painted(name, extra=""):
    materials = (material(name, RED), material(name, GREEN), material(name))
    return arm(extra, link="".join(f"<visual>{BOX}{each}</visual>" for each in materials))


def test_the_first_definition_of_a_material_wins(load):
    model, description = load(painted("paint"))
    assert colours(model) == [RED, RED, RED]
    assert "later definitions of the materials 'paint'" in description.warnings[0]


def test_the_robots_materials_come_before_the_links(load):
    assert colours(load(painted("paint", material("paint", BLUE)))[0]) == [BLUE, BLUE, BLUE]


def test_materials_without_a_name_keep_their_own_colours(load):
    model, description = load(painted(""))
    assert colours(model) == [RED, GREEN, "0.7 0.7 0.7 1"]
    assert description.warnings == []


WOOD = '<material name="wood"><texture filename="wood.bmp"/></material>'


@pytest.fixture
def wood(write):
    Image.new("RGB", (8, 4), (200, 100, 50)).save(content := io.BytesIO(), "BMP")
    write("wood.bmp", content.getvalue())


@pytest.mark.parametrize(
    ("visual", "kind"),
    [
        (f"<visual>{BOX}{material('wood')}</visual>", mujoco.mjtTexture.mjTEXTURE_CUBE),
        (mesh("cube.stl", material("wood")), mujoco.mjtTexture.mjTEXTURE_CUBE),
        (mesh("square.obj", material("wood")), mujoco.mjtTexture.mjTEXTURE_2D),
        (mesh("square.dae", material("wood")), mujoco.mjtTexture.mjTEXTURE_2D),
    ],
    ids=["box", "stl", "obj", "dae"],
)
def test_a_materials_texture_lies_on_its_shape(load, write, wood, visual, kind):
    write("cube.stl", CUBE)
    write("square.dae", trimesh.load(write("square.obj", SQUARE)).export(file_type="dae"))
    model, description = load(arm(WOOD, link=visual))
    geom = model.geom("upper_visual")
    texture = model.mat_texid[geom.matid[0], int(mujoco.mjtTextureRole.mjTEXROLE_RGB)]
    assert model.tex_type[texture] == int(kind)
    assert model.tex_data[model.tex_adr[texture] :][:3].tolist() == [200, 100, 50]
    assert model.nmeshtexcoord == (4 if "square" in visual else 0)
    assert geom.rgba.tolist() == [1, 1, 1, 1]
    assert description.warnings == []


@pytest.mark.parametrize(("name", "why"), [("other", "no such file"), ("wood.bmp", "cannot read")])
def test_a_texture_that_cannot_be_had_is_listed(load, write, name, why):
    write(name, "no image")
    model, description = load(arm(link=f"<visual>{BOX}{WOOD}</visual>"))
    assert model.geom("upper_visual").matid == -1
    assert description.warnings[0].startswith(f"left out: <texture>: wood.bmp: {why}")


def test_each_kind_that_is_left_out_gets_one_line(load):
    text = arm(
        """<gazebo reference="upper"><kp>1</kp><mu1>1</mu1><sensor name="imu"/></gazebo>
        <gazebo reference="lower"><kp>1</kp><sensor name="lidar"/></gazebo>
        <gazebo><plugin name="drive" filename="libdrive.so"/></gazebo><sensor name="eye"/>
        <ros2_control><sensor name="wrist"/></ros2_control>""",
        link=f"<colision/><visual/>{INERTIAL}",
        joint='<safety_controller k_velocity="1"/><calibration rising="0"/><origin ryp="1 0 0"/>',
    )
    assert [line.partition(";")[0] for line in load(text)[1].warnings] == [
        "left out: <colision> in <link> (upper)",
        "left out: <visual> without a shape (upper)",
        "left out: a second <inertial> in <link> (upper)",
        "left out: <safety_controller> in <joint> (shoulder)",
        "left out: <calibration> in <joint> (shoulder)",
        "left out: <origin ryp> (shoulder)",
        "left out: <gazebo> settings (<kp>)",
        "left out: <sensor> in <robot> (eye)",
        "left out: <ros2_control> sensors (wrist)",
    ]


def test_what_is_read_or_changes_nothing_gets_no_line(load):
    extra = """<transmission name="t"><joint name="elbow"/><actuator name="a"/></transmission>
      <ros2_control><hardware/><joint name="elbow"><command_interface/></joint></ros2_control>
      <gazebo reference="lower"><mu1>1</mu1><preserveFixedJoint>true</preserveFixedJoint></gazebo>
      <mujoco><compiler meshdir="." discardvisual="false" balanceinertia="true"/></mujoco>"""
    assert load(arm(extra))[1].warnings == []


def test_the_list_stays_short(load):
    warnings = load(arm("".join(f"<unknown{number}/>" for number in range(1000))))[1].warnings
    assert len(warnings) == limits.LEFT_OUT_KINDS + 1
    assert warnings[-1].endswith("more")


def test_servos_keep_their_model_and_list_what_that_costs(load, wood):
    extra = f"<mujoco>{MOTOR}</mujoco>{WOOD}"
    text = painted("paint", extra).replace('xyz="0 0 1"/></joint>', 'quat_xyzw="1 0 0 0"/></joint>')
    model, description = load(text, drives="servo")
    assert colours(model) == [RED, GREEN, GREEN]
    assert model.body("lower").quat.tolist() == [1, 0, 0, 0]
    assert (model.nu, model.nsensor, model.ntex) == (2, 0, 0)
    assert [line.partition(";")[0] for line in description.warnings] == [
        "left out: <texture> (wood.bmp)",
        "left out of <mujoco>: <actuator>, <sensor>",
        "left out: <origin quat_xyzw> (elbow)",
    ]
