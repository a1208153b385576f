import cv2
import numpy as np
import pytest
from mujoco_ros_msgs import srv
from mujoco_ros_msgs.msg import SegmentationLabels
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from support.models import ZOO, mjcf
from support.pictures import centroid, labels
from support.ros import LATCHED, pixels, stamp
from support.tf import Tf

POINTS = np.array([[0, 0, 0.5], [0.5, 0.1, 0.8], [-0.45, 0.3, 0.25], [0.3, -0.2, 0.3]])
LENSES = {
    "fovy": 'fovy="50"',
    "focal": 'resolution="640 480" sensorsize=".0048 .0036" focal=".004 .0036"',
    "offset": 'resolution="640 480" sensorsize=".0048 .0036" focal=".004 .004" principalpixel="31 -17"',
}
POSE = 'pos="0.1 -2 1" xyaxes="1 0.05 0.1 0 0.25 1"'
RIG = mjcf(
    '<geom type="plane" size="9 9 1"/>'
    + "".join(
        f'<body name="p{i}" pos="{x} {y} {z}"><geom size="0.035"/></body>'
        for i, (x, y, z) in enumerate(POINTS)
    )
    + "".join(f'<camera name="fixed_{name}" {POSE} {lens}/>' for name, lens in LENSES.items())
    + '<body name="boom" gravcomp="1"><joint name="swing"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>'
    + "".join(f'<camera name="moving_{name}" {POSE} {lens}/>' for name, lens in LENSES.items())
    + f'<camera name="aimed_offset" mode="targetbody" target="p0" pos="0 -2 1" {LENSES["offset"]}/></body>',
    '<visual><quality shadowsize="64" numslices="64" numstacks="32"/></visual>',
)
CAMERAS = [f"{mount}_{lens}" for mount in ("fixed", "moving") for lens in LENSES] + ["aimed_offset"]


@pytest.mark.parametrize("backend", ["any", "cpu"])
def test_points_project_onto_their_pixels_and_the_floor_lies_at_zero(serve, backend):
    client = serve(
        RIG,
        render_backend=backend,
        cam_config={name: {"stream_type": 6, "frequency": 10} for name in CAMERAS},
        render_backpressure_policy="wait_for_slot",
        initial_joint_velocities={"joint_map": {"swing": 0.5}},
        MujocoPlugins=[{"type": "ground_truth", "bodies": ["boom"]}],
    )
    tf = Tf(client)
    kinds = (
        (Image, "segmented/image_raw"),
        (CameraInfo, "segmented/camera_info"),
        (PointCloud2, "depth/points"),
    )
    inboxes = {
        name: [client.subscribe(kind, f"cameras/{name}/{topic}") for kind, topic in kinds]
        for name in CAMERAS
    }
    for width, height in ((640, 480), (801, 601), (960, 540)):
        sizes = {"width": width, "height": height}
        assert client.set(
            {f"cam_config.{name}.{key}": sizes[key] for name in CAMERAS for key in sizes}
        ).successful
        client.step(50)
        now = client.now()
        for name in CAMERAS:
            segment, info, cloud = (client.at(inbox, now) for inbox in inboxes[name])
            assert (info.width, info.height) == (width, height) and not any(info.d)
            pose, ids = tf.in_world(info.header.frame_id, now), labels(pixels(segment))
            projected = (POINTS - pose[:3, 3]) @ pose[:3, :3] @ info.k.reshape(3, 3).T
            for index, point in enumerate(projected):
                assert np.linalg.norm(point[:2] / point[2] - centroid(ids == index + 2)) < 0.25, (
                    name
                )
            points = np.frombuffer(cloud.data, np.float32).reshape(height, width, 3)
            assert np.abs(points[ids == 1] @ pose[2, :3] + pose[2, 3]).max() < 0.002
            assert np.isnan(points[ids == 0]).all() and not cloud.is_dense


@pytest.mark.parametrize("backend", ["any", "cpu"])
def test_all_that_shows_a_distorted_noisy_camera_agrees(embedded, backend):
    flaws = {"noise": 0.02, "depth_noise": 0.004, "depth_encoding": "16UC1", "max_depth": 4}
    own = {"stream_type": 3, "width": 160, "height": 120, "distortion": "-0.2 0.05 0.002 0 0"}
    env, client = embedded(RIG, render_backend=backend, cam_config={"fixed_offset": own | flaws})
    rgb, depth, info, cloud = (
        client.subscribe(kind, f"cameras/fixed_offset/{topic}")
        for kind, topic in (
            (Image, "rgb/image_raw"),
            (Image, "depth/image_raw"),
            (CameraInfo, "depth/camera_info"),
            (PointCloud2, "depth/points"),
        )
    )
    (observed,) = client.step(0, cameras=["fixed_offset"]).frames
    assert observed.info == info[0]
    assert observed.rgb == rgb[0]
    assert list(info[0].d) == [-0.2, 0.05, 0.002, 0, 0]
    np.testing.assert_array_equal(pixels(rgb[0]), env.camera("fixed_offset").copy_rgb())
    millimetres = pixels(observed.depth)
    np.testing.assert_array_equal(pixels(depth[0]), millimetres * (millimetres <= 4000))
    points = np.frombuffer(cloud[0].data, np.float32).reshape(120, 160, 3)
    np.testing.assert_allclose(np.nan_to_num(points[..., 2]) * 1000, pixels(depth[0]), atol=1e-3)
    hit, zero = pixels(depth[0]) > 0, np.zeros(3)
    landed = cv2.projectPoints(
        points[hit], zero, zero, info[0].k.reshape(3, 3), np.array(info[0].d)
    )
    np.testing.assert_allclose(landed[0][:, 0, ::-1], np.argwhere(hit), atol=0.01)
    assert client.set({"cam_config.fixed_offset.distortion": [0.0] * 5}).successful
    client.until(lambda: not any(info[-1].d) and rgb[-1].data != rgb[0].data)
    assert (rgb[-1].width, rgb[-1].height) == (160, 120)


