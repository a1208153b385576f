"""`mujoco-ros wait`."""

import argparse

from mujoco_ros.cli import remote


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros wait",
        description="Waits until a server has an active model.",
        epilog="Exit status: 0 a model is active, 2 none was in time.",
    )
    remote.add_options(parser)
    with remote.connected("wait", parser.parse_args(arguments)) as (connection, deadline):
        connection.wait_for_model(deadline)
    return 0
