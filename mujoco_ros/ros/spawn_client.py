"""Asks a running server to spawn an entity."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import rclpy
from rclpy.executors import SingleThreadedExecutor
from simulation_interfaces.msg import Result
from simulation_interfaces.srv import SpawnEntity

from mujoco_ros import messages
from mujoco_ros.errors import StateError

_SECONDS_BETWEEN_TRIES = 0.2
_SECONDS_UNTIL_A_HINT = 5.0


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


@contextlib.contextmanager
def _own_node() -> Iterator[tuple[Any, Any]]:
    context = rclpy.Context()
    context.init([])
    node = rclpy.create_node(
        f"mujoco_ros_spawn_{os.getpid()}", context=context, start_parameter_services=False
    )
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield node, executor
    finally:
        node.destroy_node()
        context.try_shutdown()


def _wait_for_server(client: Any, deadline: float) -> None:
    if client.wait_for_service(min(_SECONDS_UNTIL_A_HINT, deadline - time.monotonic())):
        return
    print(f"waiting for {client.srv_name}", file=sys.stderr)
    if not client.wait_for_service(max(0.0, deadline - time.monotonic())):
        raise StateError(
            f"nobody offers {client.srv_name}; start the server with the same ROS_DOMAIN_ID,"
            " or name its node with --server"
        )


def _is_busy(result: Any) -> bool:
    """A launch file starts several spawns at once, and the server takes one at a time."""
    return result.result == Result.RESULT_INCORRECT_STATE and "try again" in result.error_message


def ask_to_spawn(spawn: Spawn, server: str, seconds: float) -> int:
    """Prints the entity's name or the refusal, and returns an exit status."""
    deadline = time.monotonic() + seconds
    with _own_node() as (node, executor):
        client = node.create_client(SpawnEntity, f"{server.rstrip('/')}/spawn_entity")
        _wait_for_server(client, deadline)
        while True:
            answer = client.call_async(_request(spawn))
            executor.spin_until_future_complete(answer, max(0.0, deadline - time.monotonic()))
            if not answer.done():
                raise StateError(f"{server} has not answered within {seconds:g} s; raise --timeout")
            if not _is_busy((response := answer.result()).result):
                break
            time.sleep(_SECONDS_BETWEEN_TRIES)
    if response.result.result != Result.RESULT_OK:
        print(f"mujoco_ros: error: {response.result.error_message}", file=sys.stderr)
        return 1
    print(response.entity_name)
    return 0
