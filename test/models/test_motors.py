"""A URDF's motors, against closed forms."""

import json
import math

import mujoco
import numpy as np
import pytest
from support import robots
from support.models import INTEGRATORS, mjcf, qpos_of
from support.robots import joint, link, pendulum, ros2_control

from mujoco_ros import ConfigError, JointTarget, Pose, UnknownNameError
from mujoco_ros.cli import check

GRAVITY_TORQUE, INERTIA = 39.24, 2.1
LEVEL = {"axis": "0 0 1"}
OPTIONS = [{"integrator": name} for name in INTEGRATORS]
OPTIONS += [{"noslip_iterations": 3}, {"timestep": 0.01}, {"timestep": 0.0005}, {"solver": "pgs"}]
OPTIONS += [{"solver": "cg"}, {"frictionloss_disabled": True}, {"constraint_disabled": True}]


@pytest.fixture
def robot(make_env, write):
    def robot(text, **config):
        return make_env(write("robot.urdf", text), render_offscreen=False, **config)

    return robot


def run(env, seconds, **commands):
    """The first joint's positions, velocities and efforts, after each step."""
    steps = round(seconds / env.runtime_options.timestep)
    seen = [
        env.step_and_observe(1, **commands),
        *(env.step_and_observe(1) for _ in range(steps - 1)),
    ]
    return np.array([(one.position[0], one.velocity[0], one.effort[0]) for one in seen]).T


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_it_holds_and_moves_within_its_limits_under_any_options(robot, options):
    env = robot(pendulum(velocity=0.5), **options)
    positions, _, efforts = run(env, 0.3)
    assert abs(positions).max() < 1e-4
    assert efforts[-1] == pytest.approx(-GRAVITY_TORQUE, rel=1e-3)
    positions, velocities, efforts = run(env, 1.2, joints={"j": 0.4})
    assert velocities.max() == pytest.approx(0.5, rel=0.02)
    assert abs(efforts).max() <= 80 * (1 + 1e-9)
    assert positions.max() < 0.4 + 1e-4
    assert positions[-1] == pytest.approx(0.4, abs=1e-4)


def test_a_weak_motor_brakes_in_time(robot):
    positions, *_ = run(robot(pendulum(effort=5, velocity=50, **LEVEL)), 3, joints={"j": 1.5})
    assert positions.max() == pytest.approx(1.5, abs=1e-4)


def test_a_velocity_is_limited_and_ends_at_the_stop(robot):
    positions, velocities, _ = run(robot(pendulum()), 2, joints={"j": JointTarget(velocity=-30)})
    assert velocities.min() == pytest.approx(-2, rel=0.02)
    assert positions.min() == pytest.approx(-2, abs=1e-4)


def test_a_light_link_holds_its_whole_effort(robot):
    env = robot(pendulum(0.001, 1e-7, "0 0 0", effort=50))
    with env.locked() as (_, data):
        data.qfrc_applied[0] = 49
    assert abs(env.step_and_observe(500).position[0]) < 1e-4


def test_it_gives_way_past_its_effort_and_comes_back_without_winding_up(robot):
    env = robot(pendulum(effort=10, **LEVEL))
    env.apply_wrench("arm", torque=(0, 0, 12.1), duration=0.5)
    positions, _, efforts = run(env, 0.5)
    assert positions[-1] == pytest.approx(0.5 * 1.0 * 0.5**2, rel=0.01)
    assert efforts[-2] == pytest.approx(-10)
    positions, *_ = run(env, 2)
    assert positions.min() > -1e-4
    assert abs(positions[-1]) < 1e-4


def test_an_effort_meets_the_files_inertia_damping_and_friction(robot):
    env = robot(pendulum(more='<dynamics damping="3" friction="1"/>', **LEVEL))
    held = env.step_and_observe(500, joints={"j": JointTarget(effort=0.9)})
    assert abs(held.position[0]) < 1e-4
    seen = env.step_and_observe(500, joints={"j": JointTarget(effort=3)})
    assert seen.velocity[0] == pytest.approx(2 / 3 * -math.expm1(-3 / INERTIA), rel=0.01)
    assert seen.effort[0] == pytest.approx(3)


