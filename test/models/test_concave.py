"""Concave meshes that collide as convex parts."""

import logging
import os

import mujoco
import numpy as np
import pytest
import trimesh
from support import sdf
from support.bases import Driver
from support.reading import compiled
from support.robots import two_wheeler

from mujoco_ros import ModelError, limits
from mujoco_ros.errors import UnknownNameError
from mujoco_ros.model.concave.parts import decompose
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource

SEEN = np.array([1, 1, 1, 0, 0, 0], np.uint8)
COLLIDING = np.array([0, 0, 0, 1, 0, 0], np.uint8)
BIN_MJCF = """<mujoco><compiler discardvisual="true"/><asset><mesh file="tub.stl" scale="2 2 2"/></asset><worldbody>
  <body name="bin"><frame pos="1 0 0" euler="0 0 30"><geom type="mesh" mesh="tub" euler="0 0 60" friction="0.7"/></frame></body>
  <body name="cube" pos="1 0 1"><freejoint/><geom type="box" size=".02 .02 .02"/></body>
</worldbody></mujoco>"""
BIN_URDF = """<robot name="r"><link name="bin">
  <collision><geometry><mesh filename="tub.stl" scale="2 -2 2"/></geometry></collision></link></robot>"""


def shell(filled, xs, ys, zs):
    """The closed surface around the filled cells of a grid, as triangles that face outward."""
    lines, triangles = [np.array(each, float) for each in (xs, ys, zs)], []
    padded = np.pad(filled, 1)
    for cell in np.argwhere(filled):
        bounds = np.array(
            [line[index : index + 2] for line, index in zip(lines, cell, strict=True)]
        ).T
        box = trimesh.creation.box(bounds=bounds)
        for triangle, normal in zip(box.triangles, box.face_normals, strict=True):
            if not padded[tuple(cell + 1 + normal.round().astype(int))]:
                triangles.append(triangle)
    return np.array(triangles)


def tub():
    """Its floor's top is at z = 0.002."""
    filled = np.ones((3, 3, 2), bool)
    filled[1, 1, 1] = False
    return shell(filled, [-0.1, -0.098, 0.098, 0.1], [-0.05, -0.048, 0.048, 0.05], [0, 0.002, 0.1])


def house():
    """12 by 8 m, with its floor at z = 0, and a door from y = -0.4 to 0.4 in the wall at x = -6."""
    filled = np.ones((3, 5, 4), bool)
    filled[1, 1:4, 1:3] = False
    filled[0, 2, 1] = False
    return shell(filled, [-6, -5.9, 5.9, 6], [-4, -3.9, -0.4, 0.4, 3.9, 4], [-0.1, 0, 2, 2.5, 2.6])


def inner_skin(triangles):
    return triangles[(np.abs(triangles - (0, 0, 1.25)) < (5.95, 3.95, 1.3)).all(axis=(1, 2))]


def stl(triangles):
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    return trimesh.Trimesh(triangles.reshape(-1, 3), faces).export(file_type="stl")


def ray(model, start, way, groups):
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return mujoco.mj_ray(model, data, start, way, groups, True, -1, np.zeros(1, np.int32))


def model_of_parts(triangles):
    spec = mujoco.MjSpec()
    for number, part in enumerate(decompose(triangles, lambda share: None).parts):
        spec.add_mesh(name=str(number), uservert=part.ravel().tolist())
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(number), group=3)
    return spec.compile()


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def files(cache, monkeypatch, write):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    write("tub.stl", stl(tub()))


def test_a_cube_falls_into_a_bin_and_rests_on_its_thin_floor(write):
    model, _ = compiled(ModelSource(write("bin.xml", BIN_MJCF)), decompose=["bin"])
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 1000)
    assert data.body("cube").xpos == pytest.approx((1, 0, 0.024), abs=5e-4)


