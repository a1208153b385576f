"""Asks a running server to spawn an entity."""

import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from simulation_interfaces.msg import Result
from simulation_interfaces.srv import SpawnEntity

from mujoco_ros import messages
from mujoco_ros.ros.clients.connection import SECONDS_BETWEEN_TRIES, Connection, Deadline


class Spawn(NamedTuple):
    """What is to be spawned. The pose is x y z qw qx qy qz."""

    file: Path
    name: str
    namespace: str
    pose: tuple[float, ...]


def _request(spawn: Spawn) -> Any:
    request = SpawnEntity.Request(name=spawn.name, entity_namespace=spawn.namespace)
    getattr(request, "entity_resource", request).uri = spawn.file.absolute().as_uri()
    messages.set_pose(request.initial_pose.pose, spawn.pose[:3], spawn.pose[3:])
    return request


def _is_busy(result: Any) -> bool:
    """A launch file starts several spawns at once, and the server takes one at a time."""
    return result.result == Result.RESULT_INCORRECT_STATE and "try again" in result.error_message


def ask_to_spawn(spawn: Spawn, connection: Connection, deadline: Deadline) -> int:
    """Prints the entity's name or the refusal, and returns an exit status."""
    while True:
        response = connection.call(SpawnEntity, "spawn_entity", _request(spawn), deadline)
        if not _is_busy(response.result):
            break
        time.sleep(SECONDS_BETWEEN_TRIES)
    if response.result.result != Result.RESULT_OK:
        print(f"mujoco_ros: error: {response.result.error_message}", file=sys.stderr)
        return 1
    print(response.entity_name)
    return 0
