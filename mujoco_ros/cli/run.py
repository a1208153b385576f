"""`mujoco-ros run`: signals and the exit status of the server's process."""

import gc
import importlib.util
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING, NoReturn

from mujoco_ros.arguments import ARGUMENTS, split_arguments
from mujoco_ros.errors import StateError
from mujoco_ros.ros import transport

if TYPE_CHECKING:
    from mujoco_ros.core.server import Server

# A plugin or a frame that takes longer than this does not hold up the exit.
_GRACE_SECONDS = 1.5
# Python's default lets a busy thread keep the physics thread waiting for 5 ms at every batch.
_SWITCH_INTERVAL_SECONDS = 0.0005


def _exit_now() -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print("\n".join(f"{name + ':=':30}{meaning}" for name, meaning in ARGUMENTS.items()))
        return 0
    servers: list[Server] = []

    def stop(*_: object) -> None:
        if not servers:
            os._exit(0)
        deadline = threading.Timer(_GRACE_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()
        servers[0].close_soon()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    own, for_ros = split_arguments(arguments)
    if importlib.util.find_spec("rclpy") is None:
        raise StateError("no ROS 2 here: source an installation, or install the `ros` extra")
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    transport.prepare_embedded_runtime()  # Importing rclpy exits over a middleware that it lacks.
    # Modules last as long as the process. Searching them for cycles would delay the start, and
    # hold up the physics thread in every full collection after it.
    gc.disable()
    from mujoco_ros.ros.main import run

    gc.freeze()
    gc.enable()
    run(own, for_ros, servers.append)
    for number in (signal.SIGINT, signal.SIGTERM):  # Launch may send a second one.
        signal.signal(number, signal.SIG_IGN)
    if servers[0].loader is not None and servers[0].loader.is_alive():
        _exit_now()  # Python cannot finalise safely under a thread that is inside MuJoCo.
    return 0
