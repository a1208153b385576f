"""Model files as people save them, and files that change or are damaged later."""

import io
import os
import shutil
import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image
from support.reading import compiled

from mujoco_ros import ModelError
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.entity import read_entity
from mujoco_ros.model.reader import open_model
from mujoco_ros.model.source import ModelSource

PART = '<mujoco><compiler meshdir="m"/><asset><mesh file="part.stl"/></asset><worldbody><body name="part"><geom type="mesh" mesh="part"/></body></worldbody></mujoco>'
MESH_ROBOT = '<robot name="r"><link name="a"><visual><geometry><mesh filename="part.stl"/></geometry></visual></link></robot>'
SHOULDER = '<mujoco><worldbody><body><geom name="épaule" size=".1"/></body></worldbody></mujoco>'
XACRO = b'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">%s</robot>'


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/mujoco_ros"


def load(path):
    return compiled(ModelSource(path))


def cube(side):
    return trimesh.creation.box([side] * 3).export(file_type="stl")


def png(grey):
    Image.new("RGB", (2, 2), (grey,) * 3).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def attaching(**files):
    models = "".join(f'<model name="{name}" file="{file}"/>' for name, file in files.items())
    parts = "".join(f'<attach model="{name}" prefix="{name}/"/>' for name in files)
    return f"<mujoco><asset>{models}</asset><worldbody>{parts}</worldbody></mujoco>"


def test_attached_models_keep_their_own_meshes_when_the_files_are_gone(write, tmp_path):
    for folder, side in (("w/one", 1), ("w/two/inner", 2)):
        write(f"{folder}/part.xml", PART)
        write(f"{folder}/m/part.stl", cube(side))
    write("w/two/two.xml", attaching(inner="inner/part.xml"))
    write("w/m/part.stl", cube(3))
    write("w/parts.xml", attaching(one="one/part.xml", two="two/two.xml"))
    world = write("w/world.xml", PART.replace("</mujoco>", '<include file="parts.xml"/></mujoco>'))
    _, description = load(world)
    shutil.rmtree(tmp_path / "w")
    model, _, _ = Assembly(description).build()
    masses = [model.body(name).mass[0] for name in ("one/part", "two/inner/part", "part")]
    assert masses == pytest.approx([1000, 8000, 27000])


def test_textures_and_height_fields_outlive_their_files(write, tmp_path):
    sides = ("right", "left", "up", "down", "front", "back")
    for number, side in enumerate(sides):
        write(f"w/{side}.png", png(number))
    faces = " ".join(f'file{side}="{side}.png"' for side in sides)
    assets = f'<texture name="cube" {faces}/><texture type="2d" file="up.png"/><hfield file="up.png" size="1 1 1 1"/>'
    _, description = load(write("w/world.xml", f"<mujoco><asset>{assets}</asset></mujoco>"))
    shutil.rmtree(tmp_path / "w")
    model, _, _ = Assembly(description).build()
    assert model.tex_data[::12].tolist() == [0, 1, 2, 3, 4, 5, 2]
    assert model.texture("up").width == 2
    assert model.hfield("up").nrow == 2


def test_an_archive_outlives_its_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "part.mjz", "w") as archive:
        archive.writestr("part.xml", PART)
        archive.writestr("m/part.stl", cube(2))
    _, description = load(tmp_path / "part.mjz")
    (tmp_path / "part.mjz").unlink()
    assert Assembly(description).build()[0].body("part").mass == pytest.approx(8000)


def test_an_entity_has_its_own_mesh_and_leaves_none_behind(write):
    write("m/part.stl", cube(1))
    path = write("part.xml", PART)
    _, world = load(path)
    write("m/part.stl", cube(2))
    settings, containment = ModelSettings(), Containment()
    _, entity = read_entity(
        open_model(ModelSource(path), settings, containment), settings, containment
    )
    spawned = Entity("new", "new/", ModelSource(path), entity, [0, 0, 0], [1, 0, 0, 0])
    model, _, _ = Assembly(world, spawned=(spawned,)).build()
    assert model.body_mass.tolist() == pytest.approx([0, 1000, 8000])
    assert len(world.spec.assets) == 1


