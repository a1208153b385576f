"""A stamped message that is serialised once. After that its numbers go straight into the bytes."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from mujoco_ros import Publisher

MARKS = (1.1e300, 2.2e300, 3.3e300)
_STAMP_OFFSET = 4  # After the encapsulation header.
_pack_double = struct.Struct("=d").pack
_pack_stamp = struct.Struct("=iI").pack_into


class PreparedMessage:
    """`message` begins with a header. It has runs of float64 values, as long as `counts` says. Each
    is filled with one of MARKS, in their order, and is then written through its array in `runs`."""

    def __init__(self, publisher: Publisher, message: Any, counts: Sequence[int]) -> None:
        template = publisher.serialize(message)
        self._publisher = publisher
        # CDR aligns from the end of its 4-byte header, so the buffer starts 4 bytes off.
        self._buffer = memoryview(bytearray(4) + template)[4:]
        self._starts = [
            template.index(_pack_double(mark) * count)
            for mark, count in zip(MARKS, counts, strict=False)
        ]
        self.runs = [
            np.frombuffer(self._buffer, float, count, offset)
            for count, offset in zip(counts, self._starts, strict=True)
        ]

    def offsets(self) -> list[int]:
        """Of all the runs' values, in bytes."""
        runs = zip(self._starts, self.runs, strict=True)
        return [start + run.itemsize * index for start, run in runs for index in range(len(run))]

    def as_bytes(self) -> bytes:
        return self._buffer.tobytes()

    def publish(self, time_ns: int) -> None:
        _pack_stamp(self._buffer, _STAMP_OFFSET, time_ns // 1_000_000_000, time_ns % 1_000_000_000)
        self._publisher.publish(self._buffer.tobytes())
