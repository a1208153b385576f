"""SDF worlds: their models, physics and light, and where includes are found."""

import copy
import os
import time
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.models import ROOT
from support.sdf import BOX, GROUND, STATIC, include, joint, link, model, sdf, world
from support.urdf import CRATE

from mujoco_ros import limits
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.reader import compile_model, open_model
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.files import Files
from mujoco_ros.model.urdf.xml_tree import parse

TABLE = sdf(model("table", STATIC + link("top", "0 0 1 0 0 0")))
PENDULUM = link("bob", "1 0 2 0 0 0") + joint(
    "hinge", "revolute", "world", "bob", "<pose>-1 0 0 0 0 0</pose><axis><xyz>0 1 0</xyz></axis>"
)
FUEL = "https://fuel.gazebosim.org/1.0/Maker/models"
SEEN_BY_LASERS = np.array([1, 1, 1, 0, 0, 0], np.uint8)


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in [
        name for name in os.environ if name.startswith(("GZ_", "IGN_", "GAZEBO_", "SDF_"))
    ]:
        monkeypatch.delenv(name)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def load(source, **given):
    source = ModelSource.of_text(source) if isinstance(source, str) else ModelSource(source)
    options = ModelSettings(**given)
    compiled, description = compile_model(open_model(source, options, Containment()), options)
    data = mujoco.MjData(compiled)
    mujoco.mj_forward(compiled, data)
    return compiled, data, description


def distance(compiled, data, start, way):
    start, way = np.array(start, float), np.array(way, float)
    return mujoco.mj_ray(compiled, data, start, way, SEEN_BY_LASERS, 1, -1, np.zeros(1, np.int32))


def test_the_shipped_room_has_its_door_table_and_bin():
    compiled, data, description = load(ROOT / "assets/worlds/room.sdf")
    assert description.warnings == []
    assert distance(compiled, data, (0, 1, 1), (1, 0, 0)) == pytest.approx(3)
    assert distance(compiled, data, (0, 0, 1), (1, 0, 0)) == -1
    assert distance(compiled, data, (-1.5, 1.5, 1), (0, 0, -1)) == pytest.approx(0.3)
    assert distance(compiled, data, (-1.5, -1.5, 1), (0, 0, -1)) == pytest.approx(0.98)


def test_each_model_is_an_entity_that_moves_and_can_be_deleted(make_env, write):
    box = model("box", "<pose>3 0 0.3 0 0 0</pose>" + link("link"))
    swings = model("one", PENDULUM) + model("two", f"<pose>0 2 0 0 0 0</pose>{PENDULUM}")
    env = make_env(write("w.world", world(GROUND + box + swings)), render_offscreen=False)
    env.delete("one")
    env.step(500)
    with env.locked() as (compiled, data):
        tops = [compiled.body(top).name for top in (compiled.body_parentid == 0).nonzero()[0]]
        assert tops == ["world", "ground_plane", "box", "two"]
        assert data.body("box").xpos == pytest.approx([3, 0, 0.1], abs=2e-3)
        assert data.joint("two/hinge").qpos[0] > 1
        assert data.body("two/bob").xpos[1] == pytest.approx(2)


@pytest.mark.parametrize(
    "form", ["{fields}<physics>{step}</physics>", "<physics>{fields}{step}</physics>"]
)
def test_physics(form):
    fields = "<gravity>0 0 -1.6</gravity><magnetic_field>1 2 3</magnetic_field>"
    content = form.format(fields=fields, step="<max_step_size>0.004</max_step_size>")
    option = load(world(content))[0].opt
    assert option.gravity.tolist() == [0, 0, -1.6]
    assert option.magnetic.tolist() == [1, 2, 3]
    assert option.timestep == 0.004
    assert option.cone == mujoco.mjtCone.mjCONE_ELLIPTIC


def test_the_lower_friction_counts_on_a_slope():
    ice = f"{BOX}<surface><friction><ode><mu>0.1</mu><mu2>0.1</mu2></ode></friction></surface>"
    boxes = model("ice", link("l", "0 0 0.1 0 0 0", ice)) + model(
        "wood", link("l", "0 1 0.1 0 0 0")
    )
    compiled, data, _ = load(world(f"{GROUND}{boxes}<gravity>3 0 -10</gravity>"))
    mujoco.mj_step(compiled, data, 1000)
    assert data.body("ice").xpos[0] == pytest.approx((3 - 0.1 * 10) / 2, rel=0.03)
    assert abs(data.body("wood").xpos[0]) < 0.005


def test_a_saved_state_moves_and_resizes_a_model():
    state = '<state><model name="box"><pose>2 0 0 0 0 0</pose><scale>3 1 1</scale></model></state>'
    compiled, data, _ = load(world(model("box", STATIC + link("link")) + state, "1.6"))
    assert distance(compiled, data, (0, 0, 0), (1, 0, 0)) == pytest.approx(2 - 0.3)


