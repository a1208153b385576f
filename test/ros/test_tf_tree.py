"""TF as robot_state_publisher, Nav2 and RViz need it: one tree, and one parent for each frame."""

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import Image
from support.models import ROOT
from support.ros import stamp
from support.tf import Tf

ROVER = ROOT / "assets/worlds/rover.xml"
DRIVE = {"type": "diff_drive", "left_wheel_names": "left_wheel", "right_wheel_names": "right_wheel"}
CAMERA_URDF = """<robot name="r"><link name="camera_link"/><link name="rgb"/>
<link name="camera_optical_frame"/>
<joint name="a" type="fixed"><parent link="camera_link"/><child link="rgb"/>
<origin xyz="0 0.02 0"/></joint>
<joint name="b" type="fixed"><parent link="rgb"/><child link="camera_optical_frame"/>
<origin rpy="-1.57 0 -1.57"/></joint></robot>"""
FORWARD = "0.5 0.5 -0.5 -0.5"


def parents(transforms):
    pairs = {(each.child_frame_id, each.header.frame_id) for each in transforms}
    assert len(pairs) == len(dict(pairs))
    return dict(pairs)


def roots(tf):
    parent_of = parents(tf.transforms())
    return set(parent_of.values()) - set(parent_of)


def drive_an_arc(client):
    twist = Twist(linear=Vector3(x=0.4), angular=Vector3(z=1.0))
    client.deliver(client.publisher(Twist, "/cmd_vel"), twist)
    client.step(200)
    return client.now()


def test_the_rover_has_one_tree_with_a_footprint_on_the_ground(serve):
    client = serve(config=str(ROOT / "config/rover.yaml"), render_offscreen=False)
    tf = Tf(client)
    now = drive_an_arc(client)
    truth = tf.in_world("base_link_gt", now)
    assert truth[0, 3] > 0.1
    np.testing.assert_allclose(tf.in_world("base_link", now), truth, atol=1e-9)
    np.testing.assert_allclose(
        tf.in_world("base_footprint", now)[:3, 3], [*truth[:2, 3], 0], atol=0.002
    )
    assert roots(tf) == {"world"}
    assert parents(tf.transforms())["base_link"] == "odom"


def test_the_tree_is_joined_for_a_base_frame_that_is_no_body_whatever_the_order(serve):
    plugins = [{"type": "ground_truth"}, {**DRIVE, "base_frame_id": "r1/base"}]
    client = serve(ROVER, MujocoPlugins=plugins, render_offscreen=False)
    tf = Tf(client)
    now = drive_an_arc(client)
    np.testing.assert_allclose(
        tf.in_world("r1/base", now), tf.in_world("base_link", now), atol=1e-9
    )
    assert roots(tf) == {"world"}


def test_odom_is_left_to_a_localiser_while_there_is_a_map(serve):
    client = serve(ROVER, MujocoPlugins=[DRIVE, "ground_truth"], render_offscreen=False)
    tf = Tf(client)

    def odom_has_a_parent():
        client.step(10)
        now = client.now()
        tf.in_world("base_link_gt", now)
        return "odom" in parents(each for each in tf.transforms() if stamp(each) == now)

    assert odom_has_a_parent()
    assert client.set({"MujocoPlugins.ground_truth.odom_tf": "never"}).successful
    assert not odom_has_a_parent()
    assert client.set({"MujocoPlugins.ground_truth.odom_tf": "auto"}).successful
    client.node.create_publisher(OccupancyGrid, "/map", 1)
    client.until(lambda: not odom_has_a_parent())
    assert client.set({"MujocoPlugins.ground_truth.odom_tf": "always"}).successful
    assert odom_has_a_parent()
    refusal = client.set({"MujocoPlugins.diff_drive.footprint_frame_id": "left_wheel"})
    assert "give it as base_frame_id" in refusal.reason


@pytest.mark.parametrize(
    ("body", "pose", "parent", "warning"),
    [
        ("camera_link", f"0 0.02 0 {FORWARD}", None, ""),
        ("camera_link", f"0 0 0 {FORWARD}", None, "is 20.0 mm and 0.1 degrees off the camera"),
        ("camera_optical_frame", "0 0 0 0 1 0 0", None, ""),  # As the warning advises.
        ("rgb", f"0 0 0 {FORWARD}", "rgb", ""),  # As robot_state_publisher sends it.
    ],
)
def test_an_optical_frame_of_the_urdf_gets_no_second_parent(
    serve, write, body, pose, parent, warning
):
    client = serve(
        write("robot.urdf", CAMERA_URDF),
        render_offscreen=False,
        **{"model.cameras.camera": {"body": body, "pose": pose}},
    )
    assert parents(Tf(client, dynamic=False).transforms()).get("camera_optical_frame") == parent
    assert warning in client.process.output
    assert ("pose: 0 0 0 0 1 0 0" in client.process.output) == bool(warning)


def test_a_camera_topic_may_be_the_root(serve):
    front = {"width": 32, "height": 24, "topic": "/", "name_rgb": "camera"}
    client = serve(ROVER, cam_config={"front": front})
    assert client.subscribe(Image, "/camera/image_raw")[0].width == 32
    assert "/camera/camera_info" in client.topics()
