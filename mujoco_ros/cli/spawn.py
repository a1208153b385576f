"""`mujoco-ros spawn`."""

import argparse
from pathlib import Path

from mujoco_ros.cli import remote
from mujoco_ros.config import layers, paths, schema
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.model.source import ModelSource


def _pose(words: list[str]) -> tuple[float, ...]:
    """As `model.pose` reads it."""
    try:
        return schema.build(ModelSettings, layers.flatten({"pose": " ".join(words)})).pose
    except ConfigError as error:
        raise ConfigError(f"--{error}") from None


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros spawn",
        description="Adds an entity to a running server, and prints its name.",
        epilog="Exit status: 0 spawned, 1 refused, 2 not asked or no answer.",
    )
    parser.add_argument("file", help="a model, or a YAML file with an entity's settings")
    parser.add_argument("--name", default="", help="the model's own unless given")
    parser.add_argument("--namespace", default="", help="goes before its topics and frames")
    parser.add_argument(
        "--pose",
        nargs="+",
        default=["0 0 0"],
        metavar="N",
        help="x y z, then roll pitch yaw or qw qx qy qz",
    )
    remote.add_options(parser)
    given = parser.parse_args(arguments)
    path, pose = paths.resolve(given.file, Path.cwd()), _pose(given.pose)
    ModelSource(path).require_file()
    with remote.connected("spawn", given) as (connection, deadline):
        from mujoco_ros.ros.clients.spawning import Spawn, ask_to_spawn

        return ask_to_spawn(Spawn(path, given.name, given.namespace, pose), connection, deadline)