def test_any_damage_to_the_cache_is_mended(write, cache):
    write("part.stl", cube(1))
    path = write("robot.urdf", MESH_ROBOT)
    vertices = load(path)[0].mesh_vert
    files = {file: file.read_bytes() for file in cache.iterdir()}
    assert len(files) == 3
    for file, good in files.items():
        file.write_bytes(good[:20] + bytes([good[20] ^ 1]) + good[21:])
        np.testing.assert_array_equal(load(path)[0].mesh_vert, vertices)
        assert file.read_bytes() == good


def test_a_cache_that_cannot_be_written_is_done_without(write, cache):
    write("part.stl", cube(1))
    path = write("robot.urdf", MESH_ROBOT)
    load(path)
    for file in list(cache.iterdir()):
        file.unlink()
        file.mkdir()
    assert load(path)[0].nmeshface == 12
    assert len(list(cache.iterdir())) == 3


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_mjcf_in_another_encoding_is_refused_with_that_cause(write, encoding):
    inner = write("inner.xml", SHOULDER.encode(encoding))
    for path in (inner, write("outer.xml", '<mujoco><include file="inner.xml"/></mujoco>')):
        with pytest.raises(ModelError, match=f"{path.name}: .*UTF-8"):
            load(path)


def test_mjcf_with_a_byte_order_mark_and_any_comment_loads(write):
    content = SHOULDER.encode("utf-8-sig") + "<!-- Müller -->".encode("cp1252")
    assert load(write("a.xml", content))[0].geom(0).name == "épaule"


def test_a_path_that_is_not_utf8_loads_or_is_named(write):
    folder = os.fsdecode(b"mod\xe8les")
    write(f"{folder}/part.stl", cube(1))
    assert load(write(f"{folder}/a.urdf", MESH_ROBOT))[0].nmesh == 1
    with pytest.raises(ModelError, match=r"mod\\xe8les.*not UTF-8"):
        load(write(f"{folder}/a.xml", SHOULDER))


@pytest.mark.parametrize("comment", [b"<!-- -- arm --- -->", "<!-- © Müller -->".encode("cp1252")])
def test_urdf_and_xacro_take_any_comment(write, comment):
    link = comment + b'<link name="a"/>'
    declaration = comment + b'\n<?xml version="1.0"?>'
    write("inner.xacro", declaration + XACRO % link)
    for body in (link, comment + b'<xacro:include filename="inner.xacro"/>'):
        assert load(write("a.urdf", declaration + XACRO % body))[0].body(1).name == "a"


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_a_declared_encoding_counts_for_files_and_not_for_text(write, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?><robot><link name="é"/></robot>'
    write("inner.xacro", text.encode(encoding))
    outer = write("outer.xacro", XACRO % b'<xacro:include filename="inner.xacro"/>')
    assert load(outer)[0].body(1).name == "é"
    assert compiled(ModelSource.of_text(text))[0].body(1).name == "é"


def test_an_undeclared_encoding_is_named_with_its_line(write):
    content = '<robot><!--\n\n--><link name="é"/></robot>'.encode("latin-1")
    with pytest.raises(ModelError, match=r"line 3.*save it as UTF-8"):
        load(write("a.urdf", content))


def test_a_decimal_comma_in_a_model_is_named(write):
    with pytest.raises(ModelError, match=r"'size'.*decimal point"):
        load(write("a.xml", SHOULDER.replace(".1", "0,1")))
    with pytest.raises(ModelError, match=r'size="0,1 1 1".*decimal point'):
        load(write("a.urdf", MESH_ROBOT.replace('mesh filename="part.stl"', 'box size="0,1 1 1"')))
    friction = '<robot><link name="a"/><gazebo reference="a"><mu1>0,5</mu1></gazebo></robot>'
    assert "link 'a': '0,5' in <mu1> is ignored" in load(write("b.urdf", friction))[1].warnings[0]
