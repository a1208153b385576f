"""Reads and fills the parts that ROS messages have in common. It needs no import of ROS."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import limits
from mujoco_ros.errors import RequestError


def nanoseconds(time: Any) -> int:
    """Of a Time or a Duration."""
    return int(time.sec) * 10**9 + int(time.nanosec)


def set_time(stamp: Any, time_ns: int) -> None:
    """Fills a Time."""
    seconds, rest = divmod(time_ns, 10**9)
    if abs(seconds) > limits.TIME_SECONDS:
        raise RequestError(f"a stamp holds at most {limits.TIME_SECONDS} s, not {seconds}")
    stamp.sec, stamp.nanosec = seconds, rest


def set_header(header: Any, time_ns: int, frame: str = "") -> None:
    """Fills a Header."""
    set_time(header.stamp, time_ns)
    header.frame_id = frame


def xyz(vector: Any) -> tuple[float, float, float]:
    """Of a Vector3 or a Point."""
    return vector.x, vector.y, vector.z


def set_xyz(vector: Any, values: Iterable[float]) -> None:
    """Fills a Vector3 or a Point."""
    vector.x, vector.y, vector.z = map(float, values)


def set_quaternion(quaternion: Any, wxyz: Iterable[float]) -> None:
    """Fills a Quaternion from values in MuJoCo's order."""
    quaternion.w, quaternion.x, quaternion.y, quaternion.z = map(float, wxyz)


def set_pose(pose: Any, position: Iterable[float], wxyz: Iterable[float]) -> None:
    """Fills a Pose."""
    set_xyz(pose.position, position)
    set_quaternion(pose.orientation, wxyz)


def covariance(variances: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
    """A diagonal matrix, row by row."""
    return np.diag(np.asarray(variances, dtype=float)).ravel()


def set_cloud_layout(cloud: Any, height: int, width: int) -> None:
    """Makes a PointCloud2 an organised cloud of float32 x, y and z, in which NaN is a miss."""
    from sensor_msgs.msg import PointField

    cloud.height, cloud.width, cloud.point_step, cloud.row_step = height, width, 12, 12 * width
    cloud.fields = [
        PointField(name=axis, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, axis in enumerate("xyz")
    ]
