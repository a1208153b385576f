"""The container of a saved state. docs/saved-states.md describes the format."""

import hashlib
import json
import math
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros import limits
from mujoco_ros.errors import RequestError

Arrays = dict[str, NDArray[Any]]

VERSION = 1
_MAGIC = b"MJROSSTA"
_START = struct.Struct("<8sII")  # Magic, version, length of the header.
_CHECKSUM_BYTES = 32
_DTYPES = ("<f8", "<f4", "<i8", "<i4", "|u1", "|i1", "|b1")


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    try:
        text = json.dumps({**header, "arrays": layout}, separators=(",", ":")).encode()
    except (TypeError, ValueError) as error:
        raise RequestError(f"a plugin's save_state gave what JSON cannot hold: {error}") from None
    parts = [_START.pack(_MAGIC, VERSION, len(text)), text]
    body = b"".join(parts + [array.tobytes() for array in arrays.values()])
    return body + hashlib.sha256(body).digest()


def unpack(state: bytes) -> tuple[dict[str, Any], Arrays]:
    limits.check_size("size of the state", len(state), limits.SAVED_STATE_BYTES)
    if not state.startswith(_MAGIC):
        raise RequestError("this is not a saved state, or its start is damaged")
    body, checksum = state[:-_CHECKSUM_BYTES], state[-_CHECKSUM_BYTES:]
    if len(body) < _START.size or hashlib.sha256(body).digest() != checksum:
        raise RequestError("the state is truncated or damaged: its checksum does not match")
    _, version, length = _START.unpack_from(body)
    if version != VERSION:
        raise RequestError(f"the state has format version {version}; this release reads {VERSION}")
    offset = _START.size + length
    header, arrays = json.loads(body[_START.size : offset]), {}
    for name, dtype, shape in header["arrays"]:
        if dtype not in _DTYPES:
            raise ValueError(f"array {name} has type {dtype}")
        arrays[name] = np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return header, arrays
