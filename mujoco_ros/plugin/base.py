"""The class that plugins derive from."""

from collections.abc import Sequence
from typing import Any, ClassVar

import mujoco
from pydantic import BaseModel

from mujoco_ros.plugin.context import PluginContext


class Plugin:
    """Override the hooks that you need; the others cost nothing.

    Each load of a model makes new instances, which have `config` and `context` from `__init__` on.
    `__init__`, `edit_spec` and `on_load` run on the loader thread, before the model is active;
    everything else, callbacks included, runs on the physics thread. No two run at once.
    """

    Config: ClassVar[type[BaseModel] | None] = None
    config: Any
    context: PluginContext

    def driven_wheels(self) -> Sequence[str]:
        """The joints by which it drives the robot over the ground. A URDF then floats."""
        return ()

    def moves_base(self) -> bool:
        """Whether it pushes the robot's base itself, and not through wheels. A URDF then floats."""
        return False

    def edit_spec(self, spec: mujoco.MjSpec) -> None:
        """Changes the model before it is compiled."""

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """The model is in its initial state. Look up names and create endpoints here."""

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """A new episode is in its initial state, which has not been published yet."""

    def before_step(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """At every step, on fresh poses and velocities. Set controls and forces here."""

    def after_step(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """At every step, on the poses and velocities that it led to."""

    def on_model_changed(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """After a spawn or a delete, which give new objects and ids, and after an edit of the
        model's properties other than by a step hook. By raising, it refuses a spawn or a delete."""

    def save_state(self) -> Any:
        """What a saved state must hold of this plugin, as values that JSON can hold."""
        return None

    def restore_state(self, state: Any) -> None:
        """Gets what `save_state` returned, or None if the state was saved without this plugin."""

    def close(self) -> None:
        """Releases what the context does not know of. It is called after a failed load too."""