def test_a_concave_collision_mesh_is_seen_and_hit_as_it_is(tmp_path):
    posts = [trimesh.creation.box([0.2, 0.2, 1]).apply_translation((0, y, 0.5)) for y in (-1, 1)]
    trimesh.util.concatenate(posts).export(tmp_path / "gate.stl")
    mesh = "<geometry><mesh><uri>gate.stl</uri></mesh></geometry>"
    gate = model("gate", f'{STATIC}<link name="l"><collision name="c">{mesh}</collision></link>')
    boxes = model("between", link("l", "0 0 0.5 0 0 0")) + model(
        "in", link("l", "0 1.15 0.9 0 0 0")
    )
    compiled, data, _ = load(put(tmp_path / "w.sdf", world(gate + boxes)))
    touching = {
        compiled.body(root).name
        for root in compiled.body_rootid[compiled.geom_bodyid[data.contact.geom]].ravel()
    }
    assert touching == {"gate", "in"}
    assert distance(compiled, data, (-1, 0.5, 0.5), (1, 0, 0)) == -1
    assert distance(compiled, data, (-1, 1, 0.5), (1, 0, 0)) == pytest.approx(0.9)


def test_a_lamp_lights_the_ground_below_it_and_the_sky_has_its_colour(make_env, write):
    lamp = '<light name="l" type="point"><pose>0 0 1 0 0 0</pose><diffuse>1 0 0</diffuse></light>'
    scene = "<scene><background>0 0 1</background></scene>"
    env = make_env(
        write("w.sdf", world(GROUND + lamp + scene)),
        cam_config={"eye": {"width": 64, "height": 48}},
        **{"model.cameras": {"eye": {"pose": "3 0 0.5", "look_at": "0 0 0"}}},
    )
    picture = env.camera("eye").copy_rgb().astype(int)
    assert picture[0, 32].tolist() == [0, 0, 255]
    assert picture[24, 32, 0] > picture[24, 32, 1] + 60


def test_a_robot_stands_in_a_world_that_has_a_model_of_its_name(write):
    scenery = write("w.sdf", world(GROUND + model("crate", STATIC + link("l", "2 0 0 0 0 0"))))
    _, data, description = load(CRATE, world=scenery, base="floating")
    assert data.body("crate").xpos == pytest.approx([0, 0, 0.05], abs=1e-6)
    assert data.body("crate/l").xpos[0] == 2
    assert "'world/crate'" in description.warnings[0]


def test_a_model_with_a_sensor_is_a_member():
    sensor = '<sensor name="s" type="imu"/>'
    text = world(model("post", f"{STATIC}<pose>1 2 3 0 0 0</pose>{link('l', extra=sensor)}"))
    (member,) = open_model(ModelSource.of_text(text), ModelSettings(), Containment()).members
    assert (member.name, member.pose, member.is_static) == ("post", (1, 2, 3, 1, 0, 0, 0), True)
    assert load(text)[0].nbody == 1


def test_what_is_left_out_is_listed_and_what_is_provided_is_not():
    plugins = '<plugin filename="gz-sim-physics-system"/><plugin filename="libwind.so"/>'
    content = f'{plugins}<gui><camera name="c"/></gui><actor name="walker"/>'
    assert sorted(load(world(content))[2].warnings) == [
        "left out: <actor> in <world> (walker)",
        "left out: the world's plugins (libwind.so)",
    ]


def test_xacro(write):
    content = '<xacro:arg name="g" default="1"/><gravity>0 0 ${-2 * $(arg g)}</gravity>'
    text = world(content).replace("<sdf", '<sdf xmlns:xacro="http://www.ros.org/wiki/xacro"')
    assert load(write("w.sdf.xacro", text), xacro_args={"g": "3"})[0].opt.gravity[2] == -6


@pytest.mark.parametrize(
    ("folder", "uri", "variable"),
    [
        ("far/away/table", "model://table", "GZ_SIM_RESOURCE_PATH"),
        ("far/away/table", "model://table", "GAZEBO_MODEL_PATH"),
        ("home/.gazebo/models/table", "model://table", ""),
        ("pkg/models/table", "model://table", ""),
        ("pkg/things/table", "model://pkg/things/table", ""),
        ("pkg/things/table", "package://pkg/things/table", ""),
        ("home/.gz/fuel/fuel.gazebosim.org/maker/models/my table/3", f"{FUEL}/My%20Table", ""),
    ],
)
def test_an_include_is_found(tmp_path, monkeypatch, folder, uri, variable):
    listed = '<sdf version="1.4">old.sdf</sdf><sdf version="1.10">new.sdf</sdf>'
    put(tmp_path / folder / "model.config", f"<model>{listed}</model>")
    put(tmp_path / folder / "old.sdf", "broken")
    put(tmp_path / folder / "new.sdf", TABLE)
    if variable:
        monkeypatch.setenv(variable, f"/nowhere:{tmp_path / 'far/away'}")
    content = include(uri, "<name>desk</name><pose>1 0 0 0 0 0</pose>")
    _, data, _ = load(put(tmp_path / "pkg/worlds/w.sdf", world(content)))
    assert data.body("desk/top").xpos.tolist() == [1, 0, 1]


