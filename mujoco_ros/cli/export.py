"""`mujoco-ros export`."""

import argparse
import os
import re
import sys
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.episodes.extras import require_extra
from mujoco_ros.errors import RequestError

_OUTCOMES = ("success", "failure", "timeout")  # An episode with an error is no demonstration.
_USUAL_WORKERS = 8
_INTERRUPTED = 130


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})x(\d{1,5})", text.strip().lower(), re.ASCII)
    width, height = (int(found[1]), int(found[2])) if found else (0, 0)
    if not all(0 < side <= limits.IMAGE_SIDE and side % 2 == 0 for side in (width, height)):
        raise argparse.ArgumentTypeError(
            f"needs even sides up to {limits.IMAGE_SIDE}, as in 640x480"
        )
    return width, height


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros export",
        description="Writes the episodes of an evaluation as a data set, with images drawn anew.",
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the folder that `mujoco-ros eval` has filled")
    add("--format", choices=["lerobot"], default="lerobot", help="LeRobot's v3.0")
    add("--out", type=Path, required=True, metavar="DATASET", help="a new folder")
    add("--only", choices=_OUTCOMES, action="append", help="just the episodes that ended so")
    add("--size", type=_size, metavar="WxH", help="of the images; default: each camera's own")
    add("--workers", type=int, metavar="N", help=f"default: up to {_USUAL_WORKERS} cores")
    given = parser.parse_args(arguments)
    if given.workers is not None and not 1 <= given.workers <= limits.WORKERS:
        parser.error(f"--workers: must be from 1 to {limits.WORKERS}")
    workers = given.workers or min(len(os.sched_getaffinity(0)), _USUAL_WORKERS)
    require_extra("lerobot", "export")
    from mujoco_ros.episodes.export import export

    try:
        print(export(given.folder, given.out, given.only or _OUTCOMES, given.size, workers))
    except KeyboardInterrupt:
        print("mujoco_ros: interrupted; nothing was written", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        raise RequestError(f"{error.filename or given.out}: {error.strerror}") from None
    return 0
