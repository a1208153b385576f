"""What a trajectory controller wants and what it finds, as its messages tell it."""

import math
from array import array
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
        if endless.any():
            error[0] -= np.rint(error[0] / math.tau) * math.tau * endless
        return cls(desired, actual, error)

    def fill(self, desired: Any, actual: Any, error: Any) -> None:
        """Takes three trajectory_msgs/JointTrajectoryPoint."""
        for point, values in zip((desired, actual, error), self, strict=True):
            # A message takes an array as it is, but checks a list value by value.
            point.positions = array("d", values[0].tobytes())
            point.velocities = array("d", values[1].tobytes())
            point.accelerations = array("d", values[2].tobytes())
