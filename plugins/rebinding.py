"""The base of the built-in plugins."""

import mujoco

from mujoco_ros import Plugin


class RebindingPlugin(Plugin):
    """Sets itself up anew when the model changes. What must outlast that belongs in `__init__`."""

    def on_model_changed(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.context.clear()
        self.on_load(model, data)
