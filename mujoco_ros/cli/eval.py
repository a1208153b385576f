"""`mujoco-ros eval`."""

import argparse
import math
import re
import signal
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mujoco_ros import limits
from mujoco_ros.arguments import split_arguments
from mujoco_ros.episodes.extras import require_extra
from mujoco_ros.episodes.job import Job
from mujoco_ros.episodes.results import REPORT, Results, write_whole
from mujoco_ros.errors import RequestError

if TYPE_CHECKING:
    from mujoco_ros.episodes.evaluation import Pool

_INTERRUPTED = 130


def _seeds(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,19})\s*(?:-\s*(\d{1,19})\s*)?", part, re.ASCII)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, -1)
        if not first <= last < 2**63:
            raise argparse.ArgumentTypeError(f"'{part[:80]}' is not a seed, or a range as in 0-99")
        if len(seeds) + last - first >= limits.SEEDS:
            raise argparse.ArgumentTypeError(f"more than {limits.SEEDS} seeds")
        seeds += range(first, last + 1)
    return seeds


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros eval",
        description="Scores a policy on a config's scenario. The same command resumes a run.",
        epilog="Exit status: 0 every seed has an outcome, 2 it could not run, 130 interrupted.",
    )
    add = parser.add_argument
    add("config", help="config files, comma-separated")
    add("settings", nargs="*", default=[], metavar="name:=value", help="as for `mujoco-ros run`")
    player = parser.add_mutually_exclusive_group(required=True)
    player.add_argument("--policy", metavar="FILE_OR_MODULE:CLASS", help="it has act(observation)")
    player.add_argument("--command", help="a shell command that starts a ROS program")
    add("--seeds", type=_seeds, default="0-99", help="as in 0-99 (the default) or 3,7,10-19")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--workers", type=int, metavar="N", help="default: up to 4 cores, or all of a cluster's")
    add("--ray", metavar="ADDRESS", help="run on this Ray cluster")
    add("--include", type=Path, action="append", metavar="PATH", help="send this to the nodes too")
    add("--patience", type=float, default=60.0, metavar="S", help="seconds to a hang (default 60)")
    add("--videos", type=int, default=8, metavar="N", help="most failures to show (default 8)")
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _parser()
    given = parser.parse_intermixed_args(arguments)
    if given.policy is not None and not re.fullmatch(r".+:[^\W\d]\w*", given.policy):
        parser.error("--policy: name the class too, as in my_policy.py:Policy")
    if given.command is not None and not given.command.strip():
        parser.error("--command: is empty")
    if given.workers is not None and not 1 <= given.workers <= limits.WORKERS:
        parser.error(f"--workers: must be from 1 to {limits.WORKERS}")
    if not 0 < given.patience < math.inf:
        parser.error("--patience: must be above 0")
    if given.videos < 0:
        parser.error("--videos: must be 0 or more")
    if given.include and not given.ray:
        parser.error("--include: is for --ray")
    return given


def _pool(given: argparse.Namespace) -> "Pool":
    if not given.ray:
        from mujoco_ros.episodes.evaluation import local_pool

        return partial(local_pool, given.workers)
    require_extra("ray", "--ray")
    from mujoco_ros.episodes.cluster import ray_pool

    return partial(ray_pool, given.ray, given.workers, given.include or [])


def _write_report(results: Results, folder: Path, most_videos: int) -> None:
    """First without videos, so that there is one whenever they are cut off."""
    from mujoco_ros.episodes.report import headline, report

    write_whole(folder / REPORT, report(results, {}, folder))
    print(f"{results.success_rate:.1%}: {headline(results)}")
    if errors := [episode for episode in results.episodes if episode.outcome == "error"]:
        print(f"{len(errors)} ended in an error, first seed {errors[0].seed}: {errors[0].reason}")
    if most_videos and results.success_rate < 1:
        from mujoco_ros.episodes.clips import draw_clips

        videos = draw_clips(results, folder, most_videos)
        write_whole(folder / REPORT, report(results, videos, folder))
    print(f"see {folder / REPORT}")


def _evaluate(given: argparse.Namespace) -> None:
    from mujoco_ros.episodes.evaluation import Evaluation

    settings = split_arguments(given.settings)[0]
    if "config" in settings:
        raise RequestError("config:=: list the files in the first argument, comma-separated")
    policy, command = given.policy or "", given.command or ""
    job = Job(given.config, settings, policy, command, given.patience, Path.cwd())
    pool, evaluation = _pool(given), Evaluation(job, given.seeds, given.out)
    with evaluation.folder.claimed(evaluation.subject):
        try:
            evaluation.run(pool)
        finally:
            if (results := evaluation.write_results()) is not None:
                videos = given.videos if results.complete else 0
                _write_report(results, evaluation.folder.path, videos)


def main(arguments: list[str]) -> int:
    given = _parse(arguments)
    require_extra("eval", "eval")
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        _evaluate(given)
    except KeyboardInterrupt:
        print("mujoco_ros: interrupted; the same command resumes", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        raise RequestError(f"{error.filename or given.out}: {error.strerror}") from None
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
    return 0
