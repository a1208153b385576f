"""What a trajectory controller wants and what it finds, as its messages tell it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mujoco_ros_plugins.joint_trajectory.spline import Floats


class Tracking(NamedTuple):
    """Positions, velocities and accelerations, each of shape (3, joints)."""

    desired: Floats
    actual: Floats
    error: Floats

    @classmethod
    def of(cls, desired: Floats, actual: Floats, endless: NDArray[np.bool_]) -> "Tracking":
        """The position error of an `endless` joint is measured the short way round."""
        error = desired - actual
        error[0] -= np.round(error[0] / math.tau) * math.tau * endless
        return cls(desired, actual, error)

    def fill(self, desired: Any, actual: Any, error: Any) -> None:
        """Takes three trajectory_msgs/JointTrajectoryPoint."""
        for point, values in zip((desired, actual, error), self, strict=True):
            point.positions = values[0].tolist()
            point.velocities = values[1].tolist()
            point.accelerations = values[2].tolist()
