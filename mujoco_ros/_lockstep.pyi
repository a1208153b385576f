from typing import Any, TypeAlias

from mujoco_ros.core.observation import Observation

_Names: TypeAlias = tuple[str, ...]
_Numbers: TypeAlias = tuple[float, ...]
_Request: TypeAlias = tuple[
    RequestId,
    int,  # num_steps
    tuple[_Names, _Numbers, _Numbers, _Numbers, _Numbers, _Numbers],  # joints
    tuple[_Names, _Numbers],  # actuators
    tuple[_Names, tuple[tuple[_Numbers, _Numbers, str], ...]],  # mocap, with the fields of a Pose
    _Names,  # cameras
    str,  # admin_hash
]

def publishing_function() -> int: ...

class RequestId: ...

class Endpoint:
    def __init__(self, service: Any, /) -> None: ...
    def take(self) -> _Request | None: ...
    def send_observation(self, request: RequestId, seen: Observation, /) -> None: ...
    def send_message(self, request: RequestId, response: Any, /) -> None: ...
