"""The model's sensors for the IMU and force-torque <sensor>s of the <ros2_control> blocks."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import mujoco

from mujoco_ros import ConfigError, Names
from mujoco_ros_plugins.ros2_control.blocks import Blocks, Component

_SENSOR, _SITE = mujoco.mjtSensor, mujoco.mjtObj.mjOBJ_SITE


class _Part(NamedTuple):
    """The states `<prefix>.<axis>`, and the sensor that gives them. In an MJCF, that may be named
    `<name><suffix>`."""

    prefix: str
    axes: str
    kind: Any
    suffix: str
    sign: float = 1.0

    def states(self, sensor: Component) -> list[str]:
        return [f"{sensor.name}/{self.prefix}.{axis}" for axis in self.axes]

    def name_in_model(self, sensor: Component) -> str:
        return sensor.parameters.get("mujoco_sensor_name", sensor.name) + self.suffix


# MuJoCo gives the wrench of the parent on the child. A real sensor gives that of its load.
_PARTS = (
    _Part("orientation", "wxyz", _SENSOR.mjSENS_FRAMEQUAT, "_quat"),
    _Part("angular_velocity", "xyz", _SENSOR.mjSENS_GYRO, "_gyro"),
    _Part("linear_acceleration", "xyz", _SENSOR.mjSENS_ACCELEROMETER, "_accel"),
    _Part("force", "xyz", _SENSOR.mjSENS_FORCE, "_force", -1.0),
    _Part("torque", "xyz", _SENSOR.mjSENS_TORQUE, "_torque", -1.0),
)


def _parts_of(sensor: Component) -> list[_Part]:
    """None of a pose sensor: its orientation would be ground truth, and in a frame unknown."""
    prefixes = {state.partition(".")[0] for state in sensor.states}
    return [] if "position" in prefixes else [part for part in _PARTS if part.prefix in prefixes]


def _gazebo_mount(robot: Element, name: str) -> Iterator[tuple[str, str]]:
    """The link and the pose of Gazebo's sensor of that name."""
    children = {
        joint.get("name"): child.get("link", "")
        for joint in robot.findall("joint")
        for child in joint.findall("child")
    }
    for block in robot.findall("gazebo[@reference]"):
        reference = block.get("reference", "")
        for sensor in block.findall("sensor"):
            if sensor.get("name") == name:
                yield children.get(reference, reference), sensor.findtext("pose", "")


def _add_site(spec: mujoco.MjSpec, robot: Element, sensor: Component) -> bool:
    """False if nothing says where the sensor is."""
    links = (sensor.parameters.get("frame_id", ""), sensor.name, f"{sensor.name}_link")
    for link, pose in (*_gazebo_mount(robot, sensor.name), *((link, "") for link in links)):
        if not link or (body := spec.body(link)) is None:
            continue
        try:
            x, y, z, *angles = map(float, pose.split() or "000000")
            site = body.add_site(name=sensor.name, pos=(x, y, z), group=5)
            mujoco.mju_euler2Quat(site.quat, angles, "XYZ")
        except (ValueError, TypeError):
            raise ConfigError(
                f"the <pose> of sensor '{sensor.name}' is '{pose}'; write x y z roll pitch yaw"
            ) from None
        return True
    return False


def add_missing(spec: mujoco.MjSpec, blocks: Blocks) -> None:
    """At the site that has the <sensor>'s name, or else on the link that the description gives."""
    for sensor in blocks.sensors:
        at_site = [own.type for own in spec.sensors if own.objname == sensor.name]
        missing = [
            part
            for part in _parts_of(sensor)
            if part.kind not in at_site and spec.sensor(part.name_in_model(sensor)) is None
        ]
        if missing and (spec.site(sensor.name) or _add_site(spec, blocks.robot, sensor)):
            for part in missing:
                name = part.name_in_model(sensor)
                spec.add_sensor(name=name, type=part.kind, objtype=_SITE, objname=sensor.name)


def _find(part: _Part, sensor: Component, names: Names, model: mujoco.MjModel) -> str | None:
    sensors, name = names.ids("sensor"), part.name_in_model(sensor)
    if name in sensors:
        if model.sensor_type[sensors[name]] != int(part.kind):
            kind = part.kind.name.removeprefix("mjSENS_").lower()
            raise ConfigError(
                f"<ros2_control> sensor '{sensor.name}' takes its {part.prefix} from the model's"
                f" sensor '{name}', which is no {kind}; rename that"
            )
        return name
    wanted = (int(part.kind), int(_SITE), names.ids("site").get(sensor.name))
    for name, index in sensors.items():
        own = (model.sensor_type[index], model.sensor_objtype[index], model.sensor_objid[index])
        if own == wanted:
            return name
    return None


def wire_sensors(
    blocks: Blocks, names: Names, model: mujoco.MjModel
) -> tuple[list[tuple[str, list[str], float]], list[str]]:
    """The sensors as `link_controller` takes them, and those of which something is left out."""
    wired, left_out = [], []
    for sensor in blocks.sensors:
        simulated = set()
        for part in _parts_of(sensor):
            if (name := _find(part, sensor, names, model)) is not None:
                wired.append((name, part.states(sensor), part.sign))
                simulated.update(part.states(sensor))
        states = [f"{sensor.name}/{state}" for state in sensor.states]
        missing = [state for state in states if state not in simulated]
        left_out += missing if simulated or not missing else [f"{sensor.name}/*"]
    return wired, left_out
