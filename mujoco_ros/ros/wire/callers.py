"""Whether the client that sent a request is still there."""

import ctypes
import time
from typing import Any

from rclpy.utilities import get_rmw_implementation_identifier

# Discovery may lag behind a new client's first request, so one look proves nothing.
_SECONDS_OF_ABSENCE = 1.0
_PARTICIPANT_BYTES = 12  # The part of a DDS id that all endpoints of one process share.


def _participant_of(request_id: Any) -> bytes:
    """An rmw_request_id_t begins with its writer's id, which rclpy does not show. The first field
    of a pybind11 object, after Python's own header, is the address of its C++ value."""
    address = ctypes.c_void_p.from_address(id(request_id) + object.__basicsize__).value
    assert address is not None
    return ctypes.string_at(address, _PARTICIPANT_BYTES)


class Caller:
    """The sender of one request to `service`, which is a full name after remapping.

    Fast DDS tells one client from another. With other middleware, a sender counts as gone once the
    service has no client at all.
    """

    __slots__ = ("_missed_since", "_node", "_request_id", "_service")

    def __init__(self, node: Any, service: str, request_id: Any) -> None:
        self._node = node
        self._service = service
        self._request_id = request_id
        self._missed_since: float | None = None

    def is_gone(self) -> bool:
        """To be asked again and again, from one thread."""
        now = time.monotonic()
        if self._is_in_graph():
            self._missed_since = None
            return False
        self._missed_since = self._missed_since or now
        return now - self._missed_since >= _SECONDS_OF_ABSENCE

    def _is_in_graph(self) -> bool:
        if "fastrtps" not in get_rmw_implementation_identifier():
            return bool(self._node.count_clients(self._service))
        writers = self._node.get_publishers_info_by_topic(f"rq{self._service}Request", True)
        participant = _participant_of(self._request_id)
        return any(bytes(writer.endpoint_gid).startswith(participant) for writer in writers)
