"""Every input passes the door, in its order of arrival."""

import sys

import pytest
from control_msgs.action import FollowJointTrajectory, GripperCommand
from mujoco_ros_msgs import action, msg, srv
from rcl_interfaces.msg import Parameter
from rclpy.duration import Duration
from std_msgs.msg import String
from std_srvs.srv import Empty
from support.models import ZOO, mjcf
from support.plugins import plugin
from support.ros import LATCHED

from mujoco_ros.core.inputs import Door

PLUGINS = [
    *("joint_states", "joint_control", "sensors", "mocap"),
    {"type": "joint_trajectory", "joints": ["shoulder"]},
    {"type": "gripper", "joint": "rail"},
]
ENDS_THE_SERVER = ("/mujoco_server/shutdown", "/mujoco_server/admin/shutdown")
SLIDERS = mjcf(
    "".join(
        f'<body pos="0 {n} 0"><joint name="j{n}" type="slide" axis="1 0 0"/><geom size=".1"/></body>'
        for n in range(7)
    )
)


def test_no_endpoint_goes_round_the_door(embedded, monkeypatch):
    entered, queue = [], Door._queue
    monkeypatch.setattr(
        Door,
        "_queue",
        lambda door, ticket: entered.append(ticket.input.name) or queue(door, ticket),
    )
    env, client = embedded(ZOO, MujocoPlugins=PLUGINS)
    node = env._server.ros_side.node
    actions = [waitable for waitable in node.waitables if hasattr(waitable, "action_type")]
    services = {service.service_name: service.srv_type for service in node.services}
    services.pop("/mujoco_server/get_type_description", None)  # rclpy's own.
    assert len(services) > 50
    assert {GripperCommand, FollowJointTrajectory, action.Step} < {
        one.action_type for one in actions
    }

    def passes_the_door(send):
        entered.clear()
        send()
        return client.until(lambda: set(entered) - {"get_status"}, 10)

    for subscription in node.subscriptions:
        publisher = client.publisher(subscription.msg_type, subscription.topic_name)
        names = passes_the_door(lambda: publisher.publish(subscription.msg_type()))  # noqa: B023
        assert names == {subscription.topic_name}
    for server in actions:
        name = server._goal_service.removesuffix("/_action/send_goal")
        assert passes_the_door(lambda: client.goal(server.action_type, name))  # noqa: B023
    for name, kind in services.items():
        fields = {"parameters": [Parameter(name="x")]} if name.endswith("/set_parameters") else {}
        if name not in ENDS_THE_SERVER:
            assert passes_the_door(lambda: client.call(kind, name, **fields)), name  # noqa: B023
        if not client.info().model_valid:
            env.reload()
    assert passes_the_door(lambda: client.send(Empty, "shutdown")) == {"shutdown"}


def test_commands_that_have_arrived_act_before_the_first_step(serve):
    client = serve(SLIDERS)
    publisher = client.publisher(msg.JointCommand, "joint_command")
    for _ in range(30):
        client.ok(srv.ResetEpisode, "reset_episode")
        for n in range(7):
            publisher.publish(msg.JointCommand(name=[f"j{n}"], effort=[1.0]))
        (velocity,) = set(client.step(20).joints.velocity)
        assert velocity > 0


def test_messages_and_goals_that_wait_unread_act_before_a_step_from_python(embedded):
    env, client = embedded(ZOO, MujocoPlugins=PLUGINS)
    joints = client.publisher(msg.JointCommand, "joint_command")
    actuators = client.publisher(msg.ActuatorCommand, "actuator_command")
    client.goal(GripperCommand, "/gripper/gripper_cmd")
    env.step(1)  # A goal is accepted before it is applied.
    applied = []
    env._server.door.listen(lambda one: applied.append(one.input.name.rpartition("/")[2]))
    with env._server.ros_side._registry.host.dispatcher._taking:  # As if its thread were busy.
        goal = client.action(GripperCommand, "/gripper/gripper_cmd")
        goal.send_goal_async(GripperCommand.Goal())
        for publisher in (actuators, joints, actuators):
            publisher.publish(publisher.msg_type())
            assert publisher.wait_for_all_acked(Duration(seconds=10))
        env.step(1)
    expected = ["actuator_command", "joint_command", "actuator_command", "gripper_cmd", "step"]
    assert [name for name in applied if name != "get_status"] == expected


LEAVING = """
import sys, time, rclpy
from rclpy.action import ActionClient
from mujoco_ros_msgs.srv import StepAndObserve
from simulation_interfaces.action import SimulateSteps
from simulation_interfaces.srv import StepSimulation

rclpy.init()
node = rclpy.create_node("policy")
if sys.argv[1] == "simulate_steps":
    client = ActionClient(node, SimulateSteps, "/mujoco_server/simulate_steps")
    client.wait_for_server()
    client.send_goal_async(SimulateSteps.Goal(steps=4_000_000_000))
else:
    kind = StepAndObserve if sys.argv[1] == "step_and_observe" else StepSimulation
    client = node.create_client(kind, "/mujoco_server/" + sys.argv[1])
    client.wait_for_service()
    client.call_async(kind.Request(**{kind.Request.__slots__[0][1:]: 4_000_000_000}))
try:
    time.sleep(100)
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("way", ["step_and_observe", "step_simulation", "simulate_steps"])
def test_the_steps_of_a_client_that_has_left_end(serve, launch, way):
    client = serve("<mujoco/>", clock_rate=1)
    client.step(1)  # A client of the same service that stays.
    policy = launch(client, [sys.executable, "-c", LEAVING, way])
    client.until(lambda: client.info().pending_sim_steps)
    waiting = client.send(srv.StepAndObserve, "step_and_observe", num_steps=1)
    policy.stop()
    assert client.result(waiting).success
    assert "its client has gone" in client.process.output


def test_the_first_call_after_discovery_waits_for_the_model(serve, tmp_path):
    stall = tmp_path / "stall"
    stall.touch()
    client = serve(ZOO, wait=False, MujocoPlugins=[plugin("Gatekeeper", while_exists=str(stall))])
    stepping = client.send(srv.StepAndObserve, "step_and_observe", num_steps=1)
    reading = client.send(srv.GetBodyState, "get_body_state", name="box")
    assert not client.info().model_valid
    stall.unlink()
    assert client.result(stepping).success
    assert client.result(reading).success


def test_a_description_that_arrives_during_a_load_takes_its_place(serve, tmp_path):
    stall = tmp_path / "stall"
    stall.touch()
    gatekeeper = plugin("Gatekeeper", while_exists=str(stall))
    client = serve(None, "model.topic:=description", wait=False, MujocoPlugins=[gatekeeper])
    publisher = client.node.create_publisher(String, "/description", LATCHED)
    publisher.publish(String(data=ZOO))
    client.until(lambda: client.info().loading_state.value)
    publisher.publish(String(data=SLIDERS))
    client.until(lambda: "abandoned" in client.process.output)
    stall.unlink()
    assert client.step(0).joints.name[0] == "j0"
