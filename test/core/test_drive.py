import math

import mujoco
import numpy as np
import pytest
from support.models import INTEGRATORS, ZOO, mjcf, plain, qpos_of, state_of

from mujoco_ros import JointTarget, Pose

BARE = mjcf(
    '<body><joint name="j" axis="0 1 0" {}/><geom size="0.05" pos="0.2 0 0" mass="1"/></body>', "{}"
)


def test_a_command_without_gains_goes_to_the_joints_own_actuator(make_env):
    env = make_env(ZOO)
    env.step_and_observe(1, joints={"elbow": 0.7, "rail": JointTarget(effort=3)})
    with env.locked() as (_, data):
        assert data.ctrl.tolist() == [0, 0.7, 1.5]


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_the_law_replaces_the_actuators_at_every_step(make_env, integrator):
    env = make_env(ZOO, {"integrator": integrator}, render_offscreen=False)
    seen = env.step_and_observe(300, joints={"elbow": JointTarget(0.5, 0.1, 0.2, kp=30, kd=1)})
    model, data = plain(ZOO.replace('kp="500" kv="5"', 'kp="0" kv="0"'), integrator=integrator)
    for _ in range(300):
        data.qfrc_applied[1] = 0.2 + 30 * (0.5 - data.qpos[1]) + (0.1 - data.qvel[1])
        mujoco.mj_step(model, data)
    np.testing.assert_allclose(seen.position, data.qpos[:3], atol=1e-12)
    assert seen.effort[1] == pytest.approx(0.2 + 30 * (0.5 - data.qpos[1]) + 0.1 - data.qvel[1])
    with env.locked() as (live, live_data):
        assert not live.actuator_group.any() and not live_data.qfrc_applied.any()


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize(
    "joints",
    [
        {"elbow": JointTarget(0.5, effort=0.3, kp=40, kd=2)},
        {"rail": JointTarget(0.2)},
        {"elbow": JointTarget(0.5, max_effort=0.4), "rail": JointTarget(velocity=1, kd=3)},
    ],
)
def test_observing_a_driven_joint_changes_nothing(make_env, integrator, joints):
    left, watched = (
        make_env(ZOO, {"integrator": integrator}, render_offscreen=False) for _ in range(2)
    )
    expected = left.step_and_observe(60, joints=joints)
    watched.step_and_observe(0, joints=joints)
    for _ in range(20):
        watched.step(1)
        watched.get_body_state("cart")
        watched.step(1)
        watched.get_body_state("cart")
        watched.step_and_observe(0)
        seen = watched.step_and_observe(1)
    for field in ("position", "velocity", "effort"):
        assert getattr(seen, field).tobytes() == getattr(expected, field).tobytes()
    assert seen.sensors["accel"].tobytes() == expected.sensors["accel"].tobytes()


@pytest.mark.parametrize("timestep", [0.0005, 0.002, 0.01])
def test_default_gains_are_stable(make_env, timestep):
    env = make_env(BARE.format("", ""), {"timestep": timestep, "gravity": "0 0 0"})
    assert env.step_and_observe(500, joints={"j": 1.0}).position[0] == pytest.approx(1.0)
    assert env.step_and_observe(500, joints={"j": JointTarget(velocity=2)}).velocity[
        0
    ] == pytest.approx(2)


@pytest.mark.parametrize(
    ("joint", "actuator", "limit"),
    [
        ('actuatorfrcrange="-0.5 0.5"', "", 0.5),
        ("", '<actuator><motor joint="j" gear="2" ctrlrange="-0.2 0.2"/></actuator>', 0.4),
        (
            "",
            '<actuator><position joint="j" kp="50" gear="3" forcerange="-0.1 0.1"/></actuator>',
            0.3,
        ),
    ],
)
def test_forces_stay_within_the_effort_limit(make_env, joint, actuator, limit):
    env = make_env(BARE.format(joint, actuator))
    for target in (JointTarget(effort=100), JointTarget(9, kp=100), JointTarget(9)):
        assert env.step_and_observe(1, joints={"j": target}).effort[0] == pytest.approx(limit)
    assert env.step_and_observe(1, joints={"j": JointTarget(9, max_effort=0.1)}).effort[
        0
    ] == pytest.approx(0.1)


def test_commands_hold_until_replaced_and_an_actuator_command_takes_over(make_env):
    env = make_env(ZOO)
    env.step_and_observe(1, joints={"elbow": JointTarget(1.0, kp=200, kd=5)})
    assert env.step_and_observe(600, joints={"elbow": JointTarget()}).position[1] == pytest.approx(
        1, abs=0.01
    )
    assert env.step_and_observe(600, actuators={"elbow": -0.5}).position[1] == pytest.approx(
        -0.5, abs=0.01
    )


def test_a_mocap_target_may_be_given_in_a_bodys_frame(make_env):
    env = make_env(ZOO)
    env.step_and_observe(0, mocap={"target": Pose((0, 0, 1), frame="cart")})
    assert env.get_body_state("target").pose.position == (0, 1, 2) and env.time_ns == 1


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"joints": {"shoulder": 1.0, "knee": 1.0}}, "no such joint 'knee'"),
        ({"joints": {"socket": 1.0}}, "not a hinge or slide"),
        ({"joints": {"elbow": math.inf}}, "position must be finite"),
        ({"joints": {"elbow": JointTarget(1, kp=-1)}}, "kp must not be negative"),
        ({"actuators": {"elbow": math.nan}}, "ctrl must be finite"),
        ({"actuators": {"elbow": [1, 2]}}, "2 values for 1 actuator"),
        ({"mocap": {"box": Pose()}}, "not a mocap body"),
        ({"mocap": {"target": Pose(quaternion=(0, 0, 0, 0))}}, "quaternion is zero"),
        ({"cameras": ["ear"]}, "no such camera 'ear'"),
        ({"cameras": ["eye"] * 10_001}, "number of cameras.*10000"),
        ({"cameras": "ear"}, "no such camera 'ear'"),
        ({"joints": [0.1, 0.2]}, "joints maps names"),
        ({"joints": {"elbow": [1, 2]}}, "joints maps names"),
        ({"mocap": {"target": (0, 0, 1)}}, "a pose is given as Pose"),
    ],
)
def test_one_bad_part_refuses_the_whole_request(make_env, bad, message):
    env = make_env(ZOO)
    before = state_of(env)
    with pytest.raises(ValueError, match=message):
        env.step_and_observe(5, **{"joints": {"shoulder": 1.0}, "actuators": {"push": 1.0}, **bad})
    assert state_of(env) == before
    env.step(50)
    assert abs(qpos_of(env)[0]) < 0.1


def test_default_gains_stay_stable_where_the_inertia_collapses(make_env):
    link = '<geom type="capsule" size="0.01" fromto="0 0 0 0.5 0 0"/>'
    env = make_env(
        mjcf(
            f'<body><joint name="pan"/><geom size="0.02"/><body><joint name="lift" axis="0 1 0"/>{link}</body></body>'
        )
    )
    seen = env.step_and_observe(1000, joints={"pan": 0.1, "lift": -math.pi / 2})
    np.testing.assert_allclose(
        [*seen.position, *seen.velocity], [0.1, -math.pi / 2, 0, 0], atol=1e-4
    )
