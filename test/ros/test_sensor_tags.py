"""Gazebo's sensors and `model.sensors`, on ROS."""

import math

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import WrenchStamped
from mujoco_ros_msgs.msg import Contacts
from sensor_msgs.msg import (
    CameraInfo,
    Image,
    Imu,
    LaserScan,
    MagneticField,
    PointCloud2,
    Range,
)
from support.ros import pixels, stamp
from support.sensor_tags import ROOM, classic, lens, rays, sensor, tower
from support.tf import Tf

from mujoco_ros.messages import xyz

RINGS = (
    "<vertical><samples>3</samples><min_angle>-0.1</min_angle><max_angle>0.1</max_angle></vertical>"
)
FOCAL = 80 / math.tan(0.6)


@pytest.fixture
def start(serve, write):
    def start(*blocks):
        world = f"model.world:={write('room.xml', ROOM)}"
        client = serve(write("tower.urdf", tower(*blocks)), world, "model.base:=floating")
        client.step(250)
        return client

    return start


def points_of(cloud):
    return np.frombuffer(cloud.data, np.float32).reshape(cloud.height, cloud.width, 3)


def frames_sent(client):
    transforms = Tf(client, dynamic=False).transforms()
    return {each.child_frame_id: each.header.frame_id for each in transforms}


def test_the_sensors_of_gazebo_publish_where_the_file_says(start):
    optical = "<optical_frame_id>optical</optical_frame_id>"
    client = start(
        sensor("gpu_lidar", "<topic>/front</topic><pose>0.01 0 0 0 0 0</pose>" + rays(vertical=RINGS), "front"),
        sensor("rgbd_camera", "<topic>eye</topic>" + lens(optical), "eye"),
        sensor("depth_camera", "<topic>d/image</topic><gz_frame_id>head</gz_frame_id>" + lens()),
        sensor("imu", "<topic>imu</topic><update_rate>50</update_rate>", "imu", on="arm"),
        sensor("force_torque", "<topic>load</topic>", "load", on="arm_joint"),
        sensor("contact", "<contact><topic>bump</topic></contact>", "bump", on="base"),
        sensor("magnetometer", "<topic>mag</topic>", "mag"),
    )  # fmt: skip
    scan = client.subscribe(LaserScan, "/front")[-1]
    assert scan.header.frame_id == "front_frame"
    assert list(scan.ranges) == pytest.approx([1.99, math.sqrt(2), 1], abs=1e-3)  # Past the post.
    rings = points_of(client.subscribe(PointCloud2, "/front/points")[-1])
    assert rings[:, 0, 2] == pytest.approx(1.99 * np.tan([-0.1, 0, 0.1]), abs=1e-3)

    info = client.subscribe(CameraInfo, "/eye/camera_info")[-1]
    assert info.header.frame_id == "optical"
    assert (info.width, info.height) == (160, 120)
    assert info.k[[0, 4]] == pytest.approx([FOCAL, FOCAL])
    colours = pixels(client.subscribe(Image, "/eye/image")[-1]).astype(int)
    ball = np.argwhere(colours[..., 0] > 2 * colours[..., 1] + 20).mean(axis=0)
    assert ball == pytest.approx([59.5 - FOCAL * 0.3 / 1.9, 79.5 - FOCAL * 0.5 / 1.9], abs=1.5)
    depth = pixels(client.subscribe(Image, "/eye/depth_image")[-1])
    assert depth[60, 80] == pytest.approx(2, abs=0.01)
    ahead = points_of(client.subscribe(PointCloud2, "/eye/points")[-1])[60, 80]
    assert ahead == pytest.approx([0, 0, 2], abs=0.02)
    cloud = client.subscribe(PointCloud2, "/d/image/points")[-1]
    assert cloud.header.frame_id == "head"
    assert points_of(cloud)[41, 49] == pytest.approx([1.87, 0.5, 0.3], abs=0.04)  # The ball.
    assert client.subscribe(CameraInfo, "/d/camera_info")[-1].header.frame_id == "head"

    imus = client.subscribe(Imu, "/imu")
    assert imus[-1].header.frame_id == "arm"
    assert xyz(imus[-1].linear_acceleration) == pytest.approx([0, 9.81, 0], abs=0.02)
    assert abs(imus[-1].orientation.w) == pytest.approx(1)  # Gazebo's starts at zero.
    client.step(100)
    client.until(lambda: len(imus) > 3)
    assert stamp(imus[3]) - stamp(imus[2]) == 20_000_000
    load = client.subscribe(WrenchStamped, "/load")[-1]
    assert xyz(load.wrench.force) == pytest.approx([0, -9.81, 0], abs=0.02)
    contacts = client.subscribe(Contacts, "/bump")[-1].contacts
    assert {(each.geom1, each.body2) for each in contacts} == {("floor", "base")}
    assert sum(each.force.z for each in contacts) == pytest.approx(5 * 9.81, rel=0.01)
    field = client.subscribe(MagneticField, "/mag")[-1].magnetic_field
    assert xyz(field) == pytest.approx([5.5645e-6, 22.8758e-6, -42.3884e-6], rel=1e-3)

    sent = frames_sent(client)
    assert sent["front_frame"] == "head"
    assert not {"head", "optical", "arm", "base"} & set(sent)


