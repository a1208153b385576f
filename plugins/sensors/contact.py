"""A touch sensor as the contacts of its body."""

from typing import Any

import mujoco
import numpy as np

from mujoco_ros import ConfigError, PluginContext, messages
from mujoco_ros_plugins.sensors.single import Output, Read, object_frame, type_name


class _Filler:
    """Lists the contacts in the frame of the sensor's site, with the sensor's body second, so that
    each force is the one on that body. Evaluation mode leaves what it touches unnamed."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, context: PluginContext, sensor: str
    ) -> None:
        self._model = model
        self._data = data
        self._context = context
        self._sensor = sensor
        self._site = int(model.sensor_objid[context.names.find("sensor", sensor)])
        self._geoms = np.flatnonzero(model.geom_bodyid == model.site_bodyid[self._site])

    def fill(self, message: Any, read: Read, variances: Read) -> None:
        contacts = self._data.contact
        is_own = np.isin(contacts.geom, self._geoms)
        true_total = self._context.read_sensor(self._sensor, noise=False)[0]
        noise_factor = read(self._sensor)[0] / true_total if true_total > 0 else 1.0
        message.contacts = [
            self._describe(int(index), bool(is_own[index, 1]), noise_factor)
            for index in np.flatnonzero(is_own.any(axis=1) & (contacts.efc_address >= 0))
        ]

    def _describe(self, index: int, is_second: bool, noise_factor: float) -> Any:
        from mujoco_ros_msgs.msg import Contact

        found, wrench = self._data.contact[index], np.empty(6)
        contact = Contact(depth=-float(found.dist))
        other, own = found.geom if is_second else found.geom[::-1]
        contact.geom2, contact.body2 = self._names(own)
        if other >= 0 and not self._context.gate.eval_mode:  # A flex has no geom.
            contact.geom1, contact.body1 = self._names(other)
        site_axes = self._data.site_xmat[self._site].reshape(3, 3)
        contact_axes = found.frame.reshape(3, 3) @ site_axes * (1 if is_second else -1)
        mujoco.mj_contactForce(self._model, self._data, index, wrench)
        offset = found.pos - self._data.site_xpos[self._site]
        messages.set_xyz(contact.position, offset @ site_axes)
        messages.set_xyz(contact.normal, contact_axes[0])
        messages.set_xyz(contact.force, noise_factor * wrench[:3] @ contact_axes)
        return contact

    def _names(self, geom: int) -> tuple[str, str]:
        names = self._context.names
        return names.name("geom", geom), names.name("body", self._model.geom_bodyid[geom])


def contacts_output(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    context: PluginContext,
    sensors: tuple[str, ...],
    place: str,
) -> Output:
    ids = [context.names.find("sensor", name, place) for name in sensors]
    if [type_name(model, sensor) for sensor in ids] != ["touch"]:
        raise ConfigError(f"{place}: contacts needs one sensor of type touch")
    frame = object_frame(model, context.names, ids[0])
    filler = _Filler(model, data, context, sensors[0])
    return Output("mujoco_ros_msgs/msg/Contacts", frame, sensors, filler.fill)
