"""Loads a model exactly as a server would, for tools that only want to look at it."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

from mujoco_ros.config.config import Sources
from mujoco_ros.config.layers import YAML_SUFFIXES, Layer, flatten
from mujoco_ros.core.operations import models
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server
from mujoco_ros.model.source import ModelSource


def sources_of(file: Path, config: str | None, arguments: Mapping[str, str]) -> Sources:
    """`file` is a model, or a config that has one. `arguments` win, as they do for a server."""
    ModelSource(file).require_file()
    files = Sources.from_argument(config).files
    if file.suffix.lower() in YAML_SUFFIXES:
        return Sources(files=(file.absolute(), *files), overrides=flatten(arguments))
    return Sources(files=files, overrides=flatten({**arguments, "modelfile": str(file.absolute())}))


@contextlib.contextmanager
def loaded(layer: Layer, skipped: list[str] | None = None) -> Iterator[Scene]:
    """Without ROS or graphics, and with physics parked, so that the caller may use the world.
    `skipped` is told of what the load has left out."""
    quiet = flatten(
        {"render_offscreen": False, "model.topic": "", "eval_mode": False, "num_steps": -1}
    )
    quiet |= flatten({"record": ""})
    server = Server(Sources(overrides=layer | quiet))
    server.log.setLevel(logging.CRITICAL)
    try:
        left_out = server.request_as_owner(models.load_configured).result()
        if skipped is not None:
            skipped += left_out
        with server.locked() as scene:
            yield scene
    finally:
        server.close()