def test_the_sensors_of_gazebo_classic_publish_where_their_plugins_say(start):
    noise = '<imu><linear_acceleration><x><noise type="gaussian"><mean>2</mean><stddev>0.01</stddev></noise></x></linear_acceleration></imu>'
    scanner = "<ros><namespace>/r</namespace><remapping>~/out:=scan</remapping></ros><output_type>sensor_msgs/LaserScan</output_type>"
    sonar = "<ros><argument>~/out:=sonar</argument></ros><output_type>sensor_msgs/Range</output_type><radiation_type>ultrasound</radiation_type>"
    camera = "<ros><remapping>/cam/image_raw:=/colour</remapping></ros><camera_name>cam</camera_name><frame_name>optical</frame_name><max_depth>1.95</max_depth>"
    client = start(
        sensor("ray", rays(block="ray") + classic("ray_sensor", scanner)),
        sensor("ray", rays(5, 0.1, block="ray") + classic("ray_sensor", sonar)),
        sensor("depth", lens() + classic("camera", camera)),
        sensor("imu", noise + classic("imu_sensor"), on="arm"),
        f"<gazebo>{classic('ft_sensor', '<joint_name>head_joint</joint_name>')}</gazebo>",
    )
    scan = client.subscribe(LaserScan, "/r/scan")[-1]
    assert scan.header.frame_id == "head"
    assert list(scan.ranges) == pytest.approx([2, math.sqrt(2), 1], abs=1e-3)
    echo = client.subscribe(Range, "/sonar")[-1]
    assert echo.radiation_type == Range.ULTRASOUND
    assert (echo.range, echo.field_of_view) == pytest.approx((2, 0.1), abs=1e-3)
    assert client.subscribe(Image, "/colour")[-1].header.frame_id == "optical"
    depth = pixels(client.subscribe(Image, "/cam/depth/image_raw")[-1])
    assert depth[60, 80] == math.inf
    assert depth[41, 49] == pytest.approx(1.86, abs=0.02)
    assert {"/cam/camera_info", "/cam/depth/camera_info", "/cam/points"} <= client.topics()
    imu = client.subscribe(Imu, "/node/out")[-1]
    assert imu.linear_acceleration.x == pytest.approx(2, abs=0.06)
    assert imu.linear_acceleration_covariance[[0, 4]] == pytest.approx([1e-4, 0])
    assert imu.orientation.x == pytest.approx(math.sqrt(0.5), abs=1e-3)  # As it is in the world.
    assert client.subscribe(WrenchStamped, "/wrench")[-1].wrench.force.z == pytest.approx(
        -2 * 9.81, rel=0.01
    )


def test_tags_that_share_a_name_a_topic_or_a_frame_all_publish(start):
    shared = "<topic>data</topic><gz_frame_id>shared</gz_frame_id>"
    client = start(
        sensor("imu", shared),
        sensor("imu", shared + "<pose>0 0 1 0 0 0</pose>"),
        sensor("camera", shared + lens()),
        sensor("camera", "<topic>joint_states</topic>" + lens()),
        sensor("lidar", shared + rays()),
    )
    assert client.subscribe(Imu, "/data")[-1].header.frame_id == "shared"
    assert {"/s_2/data", "/s_3/data", "/s_4/joint_states", "/s_5/data"} <= client.topics()
    assert "its topic data, which is taken; it has s_2/data" in client.process.output


def test_added_sensors_are_published_with_no_further_config(serve, write):
    added = {
        "tilted": {"type": "imu", "body": "head", "pose": "0 0 0 0 1.5707963 0", "noise": [0.001, 0.002]},
        "wrist": {"type": "force_torque", "body": "arm", "pose": "0.1 0 0"},
        "sole": {"type": "contact", "body": "base", "look_at": "0 0 1"},
    }  # fmt: skip
    config = write("added.yaml", yaml.safe_dump({"model": {"base": "floating", "sensors": added}}))
    urdf = write("tower.urdf", tower())
    client = serve(None, f"modelfile:={urdf}", config=str(config))
    client.step(250)
    imu = client.subscribe(Imu, "tilted/imu")[-1]
    assert xyz(imu.linear_acceleration) == pytest.approx([-9.81, 0, 0], abs=0.02)
    assert imu.angular_velocity_covariance[0] == pytest.approx(4e-6)
    wrench = client.subscribe(WrenchStamped, "wrist/wrench")[-1].wrench
    assert xyz(wrench.force) == pytest.approx([0, 9.81, 0], abs=0.02)
    assert xyz(wrench.torque) == pytest.approx([0, 0, -0.981], abs=0.01)
    contacts = client.subscribe(Contacts, "sole/contacts")[-1].contacts
    assert sum(each.force.x for each in contacts) == pytest.approx(5 * 9.81, rel=0.01)
    assert frames_sent(client)["tilted"] == "head"


def test_the_sensors_of_an_entity_are_in_its_namespace(serve, write):
    blocks = sensor("imu", "<topic>/imu</topic>"), sensor("camera", lens(), "eye")
    robot = {"modelfile": str(write("tower.urdf", tower(*blocks))), "namespace": "r1"}
    client = serve(ROOM, entities={"one": robot})
    assert client.subscribe(Imu, "/r1/imu")[-1].header.frame_id == "r1/head"
    info = client.subscribe(CameraInfo, "/r1/eye/camera_info")[-1]
    assert info.header.frame_id == "r1/eye_optical_frame"
    assert frames_sent(client)["r1/eye_link"] == "r1/head"
