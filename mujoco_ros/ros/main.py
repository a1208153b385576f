"""The server as a process: `mujoco-ros run`, which is also what the launch file starts."""

import contextlib
import ctypes
import itertools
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
from mujoco_ros.core.operations import models
from mujoco_ros.core.server import Server
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.ros import transport
from mujoco_ros.ros.node import ServerNode
from mujoco_ros.viewer import link

_DEFAULT_PLUGINS = {"MujocoPlugins": {"names": ["joint_states", "joint_control", "sensors"]}}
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
    if not files and not names_a_model and "--params-file" not in ros_arguments:
        files = [paths.resolve(_DEMO, Path())]
    return Sources(layers.flatten(_DEFAULT_PLUGINS), tuple(files), overrides, node=name)


def _return_free_memory() -> None:
    """glibc keeps the pages of earlier models, so the process would grow with every load."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def run(
    arguments: dict[str, str], ros_arguments: list[str], started: Callable[[Server], None]
) -> None:
    """Returns when the server has shut down. Raises if it cannot start."""
    transport.choose_fast_dds_profile()
    node = ServerNode(ros_arguments, arguments.pop("namespace", ""))
    try:
        server = Server(_sources(node, arguments, ros_arguments))
    except BaseException:
        node.close()
        raise
    node.attach(server)
    server.model_replaced.connect(_return_free_memory)
    settings, failures = server.config.settings, []

    def fail(error: BaseException | None) -> None:
        if error and server.loop.alive:
            failures.append(error)
            server.close_soon()

    def loaded(done: Future[Any]) -> None:
        fail(done.exception())

    viewer = None
    try:
        if (kind := link.choose(settings)) != "none":
            # A window that nobody asked for is no reason to stop.
            viewer = link.ViewerLink(
                server, kind, server.log.warning if settings.viewer == "auto" else fail
            )
        with server.starting():
            started(server)
            server.loop.running = settings.unpause if settings.running is None else settings.running
            models.load_at_start(server).add_done_callback(loaded)
            node.offer(loaded)
        if settings.modelfile is None and not settings.model.topic:
            server.log.warning("no `modelfile` is set for this node; waiting for `reload`")
        server.closed.wait()
    finally:
        server.close()
        if viewer is not None:
            viewer.close()
    if failures:
        raise failures[0]
