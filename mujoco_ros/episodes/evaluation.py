"""One run of `mujoco-ros eval`: from a job and its seeds to a folder of results."""

import collections
import contextlib
import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from mujoco_ros.config import paths
from mujoco_ros.episodes.batch import Batch
from mujoco_ros.episodes.job import EpisodeResult, Job, versions
from mujoco_ros.episodes.progress import Progress
from mujoco_ros.episodes.results import (
    RESULTS,
    ResultFolder,
    Results,
    ScenarioSummary,
    count_outcomes,
    wilson_interval,
    write_whole,
)
from mujoco_ros.episodes.task import Task, load_to_look, scorers_sources
from mujoco_ros.episodes.workers import LocalWorker, Worker
from mujoco_ros.errors import ConfigError

# Given a job, its model's digest and the most workers that could be of use, it has workers.
Pool = Callable[[Job, str, int], contextlib.AbstractContextManager[Sequence[Worker]]]
_USUAL_WORKERS = 4  # Each holds a copy of the policy, which may be large.


def local_pool(
    count: int | None, job: Job, model: str, most: int
) -> contextlib.AbstractContextManager[Sequence[Worker]]:
    count = count or min(len(os.sched_getaffinity(0)), _USUAL_WORKERS)
    return contextlib.nullcontext([LocalWorker(job, model) for _ in range(min(count, most))])


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _policy_source(job: Job) -> bytes:
    """Its file, unless it is a module from elsewhere than the working folder."""
    if not job.policy_file:
        beside = job.folder / f"{job.policy.rpartition(':')[0].replace('.', '/')}.py"
        return beside.read_bytes() if job.policy and beside.is_file() else b""
    path = paths.resolve(job.policy_file, job.folder)
    if not path.is_file():
        raise ConfigError(f"--policy: {path}: no such file")
    return path.read_bytes()


class Evaluation:
    """Loads the scenario once, so that a mistake in it is refused before any worker starts."""

    def __init__(self, job: Job, seeds: Sequence[int], out: Path) -> None:
        self._job = job
        self._seeds = sorted(set(seeds))
        self.folder = ResultFolder(out)
        policy = _digest(
            job.policy.rpartition(":")[2], _policy_source(job) or job.policy, job.command
        )
        sources = scorers_sources(job.config_argument)
        with load_to_look(sources) as env:
            self._task = Task.of(env)
        self._action = self._task.require_controls().names if job.policy else ()
        config = sources.read()
        self._render_backend = config.settings.render_backend
        layer = config.layer
        settings = [
            (key, layer[key].value) for key in sorted(layer.keys() - {"admin_hash", "config"})
        ]
        self.subject = {
            "config": _digest(settings),
            "model": self._task.model,
            "policy": policy,
            "versions": _digest({**versions(), "python": ""}),
        }
        self._episodes: dict[int, EpisodeResult] = {}

    def run(self, pool: Pool) -> None:
        """Plays the seeds that the folder lacks. The folder must be claimed."""
        earlier = filter(None, map(self.folder.finished, self._seeds))
        self._episodes = {episode.seed: episode for episode in earlier}
        missing = [seed for seed in self._seeds if seed not in self._episodes]
        if not missing:
            return
        counts = collections.Counter(episode.outcome for episode in self._episodes.values())
        progress = Progress("episodes", len(self._episodes), len(self._seeds))

        def keep(result: EpisodeResult) -> None:
            self._episodes[result.seed] = self.folder.keep(result)
            counts[result.outcome] += 1
            progress.advance(", ".join(f"{count} {name}" for name, count in counts.most_common()))

        job = self._job
        if self._task.overview:
            # Only replays draw that camera, or a ROS program could look through it.
            unseen = {"render_offscreen": "false"} if job.command else {}
            job = replace(job, settings=self._task.overview | job.settings | unseen)
        with pool(job, self._task.model, len(missing)) as workers, progress:
            Batch(missing, self.folder.stem, keep).run(workers)

    def write_results(self) -> Results | None:
        """Of the episodes that have finished, if there are any."""
        episodes = [self._episodes[seed] for seed in self._seeds if seed in self._episodes]
        if not episodes:
            return None
        job, task, outcomes = self._job, self._task, count_outcomes(episodes)
        results = Results(
            success_rate=outcomes["success"] / len(episodes),
            interval=wilson_interval(outcomes["success"], len(episodes)),
            outcomes=outcomes,
            complete=len(episodes) == len(self._seeds),
            config=job.config,
            settings=job.settings,
            policy=job.policy,
            command=job.command,
            versions=versions(),
            scenario=ScenarioSummary(
                instruction=task.settings.instruction,
                control_rate=task.settings.control_rate,
                cameras=list(task.settings.cameras),
                render_backend=self._render_backend,
                joints=list(task.action.joints),
                actuators=list(task.action.actuators),
                action=list(self._action),
            ),
            episodes=episodes,
        )
        write_whole(self.folder.path / RESULTS, results.model_dump_json(indent=1) + "\n")
        return results