def test_a_heavily_damped_joint_reaches_its_speed_at_once_and_reports_the_cost(robot):
    env = robot(pendulum(0.01, 1e-6, "0 0 0", more='<dynamics damping="2" friction="0.5"/>'))
    seen = env.step_and_observe(3, joints={"j": JointTarget(velocity=1)})
    assert seen.velocity[0] == pytest.approx(1, rel=1e-3)
    assert seen.effort[0] == pytest.approx(2.5, rel=1e-3)


@pytest.mark.parametrize("options", [{}, {"integrator": "rk4"}, {"noslip_iterations": 3}], ids=str)
@pytest.mark.parametrize("ratio", [0, 0.2, 0.9])
def test_an_impedance_swings_as_its_closed_form(robot, ratio, options):
    frequency = 5
    target = JointTarget(0.5, kp=INERTIA * frequency**2, kd=2 * ratio * frequency * INERTIA)
    positions, *_ = run(robot(pendulum(**LEVEL), **options), 1, joints={"j": target})
    time, damped = np.arange(1, 501) * 0.002, frequency * math.sqrt(1 - ratio**2)
    swing = np.cos(damped * time) + ratio * frequency / damped * np.sin(damped * time)
    expected = 0.5 * (1 - np.exp(-ratio * frequency * time) * swing)
    np.testing.assert_allclose(positions, expected, atol=0.005)


def test_a_policys_gains_are_stable_on_a_link_of_any_weight(robot):
    env = robot(pendulum(0.01, 1e-6, "0 0 0"))
    seen = env.step_and_observe(500, joints={"j": JointTarget(0.5, effort=1, kp=100, kd=5)})
    assert seen.position[0] == pytest.approx(0.51, abs=1e-5)


def test_a_stop_bears_the_whole_effort(robot):
    env = robot(pendulum(0.01, 1e-5, "0 0 0", more='<dynamics damping="5"/>'))
    seen = env.step_and_observe(500, joints={"j": JointTarget(effort=80)})
    assert seen.position[0] == pytest.approx(2, abs=1e-4)


def test_the_actuators_control_is_the_position_target(robot):
    env = robot(pendulum())
    env.step_and_observe(10, joints={"j": JointTarget(velocity=1)})
    assert env.step_and_observe(500, actuators={"j": 0.3}).position[0] == pytest.approx(
        0.3, abs=1e-4
    )
    with env.locked() as (model, data):
        assert model.dof_armature[0] == 0
        data.actuator("j").ctrl = -0.2
    assert env.step_and_observe(500).position[0] == pytest.approx(-0.2, abs=1e-4)


def test_sensors_read_the_motors_force(robot):
    sensors = '<jointactuatorfrc name="torque" joint="j"/>'
    env = robot(pendulum(extra=f"<mujoco><sensor>{sensors}</sensor></mujoco>"))
    assert env.step_and_observe(100).sensors["torque"][0] == pytest.approx(-GRAVITY_TORQUE)


def test_a_mimic_starts_where_its_leader_does(robot):
    env = robot(robots.linkage_hand(50), initial_joint_positions={"joint_map": {"grip": 0.3}})
    assert env.step_and_observe(0).position.tolist() == [0, 0.3, -0.3, 0.3, -0.3]


KINDS = {
    "position": {"joints": {"j": 0.5}},
    "velocity": {"joints": {"j": JointTarget(velocity=1)}},
    "effort": {"joints": {"j": JointTarget(effort=2)}},
    "impedance": {"joints": {"j": JointTarget(0.5, kp=30, kd=3)}},
    "actuator": {"actuators": {"j": 0.5}},
}
SERVO = mjcf(
    '<body><joint name="j"/><geom size="0.1"/></body>',
    '<actuator><position name="j" joint="j" kp="50" kv="2"/></actuator>',
)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", ["urdf", "mjcf"])
def test_a_delay_shifts_every_kind_of_command_and_no_more(robot, make_env, model, kind):
    def make(**config):
        return robot(pendulum(**LEVEL), **config) if model == "urdf" else make_env(SERVO, **config)

    at_once, *_ = run(make(), 0.1, **KINDS[kind])
    late, *_ = run(make(**{"model.joints.j.delay": 0.05}), 0.15, **KINDS[kind])
    assert not late[:25].any()
    assert late[25:].tolist() == at_once.tolist()