def test_a_model_loads_by_its_name_and_a_urdf_finds_its_mesh_so(tmp_path):
    folder = put(tmp_path / "home/.gazebo/models/table/model.sdf", TABLE).parent
    mesh = put(folder / "cube.stl", "")
    assert load(ModelSource.of_path("model://table").path)[1].body("top").xpos[2] == 1
    assert Files(ModelSource(), ModelSettings()).find("model://table/cube.stl", "") == mesh


def test_all_missing_models_are_named_with_the_place_for_them(tmp_path):
    content = include(f"{FUEL}/Sun") + include(f"{FUEL}/Big Hall") + include("model://chair")
    with pytest.raises(ModelError) as refusal:
        load(world(content))
    cache = tmp_path / "home/.gz/fuel/fuel.gazebosim.org/maker/models/big hall/1"
    assert f"unpack it into {cache}. Missing as well: chair" in str(refusal.value)


def test_a_cycle_of_includes_is_refused(write):
    write("a.sdf", sdf(model("a", include("b.sdf"))))
    with pytest.raises(ModelError, match=r"a\.sdf includes itself"):
        load(write("b.sdf", sdf(model("b", include("a.sdf")))))


@pytest.mark.parametrize(
    ("copies", "message"),
    [(1, f"nested more than {limits.SDF_DEPTH} deep"), (10, f"more than {limits.SDF_PARTS} links")],
)
def test_includes_past_a_limit_are_refused_quickly(write, copies, message):
    path = write("0.sdf", TABLE)
    for level in range(40 if copies == 1 else 20):
        named = [include(path.name, f"<name>n{copy}</name>") for copy in range(copies)]
        path = write(f"{level + 1}.sdf", sdf(model("m", "".join(named))))
    start = time.process_time()
    with pytest.raises(ModelError, match=message):
        load(path)
    assert time.process_time() - start < 5


SEED = world(
    GROUND
    + include("model://sun", "<pose>0 0 1 0 0 0</pose>")
    + '<frame name="f" attached_to="box"><pose degrees="true">0 0 1 0 0 90</pose></frame>'
    + "<physics><max_step_size>0.002</max_step_size></physics><scene><ambient>1 1 1</ambient></scene>"
    + '<light name="l" type="spot"><spot><outer_angle>1</outer_angle></spot></light>'
    + model("box", f"{STATIC}{link('a', '0 0 1 0 0 0')}{model('inner', link('b'))}")
    + model("swing", f'<pose relative_to="f"/>{PENDULUM}')
    + model("loose", link("a") + link("b", extra='<sensor name="s" type="imu"/>'))
)
WORDS = st.sampled_from(
    [
        *("", "0", "-1", "1e30", "nan", "inf", "0 0 0", "-1 -1 -1", "1 2 3 4 5 6", "1,5", "true"),
        *("world", "__model__", "a", "bob", "box", "inner::b", "::", "é/", "ball", "universal"),
        *("model://", "model://sun", "file://%00", "~", "https://", "quat_xyzw", "prismatic"),
    ]
)
TAGS = st.sampled_from(
    [
        *("model", "link", "joint", "frame", "include", "light", "pose", "static", "plane"),
        *("cone", "ellipsoid", "mesh", "axis2", "sensor", "plugin", "state", "world", "visual"),
    ]
)
ATTRIBUTES = st.sampled_from(
    ["name", "type", "relative_to", "attached_to", "canonical_link", "merge", "rotation_format"]
)


@settings(
    max_examples=int(os.environ.get("MUJOCO_ROS_FUZZ_EXAMPLES", "40")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.data())
def test_a_damaged_file_loads_or_is_refused(data):
    root = parse(ModelSource(), SEED)
    for _ in range(data.draw(st.integers(1, 4))):
        elements = list(root.iter())[1:]
        element = data.draw(st.sampled_from(elements))
        change = data.draw(st.sampled_from(["text", "tag", "attribute", "clear", "copy"]))
        if change == "text":
            element.text = data.draw(WORDS)
        elif change == "tag":
            element.tag = data.draw(TAGS)
        elif change == "attribute":
            element.set(data.draw(ATTRIBUTES), data.draw(WORDS))
        elif change == "clear":
            element.clear()
        else:
            element.append(copy.deepcopy(data.draw(st.sampled_from(elements))))
    try:
        compiled, _, _ = load(ElementTree.tostring(root, encoding="unicode"))
    except ModelError as error:
        assert str(error).startswith("inline model: ")
    else:
        assert np.isfinite(compiled.body_pos).all()
