"""Which type of sensor gives what."""

from collections.abc import Callable

from mujoco_ros.model.gazebo import body_sensors, cameras, lidars
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.sensor import Sensor
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

SENSORS: dict[str, Callable[[Sensor], Outcome]] = {
    **dict.fromkeys(("camera", "depth", "depth_camera", "rgbd", "rgbd_camera"), cameras.camera),
    **dict.fromkeys(("lidar", "gpu_lidar", "ray", "gpu_ray"), lidars.lidar),
    "imu": body_sensors.imu,
    "magnetometer": body_sensors.magnetometer,
    "contact": body_sensors.contact,
    "force_torque": body_sensors.force_torque,
}


def translate_sensor(tag: Tag, robot: Robot) -> Outcome:
    if (kind := tag.element.get("type", "").strip()) not in SENSORS:
        raise TagError(
            f"its type '{kind[:40]}' has no counterpart here; those that have are"
            f" {', '.join(SENSORS)}"
        )
    return SENSORS[kind](Sensor(tag, robot))
