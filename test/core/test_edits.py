from dataclasses import replace

import mujoco
import numpy as np
import pytest
from support.models import ZOO, mjcf, state_of

from mujoco_ros import Pose

TURNED = Pose((1.0, 2.0, 3.0), (0.5, 0.5, 0.5, 0.5))
PAIR = mjcf(
    '<geom type="plane" size="5 5 1"/><body name="pair" pos="0 0 1"><freejoint/>'
    '<geom name="a" type="{}" size="{}" pos="0.3 0 0" mass="1"/>'
    '<geom name="b" type="box" size="0.1 0.1 0.1" pos="-0.3 0.1 0" mass="3"/></body>'
)


@pytest.fixture
def env(make_env):
    return make_env(ZOO, render_offscreen=False)


def test_a_twist_round_trips_on_a_rotated_body_and_is_in_world_axes(env):
    env.set_gravity([0, 0, 0])
    env.set_body_state("box", pose=TURNED, twist=[1, 2, 3, 0, 0, 0.5])
    body = env.get_body_state("box")
    np.testing.assert_allclose(
        [*body.linear_velocity, *body.angular_velocity], [1, 2, 3, 0, 0, 0.5], atol=1e-12
    )
    assert body.pose == TURNED
    env.step(500)
    expected = np.empty(4)
    mujoco.mju_mulQuat(expected, [np.cos(0.25), 0, 0, np.sin(0.25)], TURNED.quaternion)
    np.testing.assert_allclose(env.get_body_state("box").pose.quaternion, expected, atol=1e-9)


def test_poses_in_another_frame_mocap_bodies_and_reset_qpos(env):
    env.set_body_state("target", pose=TURNED)
    env.set_body_state("box", pose=Pose((1, 0, 0), frame="target"))
    np.testing.assert_allclose(env.get_body_state("box").pose.position, [1, 3, 3])
    env.set_body_state("box", reset_qpos=True)
    assert env.get_body_state("box").pose.position == (1.5, 0, 0.4)
    with pytest.raises(ValueError, match="held by joints"):
        env.set_body_state("lower", pose=TURNED)


def test_a_fixed_body_can_be_moved_and_collides_there(make_env):
    shelf = '<body name="shelf" pos="5 0 0"><geom type="box" size="1 1 0.5"/></body>'
    env = make_env(
        mjcf(shelf + '<body name="ball" pos="0 0 1"><freejoint/><geom size="0.1"/></body>')
    )
    env.set_body_state("shelf", pose=Pose())
    env.step(1000)
    assert env.get_body_state("ball").pose.position[2] == pytest.approx(0.6, abs=0.002)


def test_a_wrench_acts_for_exactly_its_duration_on_the_new_mass(env):
    env.set_body_state("cart", mass=4)
    env.apply_wrench("cart", force=[8, 0, 0], duration=0.1)
    env.apply_wrench("cart", force=[4, 0, 0], duration=0.05)
    env.step(200)
    assert env.get_body_state("cart").linear_velocity[0] == pytest.approx(0.25, abs=1e-12)


def test_a_larger_box_collides_at_its_new_size_with_the_inertia_of_that_size(env):
    env.set_body_state("box", pose=Pose((3, 0, 1)))
    env.set_geom_properties("box", size=[0.2, 0.3, 0.4], friction=[0.5, 0.01, 0.001])
    env.step(1000)
    assert env.get_body_state("box").pose.position[2] == pytest.approx(0.4, abs=0.002)
    assert env.get_geom_properties("box").friction == (0.5, 0.01, 0.001)
    with env.locked() as (model, _):
        np.testing.assert_allclose(model.body("box").inertia, np.array([0.25, 0.2, 0.13]) / 3)


def test_a_reshaped_geom_behaves_as_if_compiled_so(make_env):
    edited, compiled = (
        make_env(PAIR.format("sphere", "0.05")),
        make_env(PAIR.format("cylinder", "0.2 0.4")),
    )
    edited.set_geom_properties("a", type=5, size=[0.2, 0.4])
    for env in (edited, compiled):
        env.step(600)
    np.testing.assert_allclose(
        *(env.get_body_state("pair").pose.position for env in (edited, compiled)), atol=1e-6
    )


def test_a_weld_can_be_switched_on_at_a_given_pose(env):
    (weld,) = env.get_eq_constraint_parameters(["grip"])
    assert (weld.type, weld.element1, weld.element2, weld.active) == (1, "target", "box", False)
    wanted = replace(weld, active=True, relpose=Pose((0.5, 0.0, 0.0)), solref=(0.01, 1.0))
    env.set_eq_constraint_parameters([wanted])
    env.step(1500)
    assert env.get_eq_constraint_parameters(["grip"]) == [wanted]
    np.testing.assert_allclose(env.get_body_state("box").pose.position, [0.5, -1, 1], atol=0.002)


@pytest.mark.parametrize(
    "bad",
    [
        {"name": "nothing"},
        {"polycoef": (1, 2)},
        {"solref": (0, 0)},
        {"type": 0},
        {"element1": "box"},
        {"element1": "shoulder"},
    ],
)
def test_one_bad_entry_in_a_batch_changes_nothing(env, bad):
    pin, gear = env.get_eq_constraint_parameters(["pin", "gear"])
    before = state_of(env)
    with pytest.raises(ValueError, match=r"nothing|gear"):
        env.set_eq_constraint_parameters(
            [replace(pin, active=True, anchor=(1, 1, 1)), replace(gear, **bad)]
        )
    with pytest.raises(ValueError, match="mass must be above 0"):
        env.set_geom_properties("box", size=[1, 1, 1], body_mass=-1)
    with pytest.raises(ValueError, match="mass must be above 0"):
        env.set_body_state("box", pose=TURNED, mass=0)
    assert state_of(env) == before


@pytest.mark.parametrize("constraint", ['connect anchor="0 0 0"', "weld"])
def test_what_hangs_from_a_fixed_body_moves_with_it(make_env, constraint):
    bodies = '<body name="hook" pos="0 0 1"/><body name="ball" pos="0 0 0.8"><freejoint/><geom size="0.05"/></body>'
    env = make_env(mjcf(bodies, f'<equality><{constraint} body1="hook" body2="ball"/></equality>'))
    env.set_body_state("hook", pose=Pose((0, 0, 1.3)))
    env.step(1000)
    assert env.get_body_state("ball").pose.position[2] == pytest.approx(1.1, abs=0.002)