@pytest.mark.parametrize("factor", [-1.0, 5.0])
def test_wait_for_slot_loses_no_frame_at_any_speed(serve, factor):
    client = serve(ZOO, realtime=factor, num_steps=5200, cam_config={"eye": {"frequency": 30}})
    assert client.set({"render_backpressure_policy": "wait_for_slot"}).successful
    assert not client.set({"render_backpressure_policy": "block"}).successful
    images = client.subscribe(Image, "cameras/eye/rgb/image_raw")
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.until(lambda: stamp(images[-1]) >= 10**10)
    assert len({stamp(image) for image in images if 0 < stamp(image) <= 10**10}) == 300


def test_only_subscribed_planes_are_rendered(serve):
    client = serve(
        ZOO, cam_config={"eye": {"stream_type": 7}}, render_backpressure_policy="wait_for_slot"
    )
    client.step(500)
    assert [client.diagnostics("cameras")["rendered.depth"]] == ["0"]
    depth = client.subscribe(Image, "cameras/eye/depth/image_raw")
    assert stamp(depth[0]) == 10**9  # It joined while paused.
    client.step(500)
    client.at(depth, 2 * 10**9)
    report = client.diagnostics("cameras")
    assert [report[f"rendered.{plane}"] for plane in ("rgb", "depth", "segment")] == [
        "0",
        "16",
        "0",
    ]
    assert report["backend"] == "egl" and report["dropped.eye"] == "0" and len(depth) == 16


def test_python_captures_share_frames_and_leave_the_cadence_alone(embedded):
    env, client = embedded(
        ZOO, cam_config={"eye": {"frequency": 10}}, render_backpressure_policy="wait_for_slot"
    )
    images, camera = client.subscribe(Image, "cameras/eye/rgb/image_raw"), env.camera("eye")
    for _ in range(20):
        env.step(10)
        copy = camera.copy_rgb()
    np.testing.assert_array_equal(pixels(client.at(images, 4 * 10**8)), copy)
    assert [stamp(image) // 10**8 for image in images] == [0, 1, 2, 3, 4]
    assert client.diagnostics("cameras")["rendered.rgb"] == "21"


def test_names_qos_jpeg_labels_and_live_changes(serve):
    own = {"topic": "/front", "name_rgb": "color", "frame_id": "lens", "qos": "sensor_data"}
    client = serve(ZOO.replace('"eye"', '"2 eye"'), cam_config={"2 eye": own}, unpause=True)
    raw = client.subscribe(Image, "/front/color/image_raw", qos_profile_sensor_data)
    jpeg = client.subscribe(
        CompressedImage, "/front/color/image_raw/compressed", qos_profile_sensor_data
    )
    decoded = cv2.imdecode(np.frombuffer(jpeg[0].data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    assert np.abs(decoded - pixels(client.at(raw, stamp(jpeg[0]))).astype(int)).mean() < 4
    table = client.subscribe(SegmentationLabels, "segmentation_labels", LATCHED)[0]
    assert (table.id[2], table.geom[2], table.body[2]) == (3, "lower", "lower")
    tf = Tf(client, dynamic=False)
    assert {"2 eye_link", "lens"} <= {each.child_frame_id for each in tf.transforms()}
    assert (
        "not a valid ROS name"
        in client.set({"cam_config.2 eye.topic": "a b", "cam_config.2 eye.width": 9}).reason
    )
    assert client.get("cam_config.2 eye.width") == 64
    changes = {
        "topic": "",
        "stream_type": "depth",
        "publish_tf": False,
        "qos": "reliable",
        "height": 9,
    }
    assert client.set(
        {f"cam_config.2 eye.{key}": value for key, value in changes.items()}
    ).successful
    assert client.subscribe(Image, "cameras/n2_eye/depth/image_raw")[0].height == 9
    client.until(lambda: "/front/color/image_raw" not in client.topics())
    assert "lens" not in {each.child_frame_id for each in tf.transforms()}


def test_edits_while_paused_reach_static_tf_and_the_subscribers(embedded):
    env, client = embedded(ZOO)
    tf, images = Tf(client, dynamic=False), client.subscribe(Image, "cameras/eye/rgb/image_raw")
    with env.locked() as (model, _):
        model.cam_pos[0, 0] = 0.5
    client.until(lambda: tf.in_world("eye_link", 1)[0, 3] == 0.5)
    env.camera("eye").resize(32, 24)
    client.until(lambda: images[-1].width == 32)
    env.camera("eye").set_geom_group(0, False)
    client.until(lambda: pixels(images[-1]).mean() < 1)
    assert "its own ancestor" in client.set({"cam_config.eye.frame_id": "world"}).reason
