"""A `lidar`, `gpu_lidar`, `ray` or `gpu_ray` sensor as the `laser` plugin."""

import math
from typing import Any

import numpy as np

from mujoco_ros import limits
from mujoco_ros.model.gazebo.sensor import Sensor, gaussian
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

# What each ROS plugin of Gazebo Classic publishes, unless it has an <output_type>.
_CLASSIC_PLUGINS = {
    "gazebo_ros_ray_sensor": "PointCloud2",
    "gazebo_ros_velodyne_laser": "PointCloud2",
    "gazebo_ros_velodyne_gpu_laser": "PointCloud2",
    "gazebo_ros_laser": "LaserScan",
    "gazebo_ros_gpu_laser": "LaserScan",
    "gazebo_ros_range": "Range",
}
_OUTPUTS = {"LaserScan": "scan", "PointCloud2": "points", "Range": "range"}
_DEFAULT_RATE = 10.0


def _sweep(lidar: Tag, axis: str, samples: int) -> tuple[float, float, int]:
    """The first and the last angle, and the number of rays."""
    rays = lidar.count(f"scan/{axis}/samples", default=samples)
    rays = max(1, int(rays * lidar.number(f"scan/{axis}/resolution", default=1))) if rays > 1 else 1
    if rays > limits.LASER_RAYS:
        raise TagError(f"it has more than {limits.LASER_RAYS} rays")
    lidar.ignore(f"scan/{axis}/resolution")
    first = lidar.number(f"scan/{axis}/min_angle", default=0)
    last = lidar.number(f"scan/{axis}/max_angle", default=0)
    if rays == 1 or first == last:
        return (first + last) / 2, (first + last) / 2, 1
    return first, last, rays


def _rays(lidar: Tag) -> dict[str, Any]:
    first, last, rays = _sweep(lidar, "horizontal", 640)
    settings: dict[str, Any] = {"min_angle": first, "max_angle": last}
    if first > last:
        raise TagError("its <min_angle> lies above its <max_angle>; swap them")
    if rays > 1:
        settings["angular_resolution"] = (last - first) / (rays - 1)
    lowest, highest, rings = _sweep(lidar, "vertical", 1)
    if rings > 1:
        settings["elevations"] = np.linspace(lowest, highest, rings).tolist()
    settings["min_range"] = lidar.number("range/min", default=0)
    settings["max_range"] = lidar.number("range/max", default=0)
    lidar.ignore("range/resolution")  # Neither Gazebo rounds to it.
    mean, deviation = gaussian(lidar.child("noise"))
    return settings | {"sensor_mean": mean, "sensor_std": deviation}


def _classic_output(sensor: Sensor, plugin: Tag) -> dict[str, Any]:
    kind = plugin.text("output_type", default=_CLASSIC_PLUGINS[plugin.file]).rpartition("/")[2]
    if kind == "PointCloud":
        sensor.outcome.left_out.append("the old PointCloud message; it publishes PointCloud2")
        kind = "PointCloud2"
    if kind not in _OUTPUTS:
        raise plugin.error(("output_type",), f"must be sensor_msgs/ and one of {list(_OUTPUTS)}")
    topic = sensor.publish(sensor.classic_topic("~/out", "topicName"), kind, may_share=True)
    settings = {"output": _OUTPUTS[kind], "topic": topic}
    radiation = plugin.text("radiation_type", "radiation", default="infrared").lower()
    plugin.ignore_zeros("min_intensity", "gaussian_noise", "gaussianNoise")
    return settings | ({"radiation": radiation} if kind == "Range" else {})


def _gazebo_output(sensor: Sensor, sweep: float) -> dict[str, Any]:
    """`scan` is for a scanner, and not for a cliff or a proximity sensor."""
    topic = sensor.topic("scan", usual="scan" if sweep >= math.pi / 2 else "")
    topic = sensor.publish(topic, "LaserScan", may_share=True)
    points = sensor.publish(f"{topic}/points", "PointCloud2", may_share=True)
    return {"output": "scan", "topic": topic, "points_topic": points}


def lidar(sensor: Sensor) -> Outcome:
    if (block := sensor.tag.child("lidar", "ray")) is None:
        raise TagError("it has no <lidar> or <ray>; add one with its <scan> and <range>")
    settings = {"type": "laser", **sensor.mount(), **_rays(block), "see_past_own_parts": True}
    if sensor.plugin and sensor.plugin.file not in _CLASSIC_PLUGINS:
        sensor.leave_out_plugin(sensor.plugin)
    if sensor.plugin:
        settings |= _classic_output(sensor, sensor.plugin)
    else:
        settings |= _gazebo_output(sensor, settings["max_angle"] - settings["min_angle"])
    settings |= sensor.frame(sensor.named_frame())
    settings["update_rate"] = rate = sensor.rate(_DEFAULT_RATE)
    name = sensor.robot.plugin_name(sensor.name)
    sensor.outcome.plugins[name] = settings
    return sensor.finish(f"MujocoPlugins.{name} (laser)", settings["frame_id"], rate)
