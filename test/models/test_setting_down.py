"""Where a floating URDF starts."""

import logging
import math

import numpy as np
import pytest
from support.models import mjcf, qpos_of
from support.urdf import INERTIAL

FOOT = (
    '<collision><origin xyz="{} {} -0.4"/><geometry><sphere radius="0.03"/></geometry></collision>'
)
FEET = "".join(FOOT.format(x, y) for x in (-0.2, 0.2) for y in (-0.1, 0.1))
STOOL = f'<robot name="stool"><link name="body">{INERTIAL}{FEET}</link></robot>'
PLANE = '<geom type="plane" size="0 0 1"/>'
HILL = (
    '<asset><hfield name="hill" nrow="2" ncol="2" size="2 2 0.5 0.1" elevation="0 1 0 1"/></asset>'
)
BIPED = f"""<robot name="biped"><link name="body">{INERTIAL}</link>
  <link name="left">{INERTIAL}{FOOT.format(0, 0.1)}</link>
  <link name="right">{INERTIAL}{FOOT.format(0, -0.1)}</link>
  <joint name="hip" type="revolute"><parent link="body"/><child link="left"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="50" velocity="1"/></joint>
  <joint name="twin" type="revolute"><parent link="body"/><child link="right"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="50" velocity="1"/><mimic joint="hip" multiplier="-1"/></joint>
  <ros2_control name="c" type="system"><joint name="hip"><command_interface name="position"/>
    <state_interface name="position"><param name="initial_value">0.5</param></state_interface>
  </joint></ros2_control></robot>"""


@pytest.fixture
def load(make_env, write):
    def load(urdf=STOOL, world=None, initial=None, **model):
        if world is not None:
            model["world"] = str(write("world.xml", world))
        return make_env(
            write("robot.urdf", urdf),
            initial_joint_positions={"joint_map": initial or {}},
            **{f"model.{key}": value for key, value in {"base": "floating", **model}.items()},
        )

    return load


def height(env):
    return env.get_body_state("body").pose.position[2]


@pytest.mark.parametrize(
    ("world", "ground"),
    [
        (None, 0),
        (mjcf(PLANE), 0),
        (mjcf('<geom type="plane" size="0 0 1" pos="0 0 -7"/>'), -7),
        (mjcf(PLANE + '<geom type="box" size="1 1 0.3"/>'), 0.3),
        (mjcf('<geom type="box" size="1 1 0.01" pos="0 0 2"/>'), 2.01),
        (mjcf(PLANE + '<geom type="box" size="5 5 0.1" pos="0 0 2"/>'), 0),
        (mjcf(PLANE + '<geom type="box" size="1 1 0.3" contype="0" conaffinity="0"/>'), 0),
    ],
    ids=["default", "plane", "pit", "platform", "upstairs", "ceiling", "picture"],
)
def test_it_stands_on_the_ground_from_the_start(load, caplog, world, ground):
    env = load(world=world)
    assert height(env) == pytest.approx(ground + 0.43, abs=1e-6)
    for _ in range(20):
        env.step(10)
        assert height(env) == pytest.approx(ground + 0.43, abs=1e-3)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_its_uphill_feet_touch_a_height_field(load):
    env = load(world=mjcf('<geom type="hfield" hfield="hill"/>', HILL))
    slope = 0.5 / 4
    centre_of_foot = 0.25 + 0.2 * slope + 0.03 * math.hypot(1, slope)
    assert height(env) == pytest.approx(centre_of_foot + 0.4, abs=1e-4)


@pytest.mark.parametrize("world", [None, mjcf(PLANE)], ids=["default", "world"])
@pytest.mark.parametrize(("initial", "angle"), [({}, 0.5), ({"hip": 1.0}, 1.0), ({"hip": 0}, 0)])
def test_it_stands_on_legs_that_start_bent(load, world, initial, angle):
    env = load(BIPED, world, initial)
    assert height(env) == pytest.approx(0.4 * math.cos(angle) + 0.03, abs=1e-6)


def test_a_robot_drawn_above_the_floor_comes_down(load):
    assert height(load(STOOL.replace("-0.4", "0.4"))) == pytest.approx(-0.37)


def test_a_scaled_robot_stands_too(load):
    assert height(load(scale=2)) == pytest.approx(0.86)


def test_a_keyframe_of_the_world_leaves_it_standing(load):
    env = load(world=mjcf(PLANE, '<keyframe><key name="noon" time="12"/></keyframe>'))
    with env.locked() as (model, _):
        assert model.key_qpos[0, 2] == pytest.approx(0.43)


def test_a_pose_of_zeros_is_a_pose_and_the_floor_gives_way(load):
    env = load(pose="0 0 0")
    np.testing.assert_array_equal(qpos_of(env), [0, 0, 0, 1, 0, 0, 0])
    with env.locked() as (model, _):
        assert model.geom("floor").pos[2] == pytest.approx(-0.43)


def test_a_pose_counts_in_a_world(load):
    assert height(load(world=mjcf(PLANE), pose="0 0 2")) == 2


def test_a_world_without_ground_is_reported(load, caplog):
    assert height(load(world=mjcf(""))) == 0
    assert "finds no ground to rest on" in caplog.text


def test_an_initial_position_that_does_not_fit_is_still_refused(load):
    with pytest.raises(ValueError, match="needs 1 number, not 2"):
        load(BIPED, initial={"hip": [1, 2]})
