"""The server as a process: `mujoco-ros run`, which is also what the launch file starts."""

import contextlib
import ctypes
import itertools
import logging
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

# Before MuJoCo: loaded after its USD decoder, rclpy crashes when it reads a parameter override.
import rclpy.node  # noqa: F401

from mujoco_ros.config import layers, paths
from mujoco_ros.config.config import Sources
from mujoco_ros.config.layers import Layer
from mujoco_ros.core.loader import AbandonedError
from mujoco_ros.core.operations import models, running
from mujoco_ros.core.server import Server, new_logger
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.futures import wait_until_set
from mujoco_ros.ros import transport
from mujoco_ros.ros.node import ServerNode
from mujoco_ros.viewer import link

_DEMO = "package://mujoco_ros/config/demo.yaml"


def _credit_files(parameters: Layer, ros_arguments: list[str], node: str) -> Layer:
    """ROS does not say which --params-file a value came from. Errors and relative paths need it."""
    pairs = list(itertools.pairwise(ros_arguments))
    inline = {value.partition(":=")[0] for flag, value in pairs if flag in ("-p", "--param")}
    credited = dict(parameters)
    for path in (Path(value) for flag, value in pairs if flag == "--params-file"):
        if path.name.startswith("launch_params_"):  # Written by launch, from a dict.
            continue
        with contextlib.suppress(MujocoRosError):
            for key, entry in layers.merge(layers.read_file(path, node)).items():
                if key in parameters and key not in inline:
                    credited[key] = replace(entry, value=parameters[key].value)
    return credited


def _sources(node: ServerNode, arguments: dict[str, str], ros_arguments: list[str]) -> Sources:
    name = node.node.get_fully_qualified_name()
    parameters = _credit_files(layers.flatten(node.given_parameters()), ros_arguments, name)
    overrides = layers.merge([parameters, layers.flatten(arguments)])
    files = layers.config_files(overrides.get("config"))
    names_a_model = any(
        getattr(overrides.get(key), "value", "") for key in ("modelfile", "model.topic")
    )
    names_a_model = names_a_model or bool(layers.below(overrides, layers.ENTITIES))
    if not files and not names_a_model and "--params-file" not in ros_arguments:
        files = [paths.resolve(_DEMO, Path())]
    return Sources(layers.default_plugins(), tuple(files), overrides, node=name)


def _return_free_memory() -> None:
    """glibc keeps the pages of earlier models, so the process would grow with every load."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class _Start:
    """How the start of a server ends: with a model, or with the failure that stops the process."""

    def __init__(self, server: Server, node_name: str) -> None:
        self._server = server
        self._node_name = node_name
        self.failure: BaseException | None = None
        server.loader.model_replaced.connect(self._explain_pause)

    def fail(self, error: BaseException) -> None:
        if self._server.loop.alive:
            self.failure = error
            self._server.close_soon()

    def conclude_load(self, outcome: Future[Any]) -> None:
        error = outcome.exception()
        if error is not None and not isinstance(error, AbandonedError):
            self.fail(error)

    def _explain_pause(self) -> None:
        server = self._server
        if server.loader.count == 1 and server.loader.scene and not server.loop.running:
            with_hash = ", admin_hash: ..." if server.gate.eval_mode else ""
            server.log.info(
                "the simulation is paused; to resume: ros2 service call %s/set_pause"
                ' mujoco_ros_msgs/srv/SetPause "{paused: false%s}"',
                self._node_name,
                with_hash,
            )


def _make_server(
    node: ServerNode, arguments: dict[str, str], ros_arguments: list[str], log: logging.Logger
) -> Server:
    try:
        node.log_for(log)
        server = Server(_sources(node, arguments, ros_arguments), log=log)
    except BaseException:
        node.close()
        raise
    node.attach(server)
    server.loader.model_replaced.connect(_return_free_memory)
    return server


def run(
    arguments: dict[str, str], ros_arguments: list[str], started: Callable[[Server], None]
) -> None:
    """Returns when the server has shut down. Raises if it cannot start."""
    transport.choose_fast_dds_profile()
    node = ServerNode(ros_arguments, arguments.pop("namespace", ""))
    server = _make_server(node, arguments, ros_arguments, new_logger())
    settings = server.config.settings
    start = _Start(server, node.node.get_fully_qualified_name())
    viewer = None
    try:
        if (kind := link.choose(settings)) != "none":
            # A window that nobody asked for is no reason to stop.
            viewer_failed = server.log.warning if settings.viewer == "auto" else start.fail
            viewer = link.ViewerLink(server, kind, viewer_failed)
        with server.starting():
            started(server)
            runs = settings.unpause if settings.running is None else settings.running
            server.request_as_owner(running.set_pause, not runs)
            server.request_as_owner(models.load_configured).add_done_callback(start.conclude_load)
            node.offer(start.fail)
        if settings.modelfile is None and not settings.model.topic:
            server.log.warning("no `modelfile` is set for this node; waiting for `reload`")
        wait_until_set(server.closed)
    finally:
        server.close()
        if viewer is not None:
            viewer.close()
    if start.failure is not None:
        raise start.failure
