"""A pytest plugin, whose `mujoco_server` fixture gives each test a server of its own.

pytest loads this in every project that shares the environment, so it imports nothing more until
a test asks for the fixture.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from mujoco_ros.ros.clients.server_client import ServerClient

__all__ = ["ServerClient", "mujoco_server", "mujoco_server_arguments"]


def __getattr__(name: str) -> Any:
    if name != "ServerClient":
        raise AttributeError(f"module 'mujoco_ros.testing' has no attribute {name!r}")
    return import_module("mujoco_ros.ros.clients.server_client").ServerClient


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "mujoco_server(*arguments): name:=value arguments for the mujoco_server fixture"
    )


@pytest.fixture
def mujoco_server_arguments(request: pytest.FixtureRequest) -> list[str]:
    """The server's command line, from the `mujoco_server` marks. Override it to compute one.

    Keywords of a mark stand for `name:=value`. A test's mark wins over that of its module.
    """
    arguments: list[str] = []
    for mark in reversed(list(request.node.iter_markers("mujoco_server"))):
        arguments += [f"{name}:={value}" for name, value in mark.kwargs.items()]
        arguments += map(str, mark.args)
    return arguments


@pytest.fixture
def mujoco_server(
    mujoco_server_arguments: list[str],
    request: pytest.FixtureRequest,
    monkeypatch: pytest.MonkeyPatch,
    tmp_path: Path,
) -> Iterator["ServerClient"]:
    """A client of a paused server whose model is active, in a ROS domain of this test's own.

    The domain is also in the environment, for the nodes and processes that the test starts.
    """
    from mujoco_ros.testing.serving import serve

    with serve(mujoco_server_arguments, request.path.parent, tmp_path, monkeypatch) as client:
        yield client