@pytest.mark.parametrize("kind", ["position", "effort", "impedance", "actuator"])
def test_an_actuators_own_delay_holds_for_every_kind_of_command(make_env, kind):
    env = make_env(
        SERVO.replace('kp="50" kv="2"', 'delay="0.05" nsample="30"').replace("<position", "<motor")
    )
    positions, *_ = run(env, 0.1, **KINDS[kind])
    assert positions.nonzero()[0][0] == 25


@pytest.mark.parametrize("kind", ["position", "actuator"])
def test_interpolation_spreads_a_new_target_over_its_time(robot, kind):
    env = robot(pendulum(0.1, 0.01, **LEVEL), **{"model.joints.*.interpolate": 1})
    run(env, 0.25, **KINDS[kind])
    positions, velocities, _ = run(env, 1, **KINDS[kind])  # A repeated command changes nothing.
    assert velocities[:300] == pytest.approx(0.5, rel=0.01)
    assert positions[-1] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(("kind", "halfway"), [("velocity", (1, 0.5)), ("effort", (2, 1.0))])
def test_interpolation_spreads_a_velocity_or_an_effort(robot, kind, halfway):
    env = robot(pendulum(**LEVEL), **{"model.joints.j.interpolate": 0.4})
    quantity, expected = halfway
    assert run(env, 0.2, **KINDS[kind])[quantity, -1] == pytest.approx(expected, rel=0.02)


def test_interpolation_from_a_position_to_an_effort_keeps_the_load(robot):
    env = robot(pendulum(), **{"model.joints.j.interpolate": 0.2})
    run(env, 0.1)
    positions, *_ = run(env, 0.3, joints={"j": JointTarget(effort=-GRAVITY_TORQUE)})
    assert abs(positions).max() < 1e-4


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("kp", [800, 20_000, 1e7])
def test_a_spring_without_damping_gains_no_energy(robot, integrator, kp):
    env = robot(pendulum(effort=1e6, **LEVEL), integrator=integrator)
    positions, *_ = run(env, 2, joints={"j": JointTarget(0.005, kp=kp, kd=0)})
    assert abs(positions[-250:] - 0.005).max() < 0.005 * 1.05


def test_a_position_that_comes_with_a_velocity_is_not_left_far_behind(robot):
    env = robot(pendulum(effort=20, **LEVEL))
    positions, *_ = run(env, 4, joints={"j": JointTarget(0.3, 1.0)})
    assert positions[-100:] == pytest.approx(0.3 + 0.01 * 1.0, abs=1e-4)


def test_settings_override_a_urdf_and_a_name_wins_over_a_glob(robot):
    joints = {
        "j": {"velocity": 0.25},
        "*": {"velocity": 9, "effort": 50, "damping": 4, "armature": 1},
    }
    env = robot(pendulum(), **{"model.joints": joints})
    _, velocities, efforts = run(env, 0.3, joints={"j": -1})
    assert velocities.min() == pytest.approx(-0.25, rel=0.01)
    assert efforts.min() == pytest.approx(-50)
    with env.locked() as (model, _):
        assert (model.dof_damping[0], model.dof_armature[0]) == (4, 1)


def test_settings_override_mjcf(make_env):
    slow = make_env(SERVO, **{"model.joints": {"j": {"velocity": 0.5, "effort": 0.2}}})
    _, velocities, efforts = run(slow, 1, joints={"j": 1})
    assert velocities[-1] == pytest.approx(0.5, rel=0.02)
    assert efforts.max() <= 0.2
    limp = make_env(SERVO, **{"model.joints": {"j": {"passive": True}}})
    assert limp.step_and_observe(100, actuators={"j": 1}).position[0] == 0
    bare = mjcf('<body><joint name="j" axis="0 1 0"/><geom size="0.1" pos="1 0 0"/></body>')
    held = make_env(bare, **{"model.joints": {"j": {"passive": False}}})
    assert abs(held.step_and_observe(500).position[0]) < 1e-4


