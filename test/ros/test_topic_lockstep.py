"""`joint_control` in lockstep with a controller in Python."""

import time

import mujoco
import pytest
from mujoco_ros_msgs import msg, srv
from sensor_msgs.msg import JointState
from support.models import mjcf
from support.topic_route import Controller, position_of, robot

LOCKSTEP = [{"type": "joint_control", "lockstep": True}]
TIMEOUT = "MujocoPlugins.joint_control.lockstep_timeout"
ARM = mjcf(
    '<body><joint name="lift" axis="0 1 0"/><geom size="0.1" pos="0.3 0 0"/></body>',
    '<actuator><motor joint="lift"/></actuator>',
)


def plain_loop(ticks):
    """What the controller sees if it acts at once on each state, five steps apart."""
    model = mujoco.MjModel.from_xml_string(ARM)
    data, seen = mujoco.MjData(model), []
    for _ in range(ticks + 1):
        seen.append((data.qpos[0], data.qvel[0]))
        data.ctrl[0] = 30 * (0.5 - data.qpos[0]) - 3 * data.qvel[0]
        mujoco.mj_step(model, data, 5)
    return seen


@pytest.fixture
def start(embedded):
    def start(**config):
        env, client = embedded(ARM, MujocoPlugins=LOCKSTEP, realtime=-1, **config)
        return env, client, Controller(client)

    return start


def wait_for(client, controller, states):
    client.until(lambda: len(controller.seen) >= states)
    return controller.seen[:states]


def test_a_run_equals_a_plain_loop_however_slow_the_controller_is(start):
    env, client, controller = start()
    client.step(100)
    assert wait_for(client, controller, 21) == plain_loop(20)
    controller.seen.clear()
    controller.delay = 0.02
    env.reset()
    env.unpause()
    assert wait_for(client, controller, 21) == plain_loop(20)


def leave_unanswered(client, controller, steps):
    """Takes steps that end at the next state."""
    count = len(controller.seen)
    controller.is_silent = True
    client.step(steps)
    wait_for(client, controller, count + 1)
    controller.is_silent = False


@pytest.mark.parametrize(("saved_at", "next_tick"), [(10, 2), (12, 3)])
def test_a_restored_state_carries_on_and_drops_the_answer_that_was_due(start, saved_at, next_tick):
    env, client, controller = start()
    client.step(saved_at)
    saved = env.save_state()
    client.step(22 - saved_at)
    leave_unanswered(client, controller, 3)
    env.restore_state(saved)
    controller.answer()
    controller.seen.clear()
    client.step(50 - saved_at)
    assert wait_for(client, controller, 11 - next_tick) == plain_loop(10)[next_tick:]


def test_a_reset_gets_over_a_state_that_is_never_answered(start, capfd):
    env, client, controller = start()
    leave_unanswered(client, controller, 5)
    assert client.set({TIMEOUT: 0.5}).successful
    controller.seen.clear()
    env.reset()
    wait_for(client, controller, 1)
    client.step(5)
    assert wait_for(client, controller, 2) == plain_loop(1)
    assert "got no answer" in capfd.readouterr().err


def test_nothing_but_the_controllers_command_ends_the_wait(start, write):
    env, client, controller = start()
    assert client.set({TIMEOUT: 60.0}).successful
    leave_unanswered(client, controller, 5)
    env.unpause()
    other = client.publisher(msg.JointCommand, "joint_command")
    client.deliver(other, msg.JointCommand(name=["lift"], effort=[1.0]))
    client.subscribe(JointState, "/robot_joint_states", first=False)
    env.spawn(write("ball.xml", mjcf('<body pos="5 0 0"><geom size="0.1"/></body>')), name="ball")
    assert client.now() // 10**6 == 10
    controller.answer()
    assert wait_for(client, controller, 11) == plain_loop(10)


def test_the_timeout_pauses_and_a_pause_does_not_count(start, capfd):
    env, client, controller = start()
    leave_unanswered(client, controller, 5)
    assert client.set({TIMEOUT: 0.1}).successful
    time.sleep(0.2)
    assert "no command has come" not in capfd.readouterr().err
    refusal = client.call(srv.StepAndObserve, "step_and_observe", num_steps=5).status_message
    assert "plugin 'joint_control': no command has come on /robot_joint_commands" in refusal
    env.unpause()
    client.until(lambda: client.info().paused)
    assert client.now() == 10**7
    assert client.set({"MujocoPlugins.joint_control.lockstep": False}).successful
    client.step(20)


def test_an_entitys_controller_is_waited_for_in_evaluation_mode(embedded, write):
    arm = {"modelfile": str(write("arm.urdf", robot())), "namespace": "r1"}
    env, client = embedded(
        "<mujoco/>",
        entities={"arm": arm | {"MujocoPlugins": LOCKSTEP}},
        eval_mode=True,
        eval_allow_step=True,
        admin_hash="0123456789abcdef",
    )
    controller, ends = Controller(client, "/r1"), []
    for controller.delay in (0.0, 0.01):
        client.step(100)
        ends.append(position_of(client, "arm/lift"))
        env.reset(admin_hash="0123456789abcdef")
    assert ends[0] > 0.2
    assert ends[0] == ends[1]
