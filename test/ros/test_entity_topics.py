"""Entities over ROS: their topics, frames and goals, and the standard's view of them."""

import sys

import pytest
import yaml
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import ListParameters
from rclpy.duration import Duration
from sensor_msgs.msg import CameraInfo, Imu, JointState, LaserScan
from simulation_interfaces import srv as standard
from simulation_interfaces.msg import Result
from support.models import ROOT
from support.robots import pendulum
from support.tf import Tf
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

ROVER = str(ROOT / "config/rover.yaml")
ROVERS = {
    name: {"config": ROVER, "namespace": name, "model": {"pose": f"0 {y} 0"}}
    for name, y in (("r1", 0), ("r2", 2))
}


def topics(client):
    names = (name for name, _ in client.node.get_topic_names_and_types())
    return {name for name in names if client.node.count_publishers(name)}


def entities(client):
    return client.call(standard.GetEntities, "get_entities").entities


def test_each_robot_has_its_own_topics_names_and_frames(serve):
    client = serve(entities=ROVERS)
    odometry = {name: client.subscribe(Odometry, f"/{name}/odom") for name in ROVERS}
    assert client.subscribe(JointState, "/r2/joint_states")[0].name == ["left_wheel", "right_wheel"]
    assert (odometry["r2"][0].header.frame_id, odometry["r2"][0].child_frame_id) == (
        "r2/odom",
        "r2/base_link",
    )
    assert client.subscribe(LaserScan, "/r2/scan")[0].header.frame_id == "r2/laser"
    assert client.subscribe(Imu, "/r2/imu")[0].header.frame_id == "r2/imu"
    info = client.subscribe(CameraInfo, "r2/cameras/front/rgb/camera_info")[0]
    assert (info.header.frame_id, info.width) == ("r2/front_optical_frame", 320)
    tf = Tf(client)
    command = client.publisher(Twist, "/r2/cmd_vel")
    (twist := Twist()).linear.x = 0.5
    command.publish(twist)
    assert command.wait_for_all_acked(Duration(seconds=10))
    client.step(200)
    client.until(lambda: len(odometry["r1"]) > 20 and len(odometry["r2"]) > 20)
    assert odometry["r1"][-1].pose.pose.position.x == pytest.approx(0, abs=1e-3)
    assert odometry["r2"][-1].pose.pose.position.x == pytest.approx(0.2, abs=0.03)
    camera = tf.in_world("r2/front_optical_frame", client.now())
    assert camera[:3, 3] == pytest.approx([0.2 + 0.165, 2, 0.12], abs=0.03)


def test_a_goal_and_its_topics_outlast_another_robots_coming_and_going(serve, launch, write):
    controller = {"type": "joint_trajectory", "name": "controller", "joints": ["j"]}
    arm = {
        "modelfile": str(write("arm.urdf", pendulum())),
        "MujocoPlugins": ["joint_states", controller],
    }
    client = serve(entities={"left": arm | {"namespace": "left"}})
    states = client.subscribe(JointState, "/left/joint_states")
    point = JointTrajectoryPoint(positions=[0.5], time_from_start=Duration(seconds=1).to_msg())
    trajectory = JointTrajectory(joint_names=["j"], points=[point])
    goal = client.goal(
        FollowJointTrajectory, "/left/controller/follow_joint_trajectory", trajectory=trajectory
    )
    client.step(100)
    section = write("arm.yaml", yaml.safe_dump(arm))
    spawn = [sys.executable, "-m", "mujoco_ros", "spawn", section, "--name", "right"]
    assert launch(client, [*spawn, "--namespace", "right", "--pose", "0", "-1", "0"]).wait() == 0
    again = launch(client, spawn)
    assert again.wait() == 1
    assert "the name 'right' is taken" in again.output
    of_right = client.subscribe(JointState, "/right/joint_states")
    client.step(200)
    client.until(lambda: len(of_right) > 40)
    assert (of_right[-1].name, of_right[-1].position[0]) == (["j"], pytest.approx(0, abs=1e-4))
    assert (
        client.call(
            standard.GetEntityState, "get_entity_state", entity="right"
        ).state.pose.position.y
        == -1
    )
    deleted = client.call(standard.DeleteEntity, "delete_entity", entity="right")
    assert deleted.result.result == Result.RESULT_OK
    client.until(lambda: not any(name.startswith("/right") for name in topics(client)))
    client.step(300)
    assert client.outcome(goal).result.error_code == 0
    client.until(lambda: len(states) >= 1 + 120 + 2)  # The first, 100 Hz, and one for each change.


def test_a_reset_keeps_configured_entities_and_brings_them_back(serve):
    client = serve(entities=ROVERS)
    spawned = standard.SpawnEntity.Request(name="r3", entity_namespace="r3")
    getattr(spawned, "entity_resource", spawned).uri = ROVER
    spawned.initial_pose.pose.position.x = 3.0
    fields = {name: getattr(spawned, name) for name in spawned.get_fields_and_field_types()}
    assert client.call(standard.SpawnEntity, "spawn_entity", **fields).entity_name == "r3"
    client.call(standard.DeleteEntity, "delete_entity", entity="r1")
    assert entities(client) == ["r2", "r3"]
    only_spawned = standard.ResetSimulation.Request.SCOPE_SPAWNED
    client.call(standard.ResetSimulation, "reset_simulation", scope=only_spawned)
    assert entities(client) == ["r2"]
    client.call(standard.ResetSimulation, "reset_simulation")
    assert entities(client) == ["r1", "r2"]
    assert client.subscribe(Odometry, "/r1/odom")[0].child_frame_id == "r1/base_link"


def test_evaluation_mode_hides_an_entitys_ground_truth(serve, write):
    hashes = str(write("hashes.txt", "a-long-admin-hash\n"))
    client = serve(entities=ROVERS, eval_mode=True, admin_hash_file=hashes)
    client.subscribe(Odometry, "/r2/odom")
    assert not [name for name in topics(client) if "ground_truth" in name or name.endswith("_GT")]
    listed = client.call(ListParameters, "list_parameters").result.names
    assert "timestep" in listed
    assert not [name for name in listed if name.startswith("entities")]
