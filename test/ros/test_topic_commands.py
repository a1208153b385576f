"""`joint_control` with messages as ros2_control's topic hardware sends them."""

import math

import pytest
from sensor_msgs.msg import JointState
from support.models import ZOO, mjcf
from support.ros import stamp
from support.topic_route import hardware_message, position_of, robot

from mujoco_ros_plugins.joint_control.rates import Rates
from mujoco_ros_plugins.joint_control.repeats import Repeats

PLUGINS = [{"type": "joint_control"}]


@pytest.fixture
def hardware(embedded):
    """The environment, a client, and a function that sends a command and then steps."""

    def hardware(model, **config):
        env, client = embedded(model, **{"MujocoPlugins": PLUGINS} | config)
        publisher = client.publisher(JointState, "/robot_joint_commands")

        def send(message, steps=500):
            client.deliver(publisher, message)
            env.step(steps)

        return env, client, send

    return hardware


def finite(message, field):
    values = zip(message.name, getattr(message, field), strict=True)
    return {name for name, value in values if math.isfinite(value)}


def test_states_carry_what_the_file_declares_unless_the_settings_say_otherwise(embedded):
    _, client = embedded(robot(), MujocoPlugins=PLUGINS)
    states = client.subscribe(JointState, "/robot_joint_states")
    assert finite(states[0], "position") == {"idle", "lift", "follower", "turn"}
    assert finite(states[0], "velocity") == {"lift", "follower", "turn"}
    assert finite(states[0], "effort") == {"lift"}
    assert client.set(
        {"MujocoPlugins.joint_control.state_interfaces.lift": ["position"]}
    ).successful
    later = client.at(states, stamp(client.step(5).joints))
    assert finite(later, "velocity") == {"follower", "turn"}
    assert len(later.effort) == 0


@pytest.mark.parametrize("drives", ["motor", "servo"])
def test_a_switch_takes_effect_and_a_velocity_of_zero_holds(hardware, drives):
    _, client, send = hardware(robot(), **{"model.drives": drives})
    send(hardware_message(position=0.5, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(0.5, abs=0.01)
    assert position_of(client, "follower") == pytest.approx(0.3, abs=0.01)
    send(hardware_message(position=0.5, velocity=-0.8, turn=0.3))
    assert position_of(client, "lift") < 0
    send(hardware_message(position=0.5, velocity=0.0, turn=0.3))
    stopped = position_of(client, "lift")
    assert stopped < 0
    for _ in range(3):
        send(hardware_message(position=0.5, velocity=0.0, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(stopped, abs=1e-4)
    send(hardware_message(position=0.2, velocity=0.0, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(0.2, abs=0.01)


def test_a_reset_and_a_restored_state_stick_until_the_command_changes(hardware):
    env, client, send = hardware(robot())
    send(hardware_message(position=-0.4, turn=0.1))
    saved = env.save_state()
    send(hardware_message(position=0.5, turn=0.3))
    env.restore_state(saved)
    send(hardware_message(position=0.5, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(-0.4, abs=1e-4)
    env.reset()
    send(hardware_message(position=0.5, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(0, abs=1e-4)
    assert position_of(client, "turn") == pytest.approx(0, abs=1e-4)
    send(hardware_message(position=0.6, turn=0.3))
    assert position_of(client, "lift") == pytest.approx(0.6, abs=1e-4)
    assert position_of(client, "turn") == pytest.approx(0.3, abs=1e-4)


def test_without_a_block_only_the_hardwares_repeats_are_ignored_after_a_reset(hardware):
    limp = '<body><joint name="j" axis="0 1 0"/><geom size="0.1" pos="0.1 0 0"/></body>'
    env, client, send = hardware(mjcf(limp))
    command = JointState(name=["j"], position=[0.5])
    for _ in range(2):
        env.reset()
        send(command)
        assert position_of(client, "j") == pytest.approx(0.5, abs=0.02)
    command.header = hardware_message().header
    send(command)
    env.reset()
    send(command)
    assert position_of(client, "j") == pytest.approx(0, abs=0.02)


def test_another_sender_may_use_an_interface_that_the_block_lacks(hardware, capfd):
    _, client, send = hardware(robot())
    send(JointState(name=["turn", "idle"], velocity=[0.5, 0.5]))
    assert position_of(client, "turn") == pytest.approx(0.5, abs=0.01)
    assert position_of(client, "idle") == pytest.approx(0, abs=1e-4)
    assert "joint 'idle' has no command interface for its velocity" in capfd.readouterr().err


def test_commands_that_outrun_the_states_are_warned_of(hardware, capfd):
    _, _, send = hardware(ZOO, MujocoPlugins=[{"type": "joint_control", "rate": 10}])
    for _ in range(12):
        send(JointState(name=["elbow"], position=[0.1]), steps=25)
    log = capfd.readouterr().err
    assert "commands come at 20 Hz" in log
    assert "rate is 10 and clock_rate is 200" in log


def test_the_file_beside_an_mjcf_is_not_read(make_env, write):
    write("model.urdf.xacro", "not XML")
    (stats,) = make_env(ZOO, MujocoPlugins=PLUGINS).get_plugin_stats()
    assert stats.fault == ""


def test_another_controllers_command_does_not_revive_an_outdated_one():
    repeats = Repeats()
    repeats.take({"arm": {"position": 0.5}})
    repeats.take({"arm": {"position": 0.5}, "finger": {"position": 0.0}})
    repeats.outdate({"arm": {"position": 0.5}, "finger": {"position": 0.0}})
    meant = repeats.take({"arm": {"position": 0.5}, "finger": {"position": 0.02}})
    assert meant == {"finger": {"position": 0.02}}


def test_a_command_that_the_hardware_kept_back_is_outdated_too():
    repeats = Repeats()
    repeats.take({})
    repeats.outdate({"arm": {"position": 0.5}})
    assert repeats.take({"arm": {"position": 0.500001}}) == {}


def test_a_first_velocity_of_zero_ends_a_move_to_a_position():
    repeats = Repeats()
    repeats.take({"arm": {"position": 1.5}})
    assert repeats.take({"arm": {"position": 1.5, "velocity": 0.0}}) == {"arm": {"velocity": 0.0}}


def test_a_trajectorys_position_and_velocity_act_together():
    repeats = Repeats()
    for position, velocity in ((0.0, 0.0), (0.1, 1.0), (0.2, 1.0), (0.2, 0.0)):
        message = {"arm": {"position": position, "velocity": velocity}}
        assert repeats.take(message) == message


@pytest.mark.parametrize(
    ("update_rate", "lockstep", "wrong"),
    [
        (50, False, []),
        (100, False, []),
        (80, False, ["clock_rate", "timestep"]),
        (500, False, ["this plugin's rate", "clock_rate"]),
        (100, True, ["clock_rate"]),
    ],
)
def test_the_settings_that_would_throttle_a_manager_are_named(update_rate, lockstep, wrong):
    mends = Rates(100, 200, 0.002, lockstep).mends_for(update_rate, use_sim_time=True)
    assert [mend.partition(" to ")[0] for mend in mends] == wrong
