"""`ackermann_drive` and `planar_move`, and the limits that all bases take."""

import cmath
import math

import numpy as np
import pytest
from support.bases import CORNERS, WHEELBASE, Driver, car, trolley
from support.models import mjcf, qpos_of
from support.robots import joint, link, two_wheeler, urdf

from mujoco_ros import ConfigError, Pose, RequestError

STEERED = {"type": "ackermann_drive", "steering_joint_names": ["steer_left", "steer_right"]}
REAR = STEERED | {"left_wheel_names": "rear_left", "right_wheel_names": "rear_right"}
FRONT = STEERED | {"left_wheel_names": "front_left", "right_wheel_names": "front_right"}
PLANAR = {"type": "planar_move"}
DIFFERENTIAL = {"type": "diff_drive", "left_wheel_names": "left", "right_wheel_names": "right"}
BRICK = urdf(link("base_link", 3, 0.03, shape='<box size="0.3 0.3 0.1"/>'))


@pytest.fixture
def driver_of(make_env, write):
    def driver_of(robot, plugin, **model):
        plugins = [{"cmd_vel_timeout": 0} | plugin]
        path = write("base.urdf", robot)
        config = {f"model.{key}": value for key, value in model.items()}
        env = make_env(path, MujocoPlugins=plugins, render_offscreen=False, **config)
        env.step(50)
        return Driver(env)

    return driver_of


def arc(velocity, turn, seconds):
    return (
        velocity * (cmath.exp(1j * turn * seconds) - 1) / (1j * turn)
        if turn
        else velocity * seconds
    )


@pytest.mark.parametrize("plugin", [REAR, FRONT], ids=["rear", "front"])
@pytest.mark.parametrize(("forward", "turn"), [(0.4, 0.4), (-0.4, 0.3)])
def test_a_car_drives_its_arc_and_its_odometry_agrees(driver_of, plugin, forward, turn):
    driver = driver_of(car(), plugin)
    place, angle = driver.drive(5, forward, turn)
    swing = WHEELBASE / 2 * (cmath.exp(5j * turn) - 1)
    assert abs(place - (arc(forward, turn, 5) + swing)) < 0.04
    assert angle == pytest.approx(5 * turn, rel=0.02)
    assert abs(driver.odometry() - place) < 0.02


@pytest.mark.parametrize(
    ("settings", "turn"), [({"max_steering_angle": 0.3}, 9.0), ({"angular_is_steering": True}, 0.3)]
)
def test_a_car_turns_as_its_steering_angle_says(driver_of, settings, turn):
    _, angle = driver_of(car(), REAR | settings).drive(4, 0.5, turn)
    assert angle == pytest.approx(2 * math.tan(0.3) / WHEELBASE, rel=0.02)


def test_a_car_that_faces_along_y_drives_that_way(driver_of):
    mount = joint("mount", "top", "base_link", "fixed").replace(
        "<origin ", '<origin rpy="0 0 -1.5707963" '
    )
    driver = driver_of(car('<link name="top"/>', mount), REAR)
    place, _ = driver.drive(2, 0.4, 0.4)
    swing = WHEELBASE / 2 * (cmath.exp(0.8j) - 1)
    assert abs(place - -1j * (arc(0.4, 0.4, 2) + swing)) < 0.03
    assert abs(driver.odometry() - place) < 0.02


def test_a_wheel_is_refused_as_a_steering_joint(driver_of):
    with pytest.raises(ConfigError, match="steering_joint_names must be hinges about"):
        driver_of(car(), REAR | {"steering_joint_names": "front_left"})


@pytest.mark.parametrize("robot", [trolley(), BRICK], ids=["wheels", "no wheels"])
@pytest.mark.parametrize(("velocity", "turn"), [(0.5j, 0), (0, 1.5), (0.4 - 0.3j, 1)])
def test_a_holonomic_base_follows_its_command(driver_of, robot, velocity, turn):
    driver = driver_of(robot, PLANAR)
    place, angle = driver.drive(3, velocity.real, turn, velocity.imag)
    assert abs(place - arc(velocity, turn, 3)) < 0.02
    assert angle == pytest.approx(3 * turn, rel=0.01, abs=0.005)
    assert abs(driver.odometry() - place) < 0.005


@pytest.mark.parametrize("robot", [trolley(), BRICK], ids=["wheels", "no wheels"])
@pytest.mark.parametrize("speed", [1, 50])
def test_a_thin_wall_stops_it_and_it_stays_on_the_ground(driver_of, write, robot, speed):
    wall = '<geom type="plane" size="0 0 1"/><geom type="box" size="0.01 9 1" pos="1 0 1"/>'
    driver = driver_of(robot, PLANAR, world=str(write("room.xml", mjcf(wall))))
    driver.command(speed)
    poses = []
    for _ in range(100):
        driver.env.step(10)
        poses.append(qpos_of(driver.env)[:3])
    assert np.max(poses, axis=0)[0] < 0.9
    assert np.max(poses, axis=0)[2] < 0.1
    assert poses[-1][0] > 0.78
    assert driver.drive(1, -0.5)[0].real == pytest.approx(poses[-1][0] - 0.5, abs=0.03)


