"""Each fast path must give the message that the plain one gives."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, PointCloud2
from support.ros import stamp
from tf2_msgs.msg import TFMessage

from mujoco_ros import Transform
from mujoco_ros.messages import nanoseconds, xyz
from mujoco_ros.ros.topics import images
from mujoco_ros.ros.wire.cdr import clock_bytes, tf_bytes
from mujoco_ros.ros.wire.raw_publish import RawPublisher

TIMES = st.integers(0, 2**31 * 10**9 - 1)
NAMES = st.text("abü/_ ", max_size=12)
NUMBERS = st.floats(allow_nan=False)


@given(TIMES)
def test_clock(time_ns):
    assert nanoseconds(deserialize_message(clock_bytes(time_ns), Clock).clock) == time_ns


@given(
    st.lists(
        st.builds(Transform, NAMES, NAMES, st.tuples(*[NUMBERS] * 3), st.tuples(*[NUMBERS] * 4))
    ),
    TIMES,
)
def test_transforms(transforms, time_ns):
    decoded = deserialize_message(tf_bytes(transforms, time_ns), TFMessage).transforms
    assert all(stamp(each) == time_ns for each in decoded)
    assert transforms == [
        (
            at.header.frame_id,
            at.child_frame_id,
            xyz(at.transform.translation),
            (at.transform.rotation.w, *xyz(at.transform.rotation)),
        )
        for at in decoded
    ]


@given(st.integers(1, 9), st.integers(1, 9), NAMES, TIMES)
def test_images_and_clouds(height, width, frame, time_ns):
    raw, values = RawPublisher(), np.random.default_rng(0).random((height, width, 3), np.float32)
    for pixels in ((values * 255).astype(np.uint8), values[..., 0].copy()):
        serialized = raw.serialize(images.image_head(pixels, time_ns, frame), pixels)
        assert deserialize_message(serialized.tobytes(), Image) == images.image(
            pixels, time_ns, frame
        )
    cloud = deserialize_message(
        raw.serialize(images.cloud_head(values, time_ns, frame), values).tobytes(), PointCloud2
    )
    assert (cloud.data.tobytes(), cloud.is_dense, cloud.width) == (values.tobytes(), False, width)
