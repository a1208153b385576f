import math

import mujoco
import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, JointState, LaserScan, PointCloud2
from support.models import ROOT, mjcf
from support.tf import Tf

from mujoco_ros.messages import xyz

ROOM = mjcf(
    '<geom type="plane" size="9 9 1"/><geom type="box" size="0.5 9 1" pos="3.5 0 1"/>'
    '<geom type="box" size="0.5 9 1" pos="-2.5 0 1"/><geom type="box" size="9 0.5 1" pos="0 1.5 1"/>'
    '<body name="mast" pos="0.5 -0.25 0.5" euler="0 0 30"><geom size="0.2"/><site name="laser"/></body>'
)


def yaw(odometry):
    turn = odometry.pose.pose.orientation
    return 2 * math.atan2(turn.z, turn.w)


def test_the_base_drives_a_square_and_stops_when_commands_stop(serve):
    client = serve(config=str(ROOT / "config/rover.yaml"), render_offscreen=False)
    odometry, truth = (
        client.subscribe(Odometry, topic) for topic in ("/odom", "ground_truth/base_link/odom")
    )
    commands = client.publisher(Twist, "/cmd_vel")
    client.subscribe(LaserScan, "/scan", 1)
    assert client.subscribe(Imu, "/imu", 1)[0].header.frame_id == "imu"

    def drive(forward, turn, tenths):
        for _ in range(tenths):
            client.deliver(commands, Twist(linear=Vector3(x=forward), angular=Vector3(z=turn)))
            client.step(50)
        return client.at(odometry, client.now()), client.at(truth, client.now())

    for side, corner in enumerate([(1, 0), (1, 1), (0, 1), (0, 0)]):
        moving, real = drive(0.5, 0.0, 20)
        assert moving.twist.twist.linear.x == pytest.approx(0.5, abs=0.02)
        assert real.twist.twist.linear.x == pytest.approx(0.5, abs=0.02)
        assert math.cos(yaw(moving) - side * math.pi / 2) > 0.99
        drive(0.0, 0.0, 3)
        drive(0.0, math.pi / 4, 20)
        estimate, real = drive(0.0, 0.0, 3)
        assert math.dist(xyz(real.pose.pose.position)[:2], corner) < 0.1
    assert math.dist(xyz(estimate.pose.pose.position)[:2], xyz(real.pose.pose.position)[:2]) < 0.05
    assert (estimate.header.frame_id, estimate.child_frame_id) == ("odom", "base_link")
    drive(0.5, 0.0, 5)
    assert min(client.step(150).joints.velocity) > 5
    assert max(map(abs, client.step(300).joints.velocity)) < 0.01


def test_the_scan_of_a_known_room(serve):
    lasers = [
        {"type": "laser", "site_attached": "laser", "max_range": 8},
        {"type": "laser", "body": "mast", "elevations": [-0.3, 0.0], "frame_id": "lidar"},
        {
            "type": "laser",
            "site_attached": "laser",
            "topic": "noisy",
            "sensor_std": 0.01,
            "angular_resolution": 0.001,
        },
    ]
    client = serve(ROOM, MujocoPlugins=lasers)

    def exact(scan):
        angles = (
            math.radians(30) + scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        )
        with np.errstate(divide="ignore"):
            hits = np.array([2.5 / np.cos(angles), -2.5 / np.cos(angles), 1.25 / np.sin(angles)])
        return np.where(hits > 0, hits, np.inf).min(axis=0)

    scan, noisy = (client.subscribe(LaserScan, topic)[0] for topic in ("/scan", "/noisy"))
    assert len(scan.ranges) == 360 and scan.header.frame_id == "laser" and math.inf in scan.ranges
    np.testing.assert_allclose(
        scan.ranges, np.where(exact(scan) <= 8, exact(scan), np.inf), atol=0.001
    )
    near = exact(noisy) < 8
    assert np.std(np.array(noisy.ranges)[near] - exact(noisy)[near]) == pytest.approx(
        0.01, rel=0.05
    )
    cloud = client.subscribe(PointCloud2, "/points")[0]
    rings = np.frombuffer(cloud.data, np.float32).reshape(2, 360, 3)
    assert (
        rings[0, :, 2].min() == pytest.approx(-0.5, abs=1e-3) and cloud.header.frame_id == "lidar"
    )
    np.testing.assert_allclose(
        np.linalg.norm(rings[1], axis=1)[exact(scan) < 8], exact(scan)[exact(scan) < 8], atol=0.001
    )