def test_it_presses_on_a_wall_with_its_most_force_until_it_is_told_to_stand(driver_of, write):
    wall = '<geom type="plane" size="0 0 1"/><geom type="box" size="0.1 9 1" pos="0.6 0 0"/>'
    driver = driver_of(BRICK, PLANAR, world=str(write("room.xml", mjcf(wall))))
    for speed, force in ((0.5, 3 * 4.0), (0.0, 0.0)):
        driver.drive(1.5, speed)
        with driver.env.locked() as (_, data):
            assert -data.qfrc_constraint[0] == pytest.approx(force, abs=2)


def test_it_falls_and_its_odometry_does_not_tell_where_it_was_put(driver_of):
    driver = driver_of(trolley(), PLANAR)
    driver.env.set_body_state("base_link", pose=Pose((3, 4, 2), (0, 0, 0, 1)))
    driver.env.step(200)
    assert qpos_of(driver.env)[2] == pytest.approx(2 - 9.81 * 0.4**2 / 2, abs=0.01)
    place, _ = driver.drive(2, 0.5)
    assert abs(place - (2 + 4j)) < 0.02
    assert abs(driver.odometry() - 1) < 0.02


def test_it_stays_parked_on_a_slope(driver_of):
    driver, slope = driver_of(trolley(), PLANAR), math.radians(20)
    driver.env.set_gravity([9.81 * math.sin(slope), 0, -9.81 * math.cos(slope)])
    start, _ = driver.drive(1)
    assert abs(driver.drive(3)[0] - start) < 1e-4


def test_mecanum_wheels_turn_as_their_kinematics_say(driver_of):
    driver = driver_of(trolley(), PLANAR | {"mecanum_wheel_names": list(CORNERS)})
    driver.drive(0.5, 0.3, 0.5, 0.1)
    swing = 0.5 * (0.12 + 0.15)
    expected = [0.2 - swing, 0.4 + swing, 0.4 - swing, 0.2 + swing]
    with driver.env.locked() as (_, data):
        assert 0.05 * data.qvel[6:] == pytest.approx(expected, abs=1e-3)


def test_a_fixed_base_is_refused(driver_of):
    with pytest.raises(ConfigError, match="the base is fixed"):
        driver_of(BRICK, PLANAR, base="fixed")


@pytest.mark.parametrize(
    "limits",
    [{"linear": {"max_acceleration": 0.25}}, {"max_wheel_acceleration": 0.25}],
    ids=["base", "wheel"],
)
def test_speed_and_acceleration_are_limited(driver_of, limits):
    driver = driver_of(two_wheeler(), DIFFERENTIAL | limits | {"linear.max_velocity": 0.5})
    assert driver.drive(3, 2.0)[0].real == pytest.approx(0.25 * 2**2 / 2 + 0.5, abs=0.01)
    with pytest.raises(RequestError, match="finite"):
        driver.command(math.nan)


@pytest.mark.parametrize(
    ("robot", "plugin"),
    [(car(), REAR), (trolley(), PLANAR), (two_wheeler(), DIFFERENTIAL)],
    ids=["car", "holonomic", "differential"],
)
def test_a_reset_and_a_saved_state_repeat_to_the_last_bit(driver_of, robot, plugin):
    driver = driver_of(robot, plugin | {"cmd_vel_timeout": 0.6, "linear.max_acceleration": 1})
    env = driver.env

    def start():
        env.reset()
        driver.command(0.5, 0.4, 0.2)
        env.step(103)

    def finish():
        env.step(400)
        return list(qpos_of(env)), driver.odometry()

    start()
    saved = env.save_state()
    first = finish()
    assert abs(first[1]) > 0.1
    driver.drive(0.5, -0.2)
    env.restore_state(saved)
    assert finish() == first
    start()
    assert finish() == first


def test_a_spawn_does_not_disturb_it(driver_of):
    driver = driver_of(trolley(), PLANAR)
    driver.drive(1, 0, 0, 0.5)
    driver.env.spawn(BRICK, "brick", pose=Pose((5, 0, 0.05)))
    assert abs(driver.drive(1, 0, 0, 0.5)[0] - 1j) < 0.02


def test_driven_wheels_without_grip_get_a_warning(driver_of, caplog):
    ice = [f'<gazebo reference="{name}_tyre"><mu1>0.01</mu1></gazebo>' for name in CORNERS]
    driver_of(trolley(*ice), PLANAR | {"mecanum_wheel_names": list(CORNERS)})
    assert "spin in place" not in caplog.text
    sides = {"left_wheel_names": "rear_left", "right_wheel_names": "rear_right"}
    driver_of(trolley(*ice), DIFFERENTIAL | sides)
    assert "wheels rear_left, rear_right have a friction below" in caplog.text
