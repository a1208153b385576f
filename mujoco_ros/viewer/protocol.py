"""What crosses the pipe. The viewer sends a list of inputs, and gets a snapshot back."""

from dataclasses import dataclass
from typing import Any, Literal

import mujoco

# All that is drawn, but not applied forces: in the viewer's copy, those are the user's dragging.
SHOWN_STATE = ("time", "qpos", "qvel", "act", "ctrl", "eq_active", "mocap_pos", "mocap_quat")

Verb = Literal["pause", "speed", "step", "reset", "reload", "options", "push", "place", "quit"]
Input = tuple[Verb, tuple[Any, ...]]


@dataclass(frozen=True)
class Snapshot:
    """What a viewer needs in order to draw the present state."""

    model: mujoco.MjModel | None  # Only when it is a new one.
    edits: dict[str, Any]  # Model arrays, when they have changed.
    state: dict[str, Any]
    options: dict[str, Any]  # When they have changed.
    running: bool
    target_factor: float
    measured_factor: float
