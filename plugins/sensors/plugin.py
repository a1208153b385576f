"""Chooses the sensors' topics, and publishes them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import mujoco

from mujoco_ros import Access, ConfigError, RequestError
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.sensors import conventions
from mujoco_ros_plugins.sensors.compound import (
    compound_output,
    evident_compounds,
    members_at,
    sensors_by_site,
)
from mujoco_ros_plugins.sensors.contact import contacts_output
from mujoco_ros_plugins.sensors.settings import CompoundSettings, SensorsSettings, TopicSettings
from mujoco_ros_plugins.sensors.single import Output, single_output, type_name
from mujoco_ros_plugins.sensors.topic import SensorTopic


class _Offer(NamedTuple):
    """An output with its topic and its rate. `owner` names it in messages."""

    owner: str
    topic: str
    rate: float
    output: Output


def _with_axes(old: Sequence[float], given: Sequence[float], flags: int) -> Sequence[float]:
    """`old`, with the axes that are set in `flags` replaced. `given` has a value for each of those
    axes, or one for each component."""
    if len(given) == 0 or len(old) != 3:
        return given or old
    axes = [axis for axis in range(3) if flags >> axis & 1]
    if not axes or flags > 7 or len(given) not in (len(axes), 3):
        raise RequestError(f"set_flag {flags} does not go with {len(given)} values")
    if len(given) == len(axes):
        values = dict(zip(axes, given, strict=True))
    else:
        values = {axis: given[axis] for axis in axes}
    return [values.get(axis, old[axis]) for axis in range(3)]


class Sensors(RebindingPlugin):
    """Publishes sensors and compounds, each with noise and, on a `_GT` topic, without."""

    Config = SensorsSettings
    config: SensorsSettings

    def __init__(self) -> None:
        self._loaded = False

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        for name, own in config.sensors.items():
            context.names.find("sensor", name, f"sensors.{name}")
            if not self._loaded:  # Later, it would undo what the service has registered.
                old = context.sensor_noise(name)
                context.set_sensor_noise({name: (own.mean or old.mean, own.std or old.std)})
        self._loaded = True
        chosen = list(dict.fromkeys(config.only or context.open_sensors()))
        singles = {name: self._single(model, name) for name in chosen}
        offers = [*singles.values(), *self._compounds(model, data, chosen)]
        context.ros.check_distinct(
            (offer.topic + suffix, offer.owner) for offer in offers for suffix in ("", "_GT")
        )
        for offer in offers:
            self._publish(offer)
        for name, offer in singles.items():
            if type_name(model, context.names.find("sensor", name)) == "magnetometer":
                self._add_magnetic_field(model, data, offer)
        context.ros.service(
            "mujoco_ros_msgs/srv/RegisterSensorNoiseModels",
            config.resolve("~/register_noise_models"),
            self._register,
            access=Access.CHANGE,
        )

    def _single(self, model: mujoco.MjModel, name: str) -> _Offer:
        settings = self.config.sensors.get(name) or TopicSettings()
        output = single_output(model, self.context.names, name)
        return self._offer("sensor", name, settings, output)

    def _compounds(
        self, model: mujoco.MjModel, data: mujoco.MjData, chosen: list[str]
    ) -> list[_Offer]:
        names = self.context.names
        by_site = sensors_by_site(model, names, chosen)
        configured = self.config.compound
        replaced = {(name, own.type) for name, own in configured.items() if not own.sensors}
        evident = {
            f"{site}/{kind}": CompoundSettings(type=kind, sensors=members_at(by_site[site], kind))
            for site, kind in evident_compounds(by_site)
            if (site, kind) not in replaced
        }
        return [
            self._offer("compound", name, own, self._compound(model, data, name, own))
            for name, own in (evident | configured).items()
        ]

    def _compound(
        self, model: mujoco.MjModel, data: mujoco.MjData, name: str, own: CompoundSettings
    ) -> Output:
        names, place, sensors = self.context.names, f"compound.{name}", own.sensors
        if not sensors:
            names.find("site", name, f"{place}.sensors is empty, so its name must be a site's")
            at_site = sensors_by_site(model, names, list(names.ids("sensor"))).get(name, {})
            sensors = members_at(at_site, own.type)
        if own.type == "contacts":
            output = contacts_output(model, data, self.context, sensors, place)
        else:
            output = compound_output(model, data, names, own.type, sensors, place)
        if own.negate:
            output = conventions.negated(output)
        if own.from_start:
            output = conventions.from_start(output, model, names)
        frame = output.frame.renamed(own.frame_id)
        return replace(output, frame=frame if own.publish_tf else frame._replace(transform=None))

    def _offer(self, kind: str, name: str, settings: TopicSettings, output: Output) -> _Offer:
        topic = self.config.resolve(settings.topic or f"~/{self.context.ros.topic_part(name)}")
        rate = self.config.update_rate if settings.update_rate is None else settings.update_rate
        return _Offer(f"{kind} '{name}'", topic, rate, output)

    def _add_magnetic_field(
        self, model: mujoco.MjModel, data: mujoco.MjData, vector: _Offer
    ) -> None:
        """A MagneticField below a magnetometer's own topic. It gives way if its name is taken."""
        context = self.context
        sensors = vector.output.sensors
        for own in self.config.compound.values():
            if own.type == "magnetic_field" and own.sensors == sensors:
                return
        output = compound_output(
            model, data, context.names, "magnetic_field", sensors, vector.owner
        )
        try:
            self._publish(vector._replace(topic=f"{vector.topic}/magnetic_field", output=output))
        except ConfigError as error:
            context.logger.warning(
                "%s: %s, so its MagneticField is left out there; a `compound` of type"
                " magnetic_field can have another topic",
                vector.owner,
                error,
            )

    def _publish(self, offer: _Offer) -> None:
        """Creates the offer's two topics, and the frames that they name."""
        context, output = self.context, offer.output
        stage = context.sensor_stage(output.sensors)
        for suffix, access in (("", Access.OPEN), ("_GT", Access.GROUND_TRUTH)):
            publisher = context.ros.publisher(output.kind, offer.topic + suffix, access=access)
            SensorTopic(context, output, publisher, noise=suffix != "_GT").start(offer.rate, stage)
        for frame in (output.frame, *output.other_frames):
            if self.config.publish_tf and frame.transform:
                context.ros.static_transform(frame.transform)

    def _register(self, request: Any, response: Any) -> None:
        models = {}
        for given in request.noise_models:
            old = self.context.sensor_noise(given.sensor_name)
            models[given.sensor_name] = (
                _with_axes(old.mean, given.mean, given.set_flag),
                _with_axes(old.std, given.std, given.set_flag),
            )
        self.context.set_sensor_noise(models)
