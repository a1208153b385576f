"""Starts and ends the server of one test."""

import contextlib
import ctypes
import signal
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from mujoco_ros.arguments import split_arguments
from mujoco_ros.domains import TO_OTHER_MACHINES, own_domain
from mujoco_ros.errors import MujocoRosError, StateError
from mujoco_ros.ros import transport

if TYPE_CHECKING:
    from mujoco_ros.ros.clients.connection import Connection, Deadline
    from mujoco_ros.ros.clients.server_client import ServerClient

_START_SECONDS = 360.0  # More than the default `load_timeout`, whose message says more.
_STOP_SECONDS = 15.0
_LINES_OF_LOG = 10
_PR_SET_PDEATHSIG = 1
_INFO_SERVICE = "/get_sim_info"


class _ServerProcess:
    """`mujoco-ros run` as a child, which ends with pytest even if that is killed."""

    def __init__(self, arguments: list[str], folder: Path, log: Path) -> None:
        self._log = log
        self._end_is_reported = False
        end_with_parent = partial(
            ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM)
        )
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "mujoco_ros", "run", *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                preexec_fn=end_with_parent,
            )

    def require_alive(self) -> None:
        if (status := self._process.poll()) is not None:
            self._end_is_reported = True
            last_lines = self._log.read_text(errors="replace").splitlines()[-_LINES_OF_LOG:]
            raise StateError(
                "\n".join([f"the server has ended with status {status}:", *last_lines])
            )

    def close(self) -> None:
        """Prints the log, which pytest shows if the test fails. Raises if the server crashed."""
        self._process.terminate()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        print(self._log.read_text(errors="replace"), end="")
        if self._process.returncode != 0 and not self._end_is_reported:
            self.require_alive()


def _with_defaults(arguments: list[str]) -> list[str]:
    """Paused and without a window, whatever a config says, unless an argument says otherwise."""
    given, _ = split_arguments(arguments)
    return ["viewer:=none", f"running:={given.get('unpause', 'false')}", *arguments]


def _find_server(connection: "Connection", deadline: "Deadline") -> str:
    """The name of the only server in the domain, which arguments may have changed."""

    def servers() -> list[str]:
        services = connection.node.get_service_names_and_types()
        return [name for name, _ in services if name.endswith(_INFO_SERVICE)]

    if not (found := connection.spin_until(servers, deadline)):
        raise StateError(f"the server has offered no services within {deadline.seconds:g} s")
    return found[0].removesuffix(_INFO_SERVICE)


def _start(
    arguments: list[str], folder: Path, log: Path, cleanup: contextlib.ExitStack
) -> "ServerClient":
    transport.require_ros()
    process = _ServerProcess(_with_defaults(arguments), folder, log)
    cleanup.callback(process.close)
    from mujoco_ros.ros.clients.connection import Connection, Deadline
    from mujoco_ros.ros.clients.server_client import ServerClient

    connection = Connection("test", server="", watch=process.require_alive)
    cleanup.callback(connection.close)
    deadline = Deadline(_START_SECONDS)
    connection.server = _find_server(connection, deadline)
    connection.wait_for_model(deadline)
    return ServerClient(connection)


@contextlib.contextmanager
def serve(
    arguments: list[str], folder: Path, scratch: Path, monkeypatch: pytest.MonkeyPatch
) -> Iterator["ServerClient"]:
    """Relative paths in the arguments start from `folder`. Logs go to `scratch`."""
    with contextlib.ExitStack() as cleanup:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(cleanup.enter_context(own_domain())))
        monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        monkeypatch.setenv("ROS_LOG_DIR", str(scratch / "ros_log"))
        for name in TO_OTHER_MACHINES:
            monkeypatch.delenv(name, raising=False)
        try:
            client = _start(arguments, folder, scratch / "mujoco_server.log", cleanup)
        except MujocoRosError as error:
            raise pytest.fail.Exception(f"mujoco_server: {error}", pytrace=False) from None
        yield client
