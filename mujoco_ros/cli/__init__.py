# PYTHON_ARGCOMPLETE_OK
"""The command line: `mujoco-ros`, or `python -m mujoco_ros`."""

import os
import sys
from importlib import import_module

from mujoco_ros import __version__
from mujoco_ros.errors import MujocoRosError

_USAGE = """\
usage: mujoco-ros run [name:=value ...] [--ros-args ...]   start the server
       mujoco-ros wait [--timeout S]                       wait until a server has a model
       mujoco-ros check FILE [name:=value ...] [--json]    check a model, and a config against it
       mujoco-ros spawn FILE --name N [--namespace NS]     add an entity to a running server
       mujoco-ros replay FILE [--video CAMERA=out.mp4]     simulate a recorded run again
       mujoco-ros eval CONFIG --policy P --out DIR         score a policy over many seeds
       mujoco-ros export DIR --out DATASET                 turn its episodes into a data set
       mujoco-ros profile FILE [--fields] [--json]         show where a step's time goes
       mujoco-ros doctor                                   show what works here, and what to mend
"""
_COMMANDS = ("run", "wait", "check", "spawn", "replay", "eval", "export", "profile", "doctor")


def main(arguments: list[str] | None = None) -> int:
    """Runs the command that the first argument names, and returns the exit status."""
    if "_ARGCOMPLETE" in os.environ:
        import_module("mujoco_ros.cli.completion").complete(_COMMANDS)
        return 0
    if arguments is None:
        arguments = sys.argv[1:]
    command = arguments[0] if arguments else ""
    if command == "--version":
        print(__version__)
        return 0
    if command not in _COMMANDS:
        asked = command in ("-h", "--help", "help")
        print(_USAGE, end="", file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        status: int = import_module(f"mujoco_ros.cli.{command}").main(arguments[1:])
    except (MujocoRosError, ImportError) as error:
        print(f"mujoco_ros: error: {error}", file=sys.stderr)
        return 1 if command == "run" else 2
    return status
