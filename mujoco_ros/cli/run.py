"""`mujoco-ros run`: signals and the exit status of the server's process."""

import gc
import os
import signal
import sys
import textwrap
import threading
from typing import TYPE_CHECKING, NoReturn

from mujoco_ros.argument_names import GENERAL, PATTERNS, RUNTIME_OPTIONS
from mujoco_ros.arguments import split_arguments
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


def _print_help() -> None:
    print("usage: mujoco-ros run [name:=value ...] [--ros-args ...]\n")
    for name, meaning in GENERAL.items():
        print(f"{name + ':=':30}{meaning}")
    groups = {
        'Runtime Options, as in timestep:=0.001 or gravity:="0 0 -1"': RUNTIME_OPTIONS,
        "With a name of your own, as in model.xacro_args.ur_type:=ur5e": PATTERNS,
    }
    for title, names in groups.items():
        print(f"\n{title}:")
        print(textwrap.indent(textwrap.fill(", ".join(names), width=98), "  "))


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        _print_help()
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
    transport.require_ros()
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    # Modules last as long as the process. Searching them for cycles would delay the start, and
    # hold up the physics thread in every full collection after it.
    gc.disable()
    from mujoco_ros.ros.main import run

    gc.freeze()
    gc.enable()
    run(own, for_ros, servers.append)
    for number in (signal.SIGINT, signal.SIGTERM):  # Launch may send a second one.
        signal.signal(number, signal.SIG_IGN)
    if servers[0].has_busy_thread:
        _exit_now()  # Python cannot finalise safely under a thread that is inside MuJoCo.
    return 0
