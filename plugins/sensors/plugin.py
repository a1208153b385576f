"""Chooses the sensors' topics, and publishes them."""

from collections.abc import Sequence
from typing import Any

import mujoco

from mujoco_ros import Access, RequestError
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.sensors.compound import CompoundType, compound_output, evident_compounds
from mujoco_ros_plugins.sensors.single import Output, single_output
from mujoco_ros_plugins.sensors.topic import SensorTopic
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, Section, setting


class TopicSettings(Section):
    topic: str = setting("", "`~/<name>` unless given.")
    update_rate: NotNegative | None = setting(None, "Hz; the plugin's if unset.")


class SensorSettings(TopicSettings):
    mean: tuple[float, ...] = setting((), "Of the noise: one value, or one for each component.")
    std: tuple[NotNegative, ...] = setting((), "Likewise; the sensor's `noise` attribute if unset.")


class CompoundSettings(TopicSettings):
    type: CompoundType = setting(..., "`imu`, `wrench`, `pose`, `twist`, `accel` or `odometry`.")
    sensors: tuple[str, ...] = setting(..., "Its sensors, in any order.")


class SensorsSettings(PluginSettings):
    update_rate: NotNegative = setting(100.0, "Hz; 0 is every step.")
    only: tuple[str, ...] = setting((), "The sensors to publish; all named ones if empty.")
    sensors: dict[str, SensorSettings] = setting({}, "By sensor.")
    compound: dict[str, CompoundSettings] = setting({}, "By a name of your choice.")
    publish_tf: bool = setting(True, "Send body -> site for the frames that messages name.")


def _with_axes(old: Sequence[float], given: Sequence[float], flags: int) -> Sequence[float]:
    """`given` has a value for each bit of `flags` that is set, or one for each component."""
    if len(given) == 0 or len(old) != 3:
        return given or old
    axes = [axis for axis in range(3) if flags >> axis & 1]
    if not axes or flags > 7 or len(given) not in (len(axes), 3):
        raise RequestError(f"set_flag {flags} does not go with {len(given)} values")
    values = (
        dict(zip(axes, given, strict=True))
        if len(given) == len(axes)
        else {at: given[at] for at in axes}
    )
    return [values.get(axis, old[axis]) for axis in range(3)]


class Sensors(RebindingPlugin):
    Config = SensorsSettings
    config: SensorsSettings

    def __init__(self) -> None:
        self._loaded = False

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context, ros = self.config, self.context, self.context.ros
        for name, own in config.sensors.items():
            context.names.find("sensor", name, f"sensors.{name}")
            if not self._loaded:  # Later, it would undo what the service has registered.
                old = context.sensor_noise(name)
                context.set_sensor_noise({name: (own.mean or old.mean, own.std or old.std)})
        self._loaded = True
        outputs = self._outputs(model, data)
        topics = {
            label: config.resolve(own.topic or f"~/{ros.topic_part(name)}")
            for label, (name, own, _) in outputs.items()
        }
        ros.check_distinct(
            (topic + suffix, label) for label, topic in topics.items() for suffix in ("", "_GT")
        )
        for label, (_, settings, output) in outputs.items():
            rate = config.update_rate if settings.update_rate is None else settings.update_rate
            self._offer(output, topics[label], rate, noise=True)
            self._offer(output, f"{topics[label]}_GT", rate, noise=False)
            for frame in (output.frame, *output.other_frames):
                if config.publish_tf and frame.transform:
                    ros.static_transform(frame.transform)
        service = config.resolve("~/register_noise_models")
        ros.service(
            "mujoco_ros_msgs/srv/RegisterSensorNoiseModels",
            service,
            self._register,
            access=Access.CHANGE,
        )

    def _outputs(
        self, model: mujoco.MjModel, data: mujoco.MjData
    ) -> dict[str, tuple[str, TopicSettings, Output]]:
        config, names = self.config, self.context.names
        chosen = list(config.only or names.ids("sensor"))
        outputs: dict[str, tuple[str, TopicSettings, Output]] = {
            f"sensor '{name}'": (
                name,
                config.sensors.get(name) or TopicSettings(),
                single_output(model, names, name),
            )
            for name in chosen
        }
        evident = {
            name: CompoundSettings(type=kind, sensors=tuple(sensors))
            for name, kind, sensors in evident_compounds(model, names, chosen)
        }
        for name, own in (evident | config.compound).items():
            output = compound_output(model, data, names, own.type, own.sensors, f"compound.{name}")
            outputs[f"compound '{name}'"] = (name, own, output)
        return outputs

    def _offer(self, output: Output, topic: str, rate: float, noise: bool) -> None:
        context = self.context
        publisher = context.ros.publisher(
            output.kind, topic, access=Access.OPEN if noise else Access.GROUND_TRUTH
        )
        publish = SensorTopic(context, output, publisher, noise).publish
        context.every(
            rate, publish, needs=context.sensor_stage(output.sensors), publishes=[publisher]
        )

    def _register(self, request: Any, response: Any) -> None:
        models = {}
        for given in request.noise_models:
            old, flags = self.context.sensor_noise(given.sensor_name), given.set_flag
            models[given.sensor_name] = (
                _with_axes(old.mean, given.mean, flags),
                _with_axes(old.std, given.std, flags),
            )
        self.context.set_sensor_noise(models)