def test_parts_lie_where_the_mesh_does_and_change_no_mass(write):
    source = ModelSource(write("bin.xml", BIN_MJCF.replace('discardvisual="true"', "")))
    plain, _ = compiled(source)
    model, _ = compiled(source, decompose=["t?b"])
    for groups in (SEEN, COLLIDING):
        assert ray(model, (1, 0, 0.1), (1, 0, 0), groups) == pytest.approx(0.096, abs=1e-4)
        assert ray(model, (1, 0, 0.1), (0, 1, 0), groups) == pytest.approx(0.196, abs=1e-4)
    assert model.body_mass == pytest.approx(plain.body_mass)
    assert model.body_inertia == pytest.approx(plain.body_inertia)
    assert set(model.geom_friction[model.geom_group == 3, 0]) == {0.7}
    assert (model.geom_group == 3).sum() == 5


@pytest.mark.parametrize("glob", ["bin", "tub", "*.stl"])
def test_a_urdf_without_visuals_shows_the_true_surface(write, glob):
    model, _ = compiled(ModelSource(write("bin.urdf", BIN_URDF)), decompose=[glob])
    assert ray(model, (0, 0, 1), (0, 0, -1), SEEN) == pytest.approx(0.996, abs=1e-5)
    assert ray(model, (0, 0, 1), (0, 0, -1), COLLIDING) == pytest.approx(0.996, abs=1e-4)


def test_a_mirrored_mesh_that_is_not_decomposed_collides_as_its_hull(write):
    mirrored = BIN_URDF.replace("2 -2 2", "2 2 -2")
    model, _ = compiled(ModelSource(write("bin.urdf", mirrored)))
    assert ray(model, (0, 0, -1), (0, 0, 1), None) == pytest.approx(0.8, abs=1e-5)


def test_a_jointed_model_of_an_sdf_world_is_decomposed_when_asked(write):
    shape = "<geometry><mesh><uri>tub.stl</uri><scale>2 -2 2</scale></mesh></geometry>"
    cart = sdf.link("bin", geometry=shape) + sdf.link("handle", "1 0 0 0 0 0")
    cart += sdf.joint("hinge", "revolute", "bin", "handle")
    source = ModelSource(write("cart.sdf", sdf.world(sdf.model("cart", cart))))
    model, _ = compiled(source, decompose=["cart/bin"])
    assert (model.geom_contype[model.geom_bodyid == model.body("cart/bin").id] != 0).sum() == 5


def test_a_glob_that_matches_nothing_lists_the_names(write):
    with pytest.raises(UnknownNameError, match=r"model.decompose: 'cube' .* has .*tub.stl"):
        compiled(ModelSource(write("bin.xml", BIN_MJCF)), decompose=["bin", "cube"])


@pytest.mark.parametrize(
    "triangles",
    [
        house(),
        house()[:, ::-1],
        np.vstack([house(), house()[:, ::-1]]),
        house()[house()[:, :, 2].max(axis=1) > -0.1],
        inner_skin(house()),
        inner_skin(house())[:, ::-1],
    ],
    ids=["closed", "inside out", "two-sided", "open below", "sheets", "sheets facing out"],
)
def test_a_house_keeps_its_door_its_walls_and_its_floor(triangles):
    model = model_of_parts(triangles)
    for y in (-0.38, 0, 0.38):
        for z in (0.005, 1.98):
            assert ray(model, (-7, y, z), (1, 0, 0), COLLIDING) == pytest.approx(12.9, abs=1e-3)
    assert 0.999 < ray(model, (-7, 0.42, 1), (1, 0, 0), COLLIDING) < 1.101
    for x, y in np.random.default_rng(0).uniform((-5.88, -3.88), (5.88, 3.88), (30, 2)):
        assert ray(model, (x, y, 1), (0, 0, -1), COLLIDING) == pytest.approx(1, abs=5e-4)
        assert ray(model, (x, y, 1), (0, 1, 0), COLLIDING) == pytest.approx(3.9 - y, abs=1e-3)
    assert model.ngeom <= 20


