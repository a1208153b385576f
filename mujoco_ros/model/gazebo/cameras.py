"""A `camera`, `depth`, `depth_camera` or `rgbd_camera` sensor as an added camera."""

import math
from typing import Any
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.model.gazebo import poses
from mujoco_ros.model.gazebo.ros_names import ros_topic
from mujoco_ros.model.gazebo.sensor import Sensor, gaussian
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

# Gazebo's camera looks along x with z up, and MuJoCo's along -z with y up.
_MUJOCO_IN_GAZEBO = (0.0, 0.0, 0.0, 0.5, 0.5, -0.5, -0.5)
_CLASSIC_PLUGINS = ("gazebo_ros_camera", "gazebo_ros_depth_camera", "gazebo_ros_openni_kinect")
_KINDS = {
    "image_topic": "Image",
    "info_topic": "CameraInfo",
    "depth_topic": "Image",
    "depth_info_topic": "CameraInfo",
    "points_topic": "PointCloud2",
}
# A Classic plugin's topics below its camera's name, and what names them in ROS 1.
_CLASSIC_TOPICS = {
    "image_topic": ("image_raw", "imageTopicName"),
    "info_topic": ("camera_info", "cameraInfoTopicName"),
    "depth_topic": ("depth/image_raw", "depthImageTopicName"),
    "depth_info_topic": ("depth/camera_info", "depthImageCameraInfoTopicName"),
    "points_topic": ("points", "pointCloudTopicName"),
}
_DISTORTION = ("k1", "k2", "p1", "p2", "k3")
_DISTORTION_OF_A_PLUGIN = ("k1", "k2", "t1", "t2", "k3")
_NEGLIGIBLE = 1e-6  # Many files write 0.00000001 for no distortion.
_DEFAULT_RATE = 30.0


def _field_of_view(sensor: Sensor, camera: Tag, width: int, height: int) -> float:
    """Vertical, in degrees. Intrinsics win over <horizontal_fov>."""
    horizontal = camera.number("horizontal_fov", default=1.047)
    if not 0 < horizontal < math.pi:
        raise camera.error(("horizontal_fov",), "must lie between 0 and pi; it is in radians")
    focal = width / 2 / math.tan(horizontal / 2)
    if lens := camera.child("lens/intrinsics"):
        focal = lens.number("fy", "fx", default=focal)
        centred = {"fx": focal, "cx": width / 2, "cy": height / 2, "s": 0}
        if any(abs(lens.number(key, default=ours) - ours) > 1 for key, ours in centred.items()):
            sensor.outcome.left_out.append("its intrinsics but <fy>; pixels are square and centred")
    return math.degrees(2 * math.atan(height / 2 / focal))


def _distortion(sensor: Sensor, camera: Tag) -> dict[str, Any]:
    """Both Gazebos put these numbers into CameraInfo as they are."""
    coefficients = [camera.number(f"distortion/{name}", default=0) for name in _DISTORTION]
    if plugin := sensor.plugin:  # Its own are not drawn, so they may only say the same.
        plugin.ignore("border_crop", "borderCrop", "autoDistortion")
        for name, drawn in zip(_DISTORTION_OF_A_PLUGIN, coefficients, strict=True):
            spellings = (f"distortion_{name}", f"distortion{name.upper()}")
            stated = plugin.number(*spellings, default=0)
            if abs(stated) > _NEGLIGIBLE and stated != drawn:
                sensor.outcome.left_out.append(
                    f"its plugin's distortion {name}; put it into <distortion>"
                )
    centre = camera.numbers("distortion/center", counts=(2,))
    if max(map(abs, coefficients)) <= _NEGLIGIBLE:
        return {}
    if centre not in (None, (0.5, 0.5)):
        sensor.outcome.left_out.append("its distortion's <center>; that is the image's own")
    return {"distortion": coefficients}


def _noise(sensor: Sensor, camera: Tag, planes: list[str]) -> dict[str, Any]:
    """Gazebo has one deviation for colours and for metres. Gazebo Classic leaves depth alone."""
    mean, deviation = gaussian(camera.child("noise"))
    if mean:
        sensor.outcome.left_out.append("its noise's <mean>")
    settings: dict[str, Any] = {}
    if deviation and "rgb" in planes:
        settings["noise"] = deviation
    if deviation and "depth" in planes and not sensor.plugin:
        settings["depth_noise"] = [deviation, 0.0]
    return settings


def _list_flaws(sensor: Sensor, camera: Tag, has_colour: bool) -> None:
    """What the pictures do not show."""
    camera.ignore("image/anti_aliasing", "depth_camera/output")
    encoding = camera.text("image/format", default="R8G8B8")
    if has_colour and encoding not in ("R8G8B8", "RGB_INT8"):
        sensor.outcome.left_out.append(f"its format {encoding[:40]}; images are rgb8")
    if sensor.plugin:
        sensor.plugin.ignore_zeros("hack_baseline", "hackBaseline")


def _classic_topics(sensor: Sensor, plugin: Tag, has_depth: bool) -> dict[str, str]:
    """Elements that only ROS 1 knows count if the plugin has none that only ROS 2 knows."""
    is_ros_2 = any(plugin.child(path) for path in ("ros", "camera_name", "frame_name"))
    old_name = plugin.text("cameraName")
    name = plugin.text("camera_name", default=(not is_ros_2 and old_name) or sensor.tag.name)
    topics = {}
    for key, (leaf, element) in list(_CLASSIC_TOPICS.items())[: None if has_depth else 2]:
        old_leaf = plugin.text(element)
        leaf = old_leaf if old_leaf and not is_ros_2 else leaf
        topics[key] = sensor.classic_topic(leaf if leaf.startswith("/") else f"{name}/{leaf}")
    return topics


