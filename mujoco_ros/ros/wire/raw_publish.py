"""Publishes a message with a large byte array, copying the array once and releasing the GIL.

rclpy copies such a message two or three times, all of it while holding the GIL.
"""

import ctypes
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.exceptions import InvalidHandle
from rclpy.serialization import serialize_message

_MARK = b"\xfe\xffpayload"  # No string holds it: it is not UTF-8.


class _SerializedMessage(ctypes.Structure):
    """rcutils_uint8_array_t. Publishing does not use its allocator."""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", ctypes.c_void_p * 5),
    )


class RawPublisher:
    """Sends large messages on any publisher. It is for one thread, as it reuses its buffer."""

    def __init__(self) -> None:
        self._buffer = np.empty(0, np.uint8)
        self._publish = ctypes.CDLL("librcl.so").rcl_publish_serialized_message
        self._publish.argtypes = [ctypes.c_void_p] * 3

    def serialize(self, message: Any, payload: NDArray[Any]) -> NDArray[np.uint8]:
        """`message` with `payload` as its `data`. Only single bytes may follow that field."""
        message.data = _MARK
        head, _, tail = serialize_message(message).rpartition(_MARK)
        end = len(head) + payload.nbytes
        if len(self._buffer) < end + len(tail):
            self._buffer = np.empty(end + len(tail), np.uint8)
        whole = self._buffer[: end + len(tail)]
        whole[: len(head)] = np.frombuffer(head[:-4] + struct.pack("=I", payload.nbytes), np.uint8)
        whole[len(head) : end] = np.asarray(payload).reshape(-1).view(np.uint8)
        whole[end:] = np.frombuffer(tail, np.uint8)
        return whole

    def publish(self, publisher: Any, message: Any, payload: NDArray[Any]) -> None:
        whole = self.serialize(message, payload)
        serialized = _SerializedMessage(whole.ctypes.data, len(whole), len(whole))
        try:
            with publisher.handle:
                status = self._publish(publisher.handle.pointer, ctypes.byref(serialized), None)
        except InvalidHandle:  # The topic was removed while its frame was being drawn.
            return
        if status != 0:
            raise RuntimeError(f"rcl could not publish on {publisher.topic_name} (status {status})")
