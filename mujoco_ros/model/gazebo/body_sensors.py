"""The sensors that become `model.sensors`, each with a compound of the `sensors` plugin."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

from mujoco_ros.config.settings import IDENTITY
from mujoco_ros.model.gazebo import poses
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.ros_names import ClassicNode
from mujoco_ros.model.gazebo.sensor import Sensor, gaussian
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

# For each type of `model.sensors`: its compound, and that compound's message.
_COMPOUNDS = {
    "imu": ("imu", "Imu"),
    "force_torque": ("wrench", "WrenchStamped"),
    "contact": ("contacts", "Contacts"),
    "magnetometer": ("magnetic_field", "MagneticField"),
}
_DEFAULT_RATE = 100.0
_EARTH_FIELD = (5.5645e-6, 22.8758e-6, -42.3884e-6)  # Tesla: that of an SDF world by default.
Noise = dict[str, dict[str, list[float]]]  # The mean and the deviation of each axis, by part.


def _noise(tag: Tag, **paths: str) -> Noise:
    """`paths` has, for each part of the sensor, the element with its <x>, <y> and <z>."""
    noise = {}
    for part, path in paths.items():
        means, deviations = zip(
            *(gaussian(tag.child(f"{path}/{axis}/noise")) for axis in "xyz"), strict=True
        )
        if any(means + deviations):
            noise[part] = {"mean": list(means), "std": list(deviations)}
    return noise


def _finish(sensor: Sensor, kind: str, topic: str, noise: Noise, **more: Any) -> Outcome:
    name, (compound_type, message) = sensor.name, _COMPOUNDS[kind]
    sensor.outcome.settings[f"model.sensors.{name}"] = {"type": kind, **sensor.mount()}
    compound = {"type": compound_type, "topic": sensor.publish(topic, message), **more}
    sensor.robot.topics[f"{compound['topic']}_GT"] = message
    if "frame_id" not in compound:
        compound |= sensor.frame(sensor.named_frame())
    compound["update_rate"] = rate = sensor.rate(_DEFAULT_RATE)
    sensor.outcome.plugins["sensors"] = {
        "type": "sensors",
        f"compound.{name}": compound,
        **{f"sensors.{name}/{part}": settings for part, settings in noise.items()},
    }
    return sensor.finish(f"model.sensors.{name}", compound["frame_id"], rate)


def _starts_at_zero(sensor: Sensor) -> bool:
    """Gazebo's IMU does, unless it has a reference frame. Classic's plugin goes by the world."""
    if sensor.plugin:
        sensor.plugin.ignore("initialOrientationAsReference")
        sensor.plugin.ignore_zeros("xyzOffset", "rpyOffset", "gaussianNoise")
        return sensor.plugin.flag("initial_orientation_as_reference", default=False)
    if (reference := sensor.tag.child("imu/orientation_reference_frame")) is None:
        return True
    reference.ignore_zeros("custom_rpy")
    if (convention := reference.text("localization", default="CUSTOM")) not in ("ENU", "CUSTOM"):
        sensor.outcome.left_out.append(f"its reference frame {convention[:40]}; it has ENU")
    return convention == "CUSTOM" and not reference.child("custom_rpy[@parent_frame='world']")


def imu(sensor: Sensor) -> Outcome:
    tag, more = sensor.tag, dict[str, Any]()
    noise = _noise(tag, accelerometer="imu/linear_acceleration", gyro="imu/angular_velocity")
    for part, path in (("accelerometer", "imu/noise/accel"), ("gyro", "imu/noise/rate")):
        if old_style := tag.child(path):  # Of SDF 1.4 and 1.5.
            mean, deviation = gaussian(old_style)
            noise[part] = {"mean": [mean], "std": [deviation]}
    tag.ignore("imu/noise/type")
    if _starts_at_zero(sensor):
        more["from_start"] = True
    if not tag.flag("imu/enable_orientation", default=True):
        more["sensors"] = [f"{sensor.name}/accelerometer", f"{sensor.name}/gyro"]
    if sensor.plugin:
        topic = sensor.classic_topic("~/out", "topicName")
    else:
        topic = sensor.topic("imu", usual="imu", paths=("topic", "imu/topic"))
    return _finish(sensor, "imu", topic, noise, **more)


def magnetometer(sensor: Sensor) -> Outcome:
    if sensor.plugin:
        sensor.leave_out_plugin(sensor.plugin)
    sensor.outcome.settings["magnetic"] = _EARTH_FIELD
    noise = _noise(sensor.tag, magnetometer="magnetometer")
    return _finish(sensor, "magnetometer", sensor.topic("magnetic_field"), noise)


def contact(sensor: Sensor) -> Outcome:
    """Its values are in its link, whatever frame the file names."""
    if sensor.plugin and sensor.plugin.file != "gazebo_ros_bumper":
        sensor.leave_out_plugin(sensor.plugin)
    sensor.pose = IDENTITY
    link = sensor.robot.link(sensor.mount()["body"])
    if 0 < len(sensor.tag.texts("contact/collision")) < len(link.findall("collision")):
        sensor.outcome.left_out.append("its choice of <collision>; it feels all of its link")
    if (frame := sensor.named_frame()) not in ("", sensor.link):
        sensor.outcome.left_out.append(f"its frame '{frame[:80]}'; contacts are given in its link")
    if sensor.plugin:
        topic = sensor.classic_topic("bumper_states", "bumperTopicName")
    else:
        topic = sensor.topic("contacts", paths=("contact/topic", "topic"))
    return _finish(sensor, "contact", topic, {}, **sensor.frame(sensor.link))


def _child_of(robot: Robot, joint: str) -> str:
    return next((child.get("link", "") for child in robot.joint(joint).findall("child")), "")


def force_torque(sensor: Sensor) -> Outcome:
    """It is on a joint. MuJoCo measures what the parent exerts on the child."""
    tag = sensor.tag
    if sensor.plugin:
        sensor.leave_out_plugin(sensor.plugin)
    sensor.link = _child_of(sensor.robot, tag.reference)
    w, *xyz = poses.turn_in_parent(sensor.robot, sensor.link)[3:]
    turns = {
        "child": IDENTITY[3:],
        "parent": (w, *(-part for part in xyz)),
        "sensor": sensor.pose[3:],
    }
    if (axes := tag.text("force_torque/frame", default="child")) not in turns:
        raise tag.error(("force_torque/frame",), "must be child, parent or sensor")
    sensor.pose = (*sensor.pose[:3], *turns[axes])
    path = "force_torque/measure_direction"
    direction = tag.text(path, default="child_to_parent")
    if direction not in ("child_to_parent", "parent_to_child"):
        raise tag.error((path,), "must be child_to_parent or parent_to_child")
    noise = _noise(tag, force="force_torque/force", torque="force_torque/torque")
    if is_negated := direction == "child_to_parent":
        for settings in noise.values():  # Gazebo adds the noise last.
            settings["mean"] = [-mean for mean in settings["mean"]]
    return _finish(sensor, "force_torque", sensor.topic("wrench"), noise, negate=is_negated)


def classic_force_torque(plugin: Tag, robot: Robot) -> Outcome:
    """Gazebo Classic has it as a plugin of the model, which amounts to this sensor."""
    if not (joint := plugin.text("joint_name", "jointName")):
        raise TagError("it has no <joint_name>; the forces on a link are not measured")
    element = Element("sensor", name=plugin.name)
    topic = ClassicNode(plugin).topic(plugin.text("topicName", default="wrench"))
    SubElement(element, "topic").text = topic
    SubElement(element, "update_rate").text = plugin.text("update_rate", "updateRate")
    SubElement(element, "frame_id").text = _child_of(robot, joint)
    sensor = Sensor(Tag(element, joint), robot)
    outcome = force_torque(sensor)
    if deviation := plugin.number("gaussian_noise", "gaussianNoise", default=0):
        outcome.settings[f"model.sensors.{sensor.name}"]["noise"] = deviation
    plugin.ignore("frame_name", "ros/qos")  # On a joint, the plugin does not use a frame's name.
    return outcome
