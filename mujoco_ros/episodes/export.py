"""From the folder of an evaluation to a data set."""

import contextlib
import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from mujoco_ros.episodes.demonstrations import demonstrate
from mujoco_ros.episodes.lerobot_format import LeRobotWriter
from mujoco_ros.episodes.progress import Progress
from mujoco_ros.episodes.results import read_results
from mujoco_ros.errors import RequestError, StateError


@contextlib.contextmanager
def _mapper(workers: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`map`, in that many processes."""
    if workers == 1:
        yield map
        return
    fresh = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, fresh, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool.map
    except BrokenExecutor:
        raise StateError("a process that drew images has died; try fewer --workers") from None
    finally:
        pool.shutdown(cancel_futures=True)


def export(
    folder: Path, out: Path, outcomes: Sequence[str], size: tuple[int, int] | None, workers: int
) -> str:
    """Writes the episodes with those outcomes, all or nothing. Returns what it did, in words."""
    results = read_results(folder)
    episodes = [episode for episode in results.episodes if episode.outcome in outcomes]
    if not episodes:
        found = ", ".join(f"{count} {name}" for name, count in results.outcomes.items() if count)
        raise RequestError(f"{folder}: no episode ended in {' or '.join(outcomes)}; it has {found}")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RequestError(f"{out} exists; name a new folder in --out")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as scratch:
        root = Path(scratch, "dataset")
        writer = LeRobotWriter(root, results.scenario)
        videos = [writer.videos(index) for index in range(len(episodes))]
        draw = partial(demonstrate, folder, results.scenario, size)
        progress = Progress("episodes", 0, len(episodes))
        with _mapper(min(workers, len(episodes))) as each, progress:
            for episode, shown in zip(episodes, each(draw, episodes, videos), strict=True):
                writer.add(episode, shown)
                progress.advance()
        writer.finish()
        root.replace(out)
    left_out = len(results.episodes) - len(episodes)
    others = f"; {left_out} with other outcomes are left out" if left_out else ""
    return f"{out}: {len(episodes)} episodes, {writer.frames} frames{others}"