def two_rovers():
    world = mujoco.MjSpec.from_string(
        mjcf(
            '<geom type="plane" size="9 9 1"/>',
            '<option integrator="implicitfast" cone="elliptic" impratio="10"/>',
        )
    )
    for name, y in (("a", -1), ("b", 1)):
        rover = mujoco.MjSpec.from_file(str(ROOT / "assets/worlds/rover.xml"))
        world.worldbody.add_frame(pos=[0, y, 0]).attach_body(
            rover.body("base_link"), f"{name}_", ""
        )
    world.compile()
    return world.to_xml()


def robot(name):
    wheels = {f"{side}_wheel_names": f"{name}_{side}_wheel" for side in ("left", "right")}
    plugins = [
        {"type": "joint_states", "joints": list(wheels.values())},
        {"type": "joint_control", "joints": list(wheels.values())},
        {"type": "diff_drive", "stamped": True, **wheels},
        {"type": "laser", "site_attached": f"{name}_laser"},
        {"type": "sensors", "only": [f"{name}_gyro", f"{name}_accelerometer"]},
    ]
    return [{"namespace": name, **plugin} for plugin in plugins]


def test_two_robots_share_no_topic_and_no_frame_has_two_parents(serve):
    client = serve(
        two_rovers(),
        render_offscreen=False,
        MujocoPlugins=["ground_truth", *robot("a"), *robot("b")],
    )
    tf, joints = Tf(client), client.subscribe(JointState, "/b/joint_states")
    client.deliver(
        client.publisher(TwistStamped, "/a/cmd_vel"),
        TwistStamped(twist=Twist(linear=Vector3(x=0.4))),
    )
    assert np.round(client.step(200).joints.velocity).tolist() == [5, 5, 0, 0]
    assert client.at(joints, client.now()).name == ["b_left_wheel", "b_right_wheel"]
    common = {
        "/clock",
        "/tf",
        "/tf_static",
        "/rosout",
        "/diagnostics",
        "/parameter_events",
        "/mujoco_server/segmentation_labels",
    }
    own = {topic for topic in client.topics() - common if "_action" not in topic}
    assert len(own) == 20 and all(("/a/" in topic) != ("/b/" in topic) for topic in own)
    assert all(client.node.count_publishers(topic) == 1 for topic in own)
    pairs = {(each.child_frame_id, each.header.frame_id) for each in tf.transforms()}
    assert len(pairs) == len(dict(pairs))
    assert {
        ("a_base_link", "a/odom"),
        ("b_base_link", "b/odom"),
        ("a_base_link_gt", "world"),
        ("b_laser", "b_base_link"),
    } <= pairs


def test_a_second_parent_for_a_frame_fails_the_load(serve):
    drives = [robot("a")[2], robot("b")[2] | {"base_frame_id": "a_base_link"}]
    process = serve(two_rovers(), wait=False, MujocoPlugins=drives).process
    assert process.wait() == 1 and "frame 'a_base_link' would be sent by" in process.output


def test_a_laser_sees_the_world_from_the_world_body_and_through_its_housing(serve):
    mounts = '<site name="post"/><body pos="0 1 0"><geom type="cylinder" size="0.1 0.1"/><body name="inner"/></body>'
    lasers = [
        {"type": "laser", "site_attached": "post"},
        {"type": "laser", "body": "inner", "topic": "housed"},
    ]
    client = serve(
        mjcf(f'<geom type="box" size="1 9 1" pos="3 0 0"/>{mounts}'), MujocoPlugins=lasers
    )
    assert [
        client.subscribe(LaserScan, topic)[0].ranges[180] for topic in ("/scan", "/housed")
    ] == [2, 2]