def test_a_robot_drives_through_the_door_of_a_house_and_stops_at_its_wall(write, make_env):
    write("house.stl", stl(house()))
    shape = "<geometry><mesh><uri>house.stl</uri></mesh></geometry>"
    building = sdf.model("house", sdf.STATIC + sdf.link("walls", geometry=shape))
    physics = "<physics><max_step_size>0.002</max_step_size></physics>"
    scenery = write("house.sdf", sdf.world(physics + sdf.GROUND + building))
    plugin = {"type": "diff_drive", "left_wheel_names": ["left"], "right_wheel_names": ["right"]}
    env = make_env(
        write("rover.urdf", two_wheeler()),
        MujocoPlugins=[plugin | {"cmd_vel_timeout": 0}],
        render_offscreen=False,
        **{"model.world": str(scenery), "model.pose": "-7 0 0.05"},
    )
    driver = Driver(env)
    assert driver.drive(6, 0.5, 0, 0)[0] == pytest.approx(-4, abs=0.1)
    assert 5.5 < driver.drive(21, 0.5, 0, 0)[0].real < 5.9


def test_a_sealed_room_stays_hollow():
    filled = np.ones((3, 3, 3), bool)
    filled[1, 1, 1] = False
    model = model_of_parts(shell(filled, *[[-2.1, -2, 2, 2.1]] * 3))
    assert ray(model, (0, 0, 0), (0, 0, -1), COLLIDING) == pytest.approx(2, abs=1e-3)


@pytest.mark.parametrize("holes", [0, 1], ids=["by CoACD", "by cuts"])
def test_parts_keep_to_a_curved_surface_and_are_the_same_each_time(holes):
    ring = np.array(trimesh.creation.torus(0.1, 0.03, 16, 8).triangles)[holes:]
    parts, tolerance = decompose(ring, lambda share: None)
    points = np.vstack([(part[:, None] + part).reshape(-1, 3) / 2 for part in parts])
    from_core = np.hypot(np.hypot(points[:, 0], points[:, 1]) - 0.1, points[:, 2])
    assert tolerance < 0.002
    assert from_core.max() < 0.03 + 0.002 + 2 * tolerance  # Its facets cut 2 mm into the hole.
    assert np.array_equal(np.vstack(parts), np.vstack(decompose(ring, lambda share: None).parts))


def test_too_many_parts_are_made_coarser(monkeypatch):
    monkeypatch.setattr(limits, "CONVEX_PARTS", 20)
    box = trimesh.creation.box((0.1, 0.1, 0.1)).triangles
    row = np.vstack([box + np.array([0.2 * number, 0, 0]) for number in range(40)])
    parts, tolerance = decompose(row, lambda share: None)
    assert len(parts) <= 20
    assert 0.015 < tolerance < 0.5
    assert np.ptp(np.vstack(parts)[:, 0]) == pytest.approx(7.9, abs=0.01)


class NoChildren(Containment):
    def run(self, subject, job):
        assert job.module != "decomposition"
        return super().run(subject, job)


def test_progress_is_logged_and_the_second_load_takes_the_cache(write, make_env, caplog):
    path = write("bin.xml", BIN_MJCF.replace("2 2 2", "3 3 3"))
    with caplog.at_level(logging.INFO, "mujoco_ros"):
        make_env(path, **{"model.decompose": ["bin"]})
    assert "finding the convex parts of mesh 1 of 1, 'tub'" in caplog.text
    model, _ = compiled(ModelSource(path), NoChildren(), decompose=["bin"])
    assert (model.geom_group == 3).sum() == 5


def test_a_convex_mesh_is_left_as_it_is(write):
    write("tub.stl", stl(trimesh.creation.icosphere(2, 0.1).triangles))
    model, _ = compiled(ModelSource(write("bin.xml", BIN_MJCF)), NoChildren(), decompose=["*"])
    assert model.ngeom == 2


def test_a_missing_extra_is_named(write, monkeypatch):
    folder = write("lacking/scipy.py", "raise ImportError('no scipy')").parent
    monkeypatch.syspath_prepend(os.fspath(folder))
    with pytest.raises(ModelError, match="the `concave` extra: pip install"):
        compiled(ModelSource(write("bin.xml", BIN_MJCF.replace("2 2 2", "4 4 4"))), decompose=["*"])