def _gazebo_topics(sensor: Sensor, kind: str) -> dict[str, str]:
    info = sensor.named_topic("camera/camera_info_topic", "camera_info_topic")
    if kind.startswith("rgbd"):
        base = sensor.topic("")
        return {
            "image_topic": f"{base}/image",
            "info_topic": info or f"{base}/camera_info",
            "depth_topic": f"{base}/depth_image",
            "points_topic": f"{base}/points",
        }
    topic = sensor.topic("image_raw" if kind == "camera" else "depth_image")
    info = info or ros_topic(topic.rpartition("/")[0], "camera_info")
    if kind == "camera":
        return {"image_topic": topic, "info_topic": info}
    return {"depth_topic": topic, "depth_info_topic": info, "points_topic": f"{topic}/points"}


def _topics(sensor: Sensor) -> dict[str, str]:
    kind = sensor.tag.element.get("type", "").strip()
    if sensor.plugin:
        wanted = _classic_topics(sensor, sensor.plugin, has_depth=kind != "camera")
    else:
        wanted = _gazebo_topics(sensor, kind)
    topics = {key: sensor.publish(topic, _KINDS[key]) for key, topic in wanted.items()}
    if "image_topic" in topics:
        sensor.robot.topics[f"{topics['image_topic']}/compressed"] = "CompressedImage"
    if "depth_topic" in topics and "depth_info_topic" not in topics:
        topics["depth_info_topic"] = topics["info_topic"]
    return topics


def _depth_range(sensor: Sensor, camera: Tag) -> dict[str, float]:
    nearest = camera.optional_number("depth_camera/clip/near")
    farthest = camera.optional_number("depth_camera/clip/far")
    if sensor.plugin:
        nearest = sensor.plugin.number("min_depth", "pointCloudCutoff", default=0.4)
        farthest = sensor.plugin.optional_number("max_depth", "pointCloudCutoffMax")
    stated = {"min_depth": nearest, "max_depth": farthest}
    return {key: metres for key, metres in stated.items() if metres}


def _frame(sensor: Sensor, camera: Tag) -> dict[str, Any]:
    """Many files name a link whose x axis looks forward. Points must then be in those axes."""
    optical = camera.text("optical_frame_id").strip("/")
    named = sensor.named_frame()
    named = named if sensor.plugin else optical or named
    if not named:
        sensor.choose_frame()
    robot = sensor.robot
    frame = named or robot.free_frame(f"{sensor.name}_optical_frame")
    settings = {"frame_id": frame, "publish_tf": robot.claim_frame(frame)}
    if settings["publish_tf"]:
        robot.claim_frame(f"{sensor.name}_link")
    if frame in robot.links and poses.shares_x_axis(robot, sensor.link, sensor.pose, frame):
        settings["forward_axis"] = "x"
    return settings


def _picture(sensor: Sensor, camera: Tag) -> dict[str, Any]:
    width = camera.count("image/width", default=320)
    height = camera.count("image/height", default=240)
    near, far = camera.number("clip/near", default=0.1), camera.number("clip/far", default=100)
    if near >= far:
        raise TagError(f"its <clip> has near {near:g} and far {far:g}; far must be the larger")
    pixels = [*sensor.robot.camera_pixels, width * height]
    if sum(pixels) > limits.GAZEBO_PIXELS or len(pixels) > limits.GAZEBO_CAMERAS:
        raise TagError(
            f"a robot's tags may give {limits.GAZEBO_CAMERAS} cameras, with {limits.GAZEBO_PIXELS}"
            " pixels in all; add this one under `model.cameras`"
        )
    sensor.robot.camera_pixels = pixels
    return {"width": width, "height": height, "near": near or 0.01, "far": far}


def camera(sensor: Sensor) -> Outcome:
    block = sensor.tag.child("camera") or Tag(Element("camera"))  # Gazebo takes the defaults too.
    if sensor.plugin and sensor.plugin.file not in _CLASSIC_PLUGINS:
        sensor.leave_out_plugin(sensor.plugin)
    sensor.pose = poses.compose(sensor.pose, block.pose())
    added = sensor.mount() | {"pose": list(poses.compose(sensor.pose, _MUJOCO_IN_GAZEBO))}
    shown = _picture(sensor, block)
    added["fovy"] = _field_of_view(sensor, block, shown["width"], shown["height"])
    shown |= _topics(sensor) | _frame(sensor, block) | {"frequency": sensor.rate(_DEFAULT_RATE)}
    planes = {"rgb": "image_topic", "depth": "depth_topic"}
    shown["stream_type"] = [plane for plane, key in planes.items() if key in shown]
    if "depth_topic" in shown:
        shown |= _depth_range(sensor, block)
    shown |= _distortion(sensor, block) | _noise(sensor, block, shown["stream_type"])
    _list_flaws(sensor, block, has_colour="image_topic" in shown)
    name = sensor.name
    sensor.outcome.settings = {f"model.cameras.{name}": added, f"cam_config.{name}": shown}
    return sensor.finish(f"model.cameras.{name}", shown["frame_id"], shown["frequency"])
