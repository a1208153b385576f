"""`mujoco-ros replay`."""

import argparse
import dataclasses
import importlib.util
import math
import os
import re
import signal
import sys
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.recording.as_json import as_json
from mujoco_ros.recording.verdict import Verdict, check
from mujoco_ros.recording.video import write_videos
from mujoco_ros.ros import transport
from mujoco_ros.ros_release import require_jazzy_or_later


def _video(text: str) -> tuple[str, Path]:
    camera, _, file = text.partition("=")
    if not camera or not file:
        raise argparse.ArgumentTypeError(f"'{text}' is not CAMERA=FILE, as in wrist=out.mp4")
    return camera, Path(os.path.expanduser(file))


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,5})[xX](\d{1,5})", text)
    if not sides or not all(0 < int(side) <= limits.IMAGE_SIDE for side in sides.groups()):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not WIDTHxHEIGHT, as in 1280x720, with sides up to {limits.IMAGE_SIDE}"
        )
    return int(sides[1]), int(sides[2])


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0.01 <= rate <= 1000:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0.01 to 1000")
    return rate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros replay",
        description="Simulates a recorded run again, and says whether it repeats bit for bit.",
        epilog="Exit status: 0 it repeats, 1 it differs, 2 it cannot be read, drawn or published.",
    )
    add = parser.add_argument
    add("file", type=Path, help="the recording")
    add("--json", action="store_true", help="print the result as JSON")
    add("--video", type=_video, action="append", default=[], metavar="CAMERA=FILE", help="draw it")
    add("--size", type=_size, metavar="WxH", help="of the videos; each camera's own unless given")
    add("--fps", type=_rate, default=30.0, help="of the videos (default 30)")
    add("--overwrite", action="store_true", help="replace videos that exist")
    add("--publish", action="store_true", help="play it on ROS and in a viewer")
    add("--realtime", type=_rate, default=1.0, metavar="FACTOR", help="of --publish (default 1)")
    add("--viewer", choices=("auto", "none", "window", "web"), default="auto", help="of --publish")
    add("--loop", action="store_true", help="of --publish: again and again, until Ctrl-C")
    return parser


def _videos(pairs: list[tuple[str, Path]], overwrite: bool) -> dict[str, Path]:
    videos = dict(pairs)
    if len({file.resolve() for file in videos.values()}) < len(pairs):
        raise RequestError("--video: a camera or a file stands twice")
    for file in videos.values():
        if os.path.lexists(file) and not overwrite:
            raise RequestError(f"{file} exists; choose another name, or add --overwrite")
    return videos


def _describe(verdict: Verdict) -> str:
    run = f"{verdict.steps} steps, {verdict.time:g} s of simulated time"
    if difference := verdict.first_difference:
        lines = [f"different: {difference['quantity']} after step {difference['step']} ({run})"]
    else:
        lines = [f"identical: {run}"]
    for name, version in verdict.version_differences.items():
        lines.append(f"{name}: recorded with {version['recorded']!r:.80}, here {version['here']!r}")
    if not verdict.complete:
        lines.append(
            "the file was not finished: its server was killed, ran out of disk, or runs on"
        )
    return "\n".join(lines)


def _publish(path: Path, factor: float, viewer: str, loop: bool) -> None:
    require_jazzy_or_later()
    if importlib.util.find_spec("rclpy") is None:
        raise StateError(
            "--publish needs ROS 2: source an installation, or install the `ros` extra"
        )
    transport.prepare_embedded_runtime()
    from mujoco_ros.ros.playback import play

    play(path, factor, viewer, loop)


def main(arguments: list[str]) -> int:
    try:
        return _replay(_parser().parse_args(arguments))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _replay(given: argparse.Namespace) -> int:
    videos = _videos(given.video, given.overwrite)
    verdict = check(given.file)
    print(as_json(dataclasses.asdict(verdict)).decode() if given.json else _describe(verdict))
    sys.stdout.flush()
    try:
        if videos:
            write_videos(given.file, videos, given.size, given.fps)
    except OSError as error:
        raise RequestError(f"a video cannot be written: {error.strerror}") from None
    if given.publish:
        _publish(given.file, given.realtime, given.viewer, given.loop)
    return 0 if verdict.identical else 1
