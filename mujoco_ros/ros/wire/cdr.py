"""Messages that are sent so often that their bytes are written here, without a message object."""

import functools
import struct
from collections.abc import Sequence

from mujoco_ros.plugin.endpoints import Transform

_LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"
_CLOCK = struct.Struct("<4siI")
_STAMP = struct.Struct("<iI")
_POSE = struct.Struct("<7d")
_SECOND = 10**9


def clock_bytes(time_ns: int) -> bytes:
    """A serialised rosgraph_msgs/Clock."""
    return _CLOCK.pack(_LITTLE_ENDIAN_CDR, time_ns // _SECOND, time_ns % _SECOND)


@functools.lru_cache(maxsize=4096)
def _frame_names(parent: str, child: str, offset: int) -> bytes:
    """Two CDR strings at `offset`, and the padding up to the next double."""
    encoded = b""
    for name in (parent.encode(), child.encode()):
        encoded += bytes(-len(encoded) % 4) + struct.pack("<I", len(name) + 1) + name + b"\0"
    return encoded + bytes(-(offset + len(encoded)) % 8)


def tf_bytes(transforms: Sequence[Transform], time_ns: int) -> bytes:
    """A serialised tf2_msgs/TFMessage. Building the message itself takes ten times as long."""
    stamp = _STAMP.pack(*divmod(time_ns, _SECOND))
    parts = [_LITTLE_ENDIAN_CDR, struct.pack("<I", len(transforms))]
    offset = 4  # The first transform follows the count; each other one follows a double.
    for parent, child, position, (w, x, y, z) in transforms:
        parts += (stamp, _frame_names(parent, child, offset), _POSE.pack(*position, x, y, z, w))
        offset = 0
    return b"".join(parts)
