"""What the tags of Gazebo's drives make a robot do, without ROS."""

import math

import pytest
from support.bases import CORNERS, WHEELBASE, Driver, car, plugin_tag, trolley
from support.models import qpos_of
from support.robots import two_wheeler

SIDES = {"left_joint": "left", "right_joint": "right", "wheel_separation": 0.3}
DIFF_DRIVE = SIDES | {"wheel_radius": 0.05}
CLASSIC = SIDES | {"wheel_diameter": 0.1}
STEERING = {"left_steering_joint": "steer_left", "right_steering_joint": "steer_right"}
MECANUM = {f"{name.replace('rear', 'back')}_joint": name for name in CORNERS}


@pytest.fixture
def load(make_env, write):
    def load(robot, *tags):
        path = write("robot.urdf", robot.replace("</robot>", f"{''.join(tags)}</robot>"))
        return make_env(path, render_offscreen=False)

    return load


@pytest.mark.parametrize(
    "file", ["gz-sim-diff-drive-system", "libignition-gazebo-diff-drive-system.so"]
)
def test_diff_drive_keeps_to_its_limits_and_never_times_out(load, file):
    limits = {"max_velocity": 0.2, "max_linear_velocity": 0.5, "max_linear_acceleration": 0.5}
    driver = Driver(load(two_wheeler(), plugin_tag(file, **DIFF_DRIVE, **limits)))
    assert driver.drive(2, 9.0)[0].real == pytest.approx(0.25 + 0.5, abs=0.01)
    driver.drive(0.5)
    assert driver.drive(2, 0, 9.0)[1] == pytest.approx(0.4, abs=0.01)


def test_a_classic_wheel_has_no_more_torque_than_its_tag_says(load):
    tag = plugin_tag("libgazebo_ros_diff_drive.so", **CLASSIC, max_wheel_torque=0.05)
    moving_mass = 5.45 + 2 * 2e-4 / 0.05**2
    acceleration = 2 * 0.05 / 0.05 / moving_mass
    place, _ = Driver(load(two_wheeler(), tag)).drive(1, 2.0)
    assert place.real == pytest.approx(acceleration / 2, rel=0.03)


def test_the_tightest_turn_of_ackermann_steering(load):
    wheels = {
        "left_joint": ["front_left", "rear_left"],
        "right_joint": ["front_right", "rear_right"],
    }
    tag = plugin_tag("gz-sim-ackermann-steering-system", **wheels, **STEERING, wheel_radius=0.05)
    _, angle = Driver(load(car(), tag)).drive(3, 0.5, 9.0)
    assert angle == pytest.approx(1.5 / (WHEELBASE / math.sin(0.5)), rel=0.02)


def test_classic_ackermann_takes_a_steering_angle_and_turns_the_same_way_in_reverse(load):
    wheels = {f"{name}_joint": name for name in CORNERS}
    tag = plugin_tag("libgazebo_ros_ackermann_drive.so", **wheels, **STEERING, max_speed=0.5)
    driver = Driver(load(car(), tag))
    driver.drive(0.5, -2.0, 0.3)  # It gathers speed.
    _, angle = driver.drive(3, -2.0, 0.3)
    assert angle == pytest.approx(1.5 * math.tan(0.3) / WHEELBASE, rel=0.02)


def test_mecanum_drive_moves_sideways(load):
    tag = plugin_tag("gz-sim-mecanum-drive-system", **MECANUM, wheel_radius=0.05, max_velocity=0.3)
    assert abs(Driver(load(trolley(), tag)).drive(2, 0, 0, 1.0)[0] - 0.6j) < 0.01


@pytest.mark.parametrize("publisher_first", [False, True])
@pytest.mark.parametrize(
    ("asked", "topics", "drive_has_tf"),
    [
        ({}, ("odom", "odom/true"), True),
        ({"odom_topic": "/odom", "tf_topic": "/tf"}, ("odom/wheels", "odom"), False),
    ],
)
def test_a_drive_and_an_odometry_publisher_share_no_topic_and_no_frame(
    load, publisher_first, asked, topics, drive_has_tf
):
    tags = [
        plugin_tag("gz-sim-diff-drive-system", **DIFF_DRIVE),
        plugin_tag("gz-sim-odometry-publisher-system", **asked),
    ]
    env = load(two_wheeler(), *(reversed(tags) if publisher_first else tags))
    settings = env._server.loader.scene.host.settings()
    drive, truth = settings["diff_drive"], settings["true_odometry"].true_odometry["base"]
    assert (drive.odom_topic, truth.topic) == topics
    assert (drive.enable_odom_tf, truth.publish_tf) == (drive_has_tf, not drive_has_tf)


@pytest.mark.parametrize(
    ("fault", "warning"),
    [
        ({"left_joint": "lift"}, "no such joint 'lift'"),
        ({"left_joint": "ball"}, "'ball' is fixed"),
        ({"right_joint": ""}, "it has no <right_joint>"),
        ({"wheel_diameter": "0,1"}, "<wheel_diameter> is '0,1'"),
        ({"wheel_separation": -1}, "wheel_separation"),
        ({"max_wheel_torque": -1}, "effort"),
    ],
)
def test_a_faulty_tag_is_a_warning(load, caplog, fault, warning):
    env = load(two_wheeler(), plugin_tag("libgazebo_ros_diff_drive.so", **CLASSIC | fault))
    assert len(qpos_of(env)) == 2
    assert warning in caplog.text


def test_a_radius_that_is_not_the_wheels_gets_a_warning(load, caplog):
    load(two_wheeler(), plugin_tag("gz-sim-diff-drive-system", **SIDES, wheel_radius=0.025))
    assert "moves 2.00 times as far" in caplog.text
