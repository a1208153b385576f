"""What the commands that talk to a running server have in common."""

import argparse
import contextlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mujoco_ros.errors import StateError
from mujoco_ros.ros import transport

if TYPE_CHECKING:
    from mujoco_ros.ros.clients.connection import Connection, Deadline


def seconds(text: str) -> float:
    if not (value := float(text)) > 0:
        raise argparse.ArgumentTypeError(f"must be above 0, and is {text}")
    return value


def node_name(text: str) -> str:
    name = "/" + text.strip("/")
    if not re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)+", name):
        raise argparse.ArgumentTypeError(f"{text!r} is no node's name, such as /left/mujoco_server")
    return name


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server", type=node_name, default="/mujoco_server", help="the server's node"
    )
    parser.add_argument(
        "--timeout", type=seconds, default=360, metavar="S", help="seconds to wait, in all (360)"
    )


@contextlib.contextmanager
def connected(command: str, given: argparse.Namespace) -> Iterator[tuple["Connection", "Deadline"]]:
    """A connection as those options describe it, and the end of the command's time."""
    transport.require_ros()
    from mujoco_ros.ros.clients.connection import Connection, Deadline, NotOfferedError

    with contextlib.closing(Connection(command, given.server)) as connection:
        try:
            yield connection, Deadline(given.timeout)
        except NotOfferedError as error:
            raise StateError(
                f"{error}; start the server with the same ROS_DOMAIN_ID,"
                " or name its node with --server"
            ) from None
        except StateError as error:
            raise StateError(f"{error}; see the server's log, or raise --timeout") from None