def test_wrong_joint_settings_are_named(robot):
    with pytest.raises(UnknownNameError, match=r"model\.joints\.k\*: no such hinge or slide joint"):
        robot(pendulum(), **{"model.joints": {"k*": {"effort": 1}}})
    with pytest.raises(ConfigError, match=r"model\.joints\.j\.delay"):
        robot(pendulum(), **{"model.joints": {"j": {"delay": -1}}})


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_observing_changes_nothing_and_a_saved_state_continues_bit_for_bit(robot, integrator):
    config = {"integrator": integrator, "model.joints.*": {"delay": 0.02, "interpolate": 0.1}}
    watched, left = (robot(robots.linkage_hand(50), **config) for _ in range(2))
    for env in (watched, left):
        env.step_and_observe(20, joints={"swing": 1, "grip": JointTarget(0.5, kp=2, kd=0.1)})
        env.step_and_observe(5, actuators={"swing": -1})
    state = watched.save_state()
    for _ in range(100):
        watched.step_and_observe(1)
        qpos_of(watched)
    left.step(100)
    assert qpos_of(left).tolist() == qpos_of(watched).tolist()
    left.reset()
    left.restore_state(state)
    left.step(100)
    assert qpos_of(left).tolist() == qpos_of(watched).tolist()


def test_a_spawned_robot_has_motors_and_keeps_its_commands_through_a_spawn(make_env):
    env = make_env("<mujoco/>")
    env.spawn(pendulum(), "one")
    env.step_and_observe(50, joints={"one/j": 1})
    env.spawn(pendulum(), "two")
    assert env.step_and_observe(700).position == pytest.approx([1, 0], abs=1e-4)


def test_a_state_with_servos_opens_with_its_spawns_edits_and_options(robot, make_env):
    def scene(drives):
        env = robot(robots.two_wheeler(), **{"model.drives": drives}, MujocoPlugins=[drive])
        env.spawn(pendulum(), "arm", pose=Pose((3, 0, 0)))
        return env

    drive = {"type": "diff_drive", "left_wheel_names": "left", "right_wheel_names": "right"}
    old, new = scene("servo"), scene("motor")
    old.set_body_state("arm", mass=7)
    old.set_gravity((0, 0, -5))
    saved = old.step_and_observe(30, joints={"arm/j": 0.8, "left": JointTarget(velocity=1)})
    new.restore_state(old.save_state())
    assert new.step_and_observe(0).position.tolist() == saved.position.tolist()
    assert new.get_body_state("arm").mass == 7
    assert new.get_gravity() == (0, 0, -5)
    assert new.runtime_options.cone == mujoco.mjtCone.mjCONE_ELLIPTIC
    later = new.step_and_observe(700)
    assert later.position[2] == pytest.approx(0.8, abs=1e-4)
    assert later.velocity[0] == pytest.approx(1, abs=1e-3)
    with pytest.raises(ValueError, match=r"another model$"):
        new.restore_state(make_env(SERVO).save_state())


def test_check_says_which_joints_are_driven_and_why(write, capsys):
    parts = ['<link name="world"/>', ros2_control(lift="position", pole="")]
    for name, kind in (
        ("lift", "prismatic"),
        ("pole", "revolute"),
        ("fan", "continuous"),
        ("lid", "revolute"),
    ):
        parts += [
            link(name),
            joint(name, "world", name, kind, lower=-1, upper=1, effort=99, velocity=1),
        ]
    path = str(write("robot.urdf", robots.urdf(*parts)))
    check.main([path, "--json"])
    joints = json.loads(capsys.readouterr().out)["joints"]
    kinds = {name: role["kind"] for name, role in joints.items()}
    assert kinds == {"lift": "driven", "pole": "passive", "fan": "passive", "lid": "driven"}
    check.main([path])
    assert "joint 'pole': passive, as <ros2_control> lists it without" in capsys.readouterr().out


def test_a_passive_joint_falls(robot):
    seen = robot(pendulum(extra=ros2_control(j=""))).step_and_observe(50)
    assert seen.velocity[0] == pytest.approx(GRAVITY_TORQUE / INERTIA * 0.1, rel=0.01)
