"""`contacts`: what touches what, where, and how hard. Evaluation mode hides it."""

from typing import Any

import mujoco
import numpy as np

from mujoco_ros import Access, Stage, messages
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, setting


class ContactsSettings(PluginSettings):
    """The settings of `contacts`."""

    topic: str = setting("~/contacts", "mujoco_ros_msgs/Contacts.")
    rate: NotNegative = setting(100.0, "Hz; 0 is every step.")
    bodies: tuple[str, ...] = setting((), "Only contacts of these bodies; all if empty.")


class Contacts(RebindingPlugin):
    """Publishes the contacts of the present state, with their forces."""

    Config = ContactsSettings
    config: ContactsSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        self._model, self._data = model, data
        bodies = [context.names.find("body", name, "bodies") for name in config.bodies]
        if context.entity and not bodies:
            bodies = context.own_bodies()
        self._geoms = (
            set(np.isin(model.geom_bodyid, bodies).nonzero()[0].tolist()) if bodies else None
        )
        topic = config.resolve(config.topic)
        self._publisher = context.ros.publisher(
            "mujoco_ros_msgs/msg/Contacts", topic, access=Access.GROUND_TRUTH
        )
        context.every(config.rate, self._publish, needs=Stage.FORCES, publishes=[self._publisher])

    def _publish(self) -> None:
        message, contacts = self._publisher.message(), self._data.contact
        messages.set_header(message.header, self.context.time_ns, "world")
        for index, geoms in enumerate(contacts.geom.tolist()):
            if contacts.efc_address[index] >= 0 and (
                self._geoms is None or self._geoms & set(geoms)
            ):
                message.contacts.append(self._describe(index, geoms))
        self._publisher.publish(message)

    def _describe(self, index: int, geoms: list[int]) -> Any:
        from mujoco_ros_msgs.msg import Contact

        found, names, wrench = self._data.contact[index], self.context.names, np.empty(6)
        contact = Contact(depth=-float(found.dist))
        for side, geom in enumerate(geoms, start=1):
            if geom >= 0:  # A flex has no geom.
                setattr(contact, f"geom{side}", names.name("geom", geom))
                setattr(contact, f"body{side}", names.name("body", self._model.geom_bodyid[geom]))
        mujoco.mj_contactForce(self._model, self._data, index, wrench)
        messages.set_xyz(contact.position, found.pos)
        messages.set_xyz(contact.normal, found.frame[:3])
        messages.set_xyz(contact.force, wrench[:3] @ found.frame.reshape(3, 3))
        return contact
