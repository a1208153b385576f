import re

import collada
import numpy as np
import pytest
import trimesh
from support.urdf import INERTIAL, robot

from mujoco_ros import JointTarget, ModelError
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.urdf.mesh_formats import read_parts

CUBE = trimesh.creation.box([0.2, 0.4, 0.6])


def red_collada_in_millimetres(path):
    document, faces = collada.Collada(), CUBE.faces.ravel()
    document.assetInfo.unitname, document.assetInfo.unitmeter = "millimeter", 0.001
    effect = collada.material.Effect("e", [], "phong", diffuse=(1.0, 0.0, 0.0, 1.0))
    material, inputs = collada.material.Material("m", "m", effect), collada.source.InputList()
    geometry = collada.geometry.Geometry(
        document, "g", "g", [collada.source.FloatSource("v", 1000 * CUBE.vertices.ravel(), "XYZ")]
    )
    inputs.addInput(0, "VERTEX", "#v")
    geometry.primitives.append(geometry.createTriangleSet(faces, inputs, "s"))
    node = collada.scene.GeometryNode(geometry, [collada.scene.MaterialNode("s", material, [])])
    document.scene = collada.scene.Scene("scene", [collada.scene.Node("n", [node])])
    for library, item in (
        ("effects", effect),
        ("materials", material),
        ("geometries", geometry),
        ("scenes", document.scene),
    ):
        getattr(document, library).append(item)
    document.write(str(path))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def package(tmp_path, write):
    write("ws/parts/meshes/binary.STL", CUBE.export(file_type="stl"))
    write("ws/parts/meshes/text.stl", CUBE.export(file_type="stl_ascii"))
    write("ws/parts/meshes/padded.stl", CUBE.export(file_type="stl") + b"\xff\0")
    text = CUBE.export(file_type="stl_ascii").replace("solid", "solid Würfel", 1)
    write("ws/parts/meshes/latin.stl", text.encode("latin-1"))
    write("ws/parts/meshes/green.mtl", "newmtl green\nKd 0 1 0\n")
    write(
        "ws/parts/meshes/green.obj",
        "mtllib green.mtl\nusemtl green\n" + CUBE.export(file_type="obj"),
    )
    red_collada_in_millimetres(tmp_path / "ws/parts/meshes/red.dae")
    return tmp_path / "ws/parts"


def mesh(uri):
    return robot(f'<geometry><mesh filename="{uri}"/></geometry>')


def visual(env):
    with env.locked() as (model, _):
        geom = model.geom("arm_visual")
        assert (geom.contype, geom.conaffinity, model.body("arm").mass) == (0, 0, 1)
        np.testing.assert_allclose(sorted(model.geom_aabb[geom.id, 3:]), [0.1, 0.2, 0.3], atol=1e-6)
        return geom.rgba[:3].tolist()


@pytest.mark.parametrize(
    ("file", "colour"),
    [
        ("binary.STL", [0, 0, 1]),
        ("text.stl", [0, 0, 1]),
        ("padded.stl", [0, 0, 1]),
        ("latin.stl", [0, 0, 1]),
        ("green.obj", [0, 1, 0]),
        ("red.dae", [1, 0, 0]),
    ],
)
def test_each_mesh_format_keeps_its_size_and_colour(make_env, write, package, file, colour):
    path = write("ws/parts/urdf/robot.urdf", mesh(f"package://parts/meshes/{file}"))
    before = {at: at.stat().st_mtime_ns for at in package.rglob("*")}
    assert visual(make_env(path)) == colour
    assert {at: at.stat().st_mtime_ns for at in package.rglob("*")} == before


def test_every_way_to_name_a_mesh(make_env, write, package, tmp_path, monkeypatch):
    uri = "package://parts/meshes/text.stl"
    assert visual(make_env(write("ws/parts/a.urdf", mesh("meshes/text.stl"))))
    assert visual(make_env(write("far/b.xml", mesh(f"file://{package}/meshes/text.stl"))))
    assert visual(
        make_env(write("far/c.urdf", mesh(uri)), **{"model.package_paths": [str(package.parent)]})
    )
    write("prefix/share/ament_index/resource_index/packages/parts", "")
    (tmp_path / "prefix/share/parts").symlink_to(package)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "prefix"))
    assert visual(make_env(write("far/d.urdf", mesh(uri))))


def test_a_package_is_known_by_its_manifest(make_env, write, package, tmp_path):
    write("ws/parts/package.xml", "<package><name>bot</name></package>")
    write("ws/parts/bot/__init__.py", "")
    text = mesh("package://bot/meshes/text.stl")
    assert visual(make_env(write("ws/parts/urdf/a.urdf", text)))
    for folder in (package, tmp_path):
        assert visual(make_env(write("far/b.urdf", text), **{"model.package_paths": [str(folder)]}))


def test_a_mesh_is_converted_once_for_each_content(make_env, write, package, monkeypatch):
    calls, run = [], Containment.run

    def counting_run(self, subject, job):
        if job.module == "mesh_conversion":
            calls.append(job)
        return run(self, subject, job)

    monkeypatch.setattr(Containment, "run", counting_run)
    env = make_env(write("ws/parts/a.urdf", mesh("meshes/green.obj")))
    env.reload()
    assert len(calls) == 1
    write("ws/parts/meshes/green.mtl", "newmtl green\nKd 1 1 0\n")
    env.reload()
    assert len(calls) == 2 and visual(env) == [1, 1, 0]


