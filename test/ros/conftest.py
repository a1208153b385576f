import contextlib
import importlib.util
import itertools

import pytest
import yaml

HAS_ROS = importlib.util.find_spec("rclpy") is not None
collect_ignore_glob = [] if HAS_ROS else ["test_*.py"]  # ./dev test says that it leaves them out.


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(cleanup):
    """A client in a new domain."""
    from support.ros import Client, own_domain

    def connect(**options):
        client = Client(cleanup.enter_context(own_domain()), **options)
        cleanup.callback(client.close)
        return client

    return connect


@pytest.fixture
def launch(cleanup, tmp_path):
    """Starts any command in a client's domain."""
    from support.ros import Process

    numbers = itertools.count()

    def launch(client, command, **variables):
        process = Process(
            command, client.domain, tmp_path / f"process_{next(numbers)}.log", **variables
        )
        cleanup.callback(lambda: print(process.output))
        cleanup.callback(process.stop)
        return process

    return launch


@pytest.fixture
def serve(connect, launch, write):
    """Starts a paused server on MJCF text or a path, with settings as keywords. Gives its client."""
    from support.ros import server_command

    numbers, servers = itertools.count(), []

    def serve(model=None, *arguments, wait=True, variables=None, **settings):
        client, number = connect(), next(numbers)
        if model is not None:
            settings["modelfile"] = str(
                write(f"model_{number}.xml", model) if isinstance(model, str) else model
            )
        config = write(f"config_{number}.yaml", yaml.safe_dump({"unpause": False, **settings}))
        client.process = launch(
            client, server_command(f"config:={config}", *arguments), **variables or {}
        )
        if wait:
            client.until(
                lambda: client.process.popen.poll() is not None or "loaded" in client.process.output
            )
            assert client.process.popen.poll() is None, client.process.output
            servers.append(client.process)
        return client

    yield serve
    for server in servers:
        assert server.stop() == 0
        assert (
            "unexpected error" not in server.output and "a ROS callback raised" not in server.output
        )


@pytest.fixture
def embedded(connect, cleanup, monkeypatch, write):
    """A MujocoEnv that serves ROS from this process, and a client."""
    from mujoco_ros import MujocoEnv

    def embedded(model, **config):
        client = connect()
        monkeypatch.setenv("ROS_DOMAIN_ID", str(client.domain))
        return cleanup.enter_context(
            MujocoEnv(write("model.xml", model), config=config, ros=True)
        ), client

    return embedded
