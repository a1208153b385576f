"""Joint positions as they are reported: a solver's overshoot of a limit reads as the limit."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

# A joint that is further than this beyond a limit really is outside, and is shown so.
_OVERSHOOT_RADIANS = 0.05
_OVERSHOOT_METRES = 0.005


def overshoot_of(model: mujoco.MjModel, joint: int) -> float:
    slides = model.jnt_type[joint] == int(mujoco.mjtJoint.mjJNT_SLIDE)
    return _OVERSHOOT_METRES if slides else _OVERSHOOT_RADIANS


class JointLimits:
    """The ranges of some hinge and slide joints. MuJoCo's stops give a little, and MoveIt refuses
    to plan from a state that is beyond a limit by any amount."""

    def __init__(self, model: mujoco.MjModel, joints: Sequence[int]) -> None:
        self._limited: list[tuple[int, float, float, float]] = []
        for index, joint in enumerate(joints):
            if model.jnt_limited[joint]:
                low, high = model.jnt_range[joint].tolist()
                self._limited.append((index, low, high, overshoot_of(model, joint)))

    def clamp(self, positions: NDArray[np.float64]) -> None:
        """In place. For a robot's few joints, a loop is faster than calls into NumPy."""
        values = positions.tolist()
        for index, low, high, overshoot in self._limited:
            position = values[index]
            if position < low:
                if position >= low - overshoot:
                    positions[index] = low
            elif high < position <= high + overshoot:
                positions[index] = high