def test_drives_hold_follow_and_keep_their_limit_and_the_mimic_holds(make_env, write):
    env = make_env(write("tiny.urdf", robot()))
    assert env.step_and_observe(0).position.tolist() == [0.25, 0.025]
    assert env.get_body_state("tool").mass == 0
    assert env.step_and_observe(1, joints={"lift": 2.0}).effort[0] == 20
    lift, follow = env.step_and_observe(1000, joints={"lift": JointTarget(1.0)}).position
    assert lift == pytest.approx(1, abs=0.01) and follow == pytest.approx(
        0.05 - 0.1 * lift, abs=1e-4
    )


def test_limits_as_people_write_them(make_env, write, caplog):
    text = robot().replace('lower="0.25" upper="2" effort="20"', 'upper="2" effort="-1"')
    env = make_env(write("a.urdf", text))
    assert env.step_and_observe(0, joints={"lift": 2.0}).effort[0] > 20
    with env.locked() as (model, _):
        assert model.joint("lift").limited and model.joint("lift").range.tolist() == [0, 2]
    make_env(write("b.urdf", robot().replace('lower="0.25"', 'lower="3"')))
    assert "joint 'lift': its range of 3 to 2 is empty" in caplog.text


def test_ros2_control_gives_the_initial_position(make_env, write):
    block = """<ros2_control><joint name="lift"><command_interface name="position"/>
        <state_interface name="position"><param name="initial_value">1.5</param></state_interface></joint></ros2_control>"""
    seen = make_env(write("a.urdf", robot(extra=block))).step_and_observe(500)
    assert seen.position == pytest.approx([1.5, -0.1], abs=0.01)


def test_a_floating_joint_below_the_root_link(make_env, write):
    odom = '<link name="odom"/><joint name="free" type="floating"><origin xyz="0 0 1"/><parent link="odom"/><child link="base"/></joint>'
    env = make_env(write("a.urdf", robot(extra=odom)))
    env.step(50)
    assert env.get_body_state("base").pose.position[2] == pytest.approx(0.95, abs=0.005)
    assert env.get_body_state("odom").pose.position == (0, 0, 0)


@pytest.mark.parametrize(
    "inertial",
    [
        INERTIAL.replace('izz=".01"', 'izz="5"'),
        INERTIAL.replace('ixy="0"', 'ixy="1"'),
        INERTIAL.replace(".01", "0"),
        "",
    ],
)
def test_an_impossible_inertia_is_mended_with_a_warning(make_env, write, caplog, inertial):
    make_env(write("tiny.urdf", robot(inertial=inertial))).step(100)
    assert "link 'arm': " in caplog.text and "link 'finger'" not in caplog.text


def test_xacro_with_arguments_includes_and_find(make_env, write, package):
    macros = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:property name="kilos" value="${2 * $(arg half)}"/></robot>'
    write("ws/parts/macros.xacro", macros)
    head = (
        '<xacro:arg name="half" default="1"/><xacro:include filename="$(find parts)/macros.xacro"/>'
    )
    text = robot(inertial=INERTIAL.replace('"1"', '"${kilos}"'), extra=head).replace(
        "sensor:camera", "sensor"
    )
    env = make_env(write("ws/other/robot.urdf.xacro", text), **{"model.xacro_args.half": 3})
    assert env.get_body_state("arm").mass == 6
    switch = """<xacro:if value="${'$(arg on)' == 'true'}"><link name="extra"/></xacro:if>"""
    text = robot(extra=switch).replace("sensor:camera", "sensor")
    env = make_env(write("b.xacro", text), **{"model.xacro_args.on": True})
    assert env.get_body_state("extra").mass == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (mesh("meshes/gone.stl"), "link 'arm': meshes/gone.stl: no such file"),
        (mesh("package://nowhere/a.stl"), "no package 'nowhere'"),
        (
            robot(extra="<xacro:nothing/>").replace("sensor:camera", "sensor"),
            "xacro failed.*unknown macro name",
        ),
        (
            robot().replace('<child link="tool"/>', '<child link="tol"/>'),
            "joint 'mount': its child link 'tol'",
        ),
        (robot().replace('value="1"', 'value="1,5"'), "link 'base': <mass value=\"1,5\">"),
        ("\n\n" + robot().replace("<gazebo>", "<gazebo"), "not well-formed XML.*line 16"),
        (robot().replace('"follow"', '"lift"'), "2 joints are named 'lift'"),
        (robot(extra="<link/>"), "<link> number 1 has no name"),
        (robot().replace('child link="tool"', 'child link="arm"'), "'mount': .*another parent"),
        (robot().replace('child link="tool"', 'child link="base"'), "'mount': it closes a loop"),
        (robot().replace('"revolute"', '"hinge"'), "joint 'lift': its type 'hinge'"),
        (robot().replace("0 0 0.5", "0 0 ${h}"), "joint 'lift': <origin xyz"),
        (robot().replace('"fixed"', '"floating"'), "joint 'mount': .*the root link"),
        (robot().replace('"1.0"?', '"1.0" encoding="gb2312"?'), "save it as UTF-8"),
    ],
    ids=lambda value: "" if "<robot" in value else value,
)
def test_a_fault_gives_one_line_with_the_file_and_the_cause(make_env, write, text, cause):
    with pytest.raises(ModelError, match=rf"bad\.urdf: .*{cause}") as failure:
        make_env(write("bad.urdf", text))
    assert "\n" not in str(failure.value)


def test_a_collada_mesh_with_a_mistyped_colour_keeps_its_other_colours(tmp_path):
    red_collada_in_millimetres(path := tmp_path / "typo.dae")
    text, count = re.subn(r"(<emission>\s*<color>)[^<]*", r"\g<1>0.0 0.0 0.01.0", path.read_text())
    assert count == 1
    path.write_text(text)
    assert [list(part.rgba[:3]) for part in read_parts(path, False, "")] == [[1, 0, 0]]
