"""The laser's rays, against mj_ray. This needs none of the C++ modules, so any MuJoCo will do."""

import math

import mujoco
import numpy as np
import pytest

from mujoco_ros_plugins.rays import cast_rays

SCENE = """<mujoco><default><default class="visual"><geom contype="0" conaffinity="0"/></default></default>
<asset><material name="paint"/></asset>
<worldbody>
  <geom name="housing" size="0.05" material="paint"/>
  <body name="post" pos="2 0 0">
    <freejoint/><geom name="post" size="0.1"/>
    <geom name="sign" class="visual" type="box" size="0.1 0.5 0.5" pos="0 2 0"/>
  </body>
  <body pos="-2 0 0" euler="0 0 90">
    <freejoint/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>
    <geom name="off_centre" size="0.3" pos="1.5 0 0"/>
  </body>
  <body pos="0 -3 0"><geom name="ghost" class="visual" size="0.4"/></body>
</worldbody></mujoco>"""
ANGLES = np.radians(np.arange(360) + 0.5)
DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES), np.zeros(360)], axis=1)
GROUPS = np.ones(mujoco.mjNGROUP, np.uint8)


@pytest.fixture
def model():
    return mujoco.MjModel.from_xml_string(SCENE)


def scan(model):
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    housing = np.array([model.geom("housing").id])
    return cast_rays(
        model, data, np.zeros(3), DIRECTIONS, groups=GROUPS, ignored_body=-1, ignored_geoms=housing
    )


def one_by_one(model):
    """The distances, and the geoms that were hit, without the world's."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    distances, seen = [], set()
    geom = np.zeros(1, np.int32)
    for direction in DIRECTIONS:
        distance = mujoco.mj_ray(model, data, np.zeros(3), direction, GROUPS, True, 0, geom)
        distances.append(distance if distance >= 0 else math.inf)
        if distance >= 0:
            seen.add(model.geom(geom[0]).name)
    return distances, seen


def test_rays_hit_visual_geoms_and_colliding_ones(model):
    expected, seen = one_by_one(model)
    assert seen == {"post", "sign", "off_centre", "ghost"}
    np.testing.assert_allclose(scan(model), expected)


def test_rays_hit_a_body_whose_collision_tree_was_dropped_after_an_edit(model):
    post = model.geom("post")
    post.size[0] = 0.7
    post.pos[1] = -1
    model.geom_rbound[post.id] = 0.7
    model.geom_aabb[post.id, 3:] = 0.7
    model.geom_sameframe[post.id] = 0
    model.body_bvhadr[model.body("post").id] = -1
    expected, seen = one_by_one(model)
    assert "post" in seen
    np.testing.assert_allclose(scan(model), expected)


def test_the_model_is_as_before(model):
    before = model.__getstate__()
    scan(model)
    assert model.__getstate__() == before
