"""The drives of both Gazebos, from their tags to the topics."""

import math

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from support.bases import plugin_tag, trolley
from support.robots import two_wheeler
from support.tf import Tf

from mujoco_ros.messages import xyz


def test_classic_tags_with_remappings_and_commands_of_either_type(serve, write):
    ros = "<namespace>/r1</namespace><remapping>cmd_vel:=go</remapping>"
    tags = plugin_tag(
        "libgazebo_ros_diff_drive.so",
        ros=ros,
        left_joint="left",
        right_joint="right",
        wheel_separation=0.3,
        wheel_diameter=0.1,
        publish_odom=1,
        publish_odom_tf=1,
        robot_base_frame="base_link",
    )
    tags += plugin_tag("libgazebo_ros_joint_state_publisher.so", joint_name="right")
    ros = "<remapping>odom:=truth</remapping>"
    tags += plugin_tag("libgazebo_ros_p3d.so", ros=ros, body_name="base_link", frame_name="map")
    robot = write("robot.urdf", two_wheeler().replace("</robot>", f"{tags}</robot>"))
    client = serve(robot, render_offscreen=False, **{"model.pose": "2 0 0.05 0 0 1.5707963"})
    odometry, truth = (client.subscribe(Odometry, topic) for topic in ("/r1/odom", "/truth"))
    tf = Tf(client)
    assert client.subscribe(JointState, "/joint_states")[0].name == ["right"]

    stamped = client.publisher(TwistStamped, "/r1/go")
    client.deliver(stamped, TwistStamped(twist=Twist(linear=Vector3(x=0.25))))
    client.step(1000)
    estimate, real = client.at(odometry, client.now()), client.at(truth, client.now())
    assert xyz(estimate.pose.pose.position) == pytest.approx((0.5, 0, 0), abs=0.01)
    assert xyz(real.pose.pose.position) == pytest.approx((2, 0.5, 0.05), abs=0.01)
    assert xyz(real.twist.twist.linear) == pytest.approx((0, 0.25, 0), abs=0.01)
    assert (real.header.frame_id, real.child_frame_id) == ("map", "base_link")
    assert ("odom", "base_link") in {(t.header.frame_id, t.child_frame_id) for t in tf.transforms()}

    client.node.destroy_publisher(stamped)
    client.deliver(client.publisher(Twist, "/r1/go"), Twist())
    assert max(map(abs, client.step(100).joints.velocity)) < 0.01


def test_velocity_control_with_an_odometry_publisher(serve, write):
    tags = [plugin_tag(f"gz-sim-{it}-system") for it in ("velocity-control", "odometry-publisher")]
    client = serve(write("robot.urdf", trolley(*tags)), render_offscreen=False)
    odometry, tf = client.subscribe(Odometry, "/odom"), Tf(client)
    command = Twist(linear=Vector3(y=0.5), angular=Vector3(z=math.pi / 2))
    client.deliver(client.publisher(Twist, "/cmd_vel"), command)
    client.step(1000)
    last = client.at(odometry, client.now())
    assert xyz(last.pose.pose.position) == pytest.approx((-2 / math.pi, 0, 0), abs=0.02)
    assert xyz(last.twist.twist.linear) == pytest.approx((0, 0.5, 0), abs=0.01)
    assert client.node.count_publishers("/odom") == 1
    frames = {(t.header.frame_id, t.child_frame_id) for t in tf.transforms()}
    assert frames == {("odom", "base_footprint")}


def test_in_evaluation_mode_it_takes_commands_and_gives_no_true_pose(serve, write):
    tags = plugin_tag("libgazebo_ros_planar_move.so")
    ros = "<remapping>odom:=truth</remapping>"
    tags += plugin_tag("libgazebo_ros_p3d.so", ros=ros, body_name="base_link")
    settings = {"eval_mode": True, "eval_allow_step": True, "model.pose": "3 4 0.05 0 0 1"}
    hashes = str(write("hashes", "secret"))
    robot = write("robot.urdf", trolley(tags))
    client = serve(robot, render_offscreen=False, admin_hash_file=hashes, **settings)
    odometry = client.subscribe(Odometry, "/odom")
    client.deliver(client.publisher(Twist, "/cmd_vel"), Twist(linear=Vector3(y=0.5)))
    client.step_action(500)
    client.until(lambda: odometry[-1].header.stamp.sec == 1)
    assert xyz(odometry[-1].pose.pose.position) == pytest.approx((0, 0.5, 0), abs=0.02)
    assert "/truth" not in client.topics()


def test_two_robots_of_one_world_get_their_names_as_namespaces(serve, write):
    box = "<geometry><box><size>0.2 0.2 0.2</size></box></geometry>"
    plugin = '<plugin name="move" filename="libgazebo_ros_planar_move.so"/>'
    parts = f'<link name="body"><collision name="c">{box}</collision></link>{plugin}'
    models = [
        f'<model name="{name}"><pose>0 {y} 0.1 0 0 0</pose>{parts}</model>'
        for y, name in enumerate(("blue", "green one"))
    ]
    ground = "<include><uri>model://ground_plane</uri></include>"
    world = f'<sdf version="1.6"><world name="w">{ground}{"".join(models)}</world></sdf>'
    client = serve(write("world.sdf", world), render_offscreen=False)
    blue, green = (client.subscribe(Odometry, f"/{name}/odom") for name in ("blue", "green_one"))
    client.deliver(client.publisher(Twist, "/blue/cmd_vel"), Twist(linear=Vector3(x=0.5)))
    client.step(1000)
    moved, parked = client.at(blue, client.now()), client.at(green, client.now())
    assert moved.pose.pose.position.x == pytest.approx(0.5 * client.now() / 1e9, abs=0.02)
    assert parked.pose.pose.position.x == pytest.approx(0, abs=1e-4)
    assert (moved.header.frame_id, moved.child_frame_id) == ("blue/odom", "blue/base_footprint")
