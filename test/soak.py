"""`./dev soak`: seeded random operations from several senders at once, with checks between them."""

import argparse
import functools
import os
import tempfile
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--operations", type=int, default=20_000)
    parser.add_argument("--over-ros", type=float, default=0.05, help="their share that uses ROS")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(variable, None)

    from soaking import clients, door

    over_ros = round(given.operations * given.over_ros)
    for half, operations in ((door, given.operations - over_ros), (clients, over_ros)):
        with tempfile.TemporaryDirectory() as scratch:
            if operations:
                half.soak(
                    operations, given.seed, Path(scratch), functools.partial(print, flush=True)
                )
    print("passed")
