"""Workers on a Ray cluster. Each is an actor that holds a local worker on its node."""

import contextlib
import logging
import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import ray

from mujoco_ros.episodes.job import EPISODE_FILES, EpisodeResult, Job, versions
from mujoco_ros.episodes.parcel import Parcel
from mujoco_ros.episodes.workers import LocalWorker, Worker, WorkerLostError
from mujoco_ros.errors import StateError

_SECONDS_BETWEEN_LOOKS = 0.2
_CLOSING_SECONDS = 8.0
_MOST_FALSE_STARTS = 3
_log = logging.getLogger("mujoco_ros")


class _Host:
    """The actor. The policy runs in a process below it, so a crash or a hang does not end it."""

    def __init__(self, parcel: Parcel, model: str, expected: dict[str, str]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="mujoco_ros_")
        self._worker = LocalWorker(parcel.unpack(Path(self._scratch.name)), model, expected)

    def start(self) -> None:
        self._worker.start()

    def play(self, seed: int) -> tuple[EpisodeResult, dict[str, bytes]]:
        """With the contents of the episode's files, by suffix."""
        self._worker.start()
        stem = Path(self._scratch.name, "episode")
        result = self._worker.play(seed, stem)
        files = {suffix: stem.with_suffix(suffix) for suffix in EPISODE_FILES}
        return result, {
            suffix: path.read_bytes() for suffix, path in files.items() if path.exists()
        }

    def close(self) -> None:
        self._worker.abort()
        self._scratch.cleanup()


class _RemoteWorker:
    """When its node is lost, it asks for a place on another, and waits until there is one."""

    def __init__(self, parcel: Any, model: str) -> None:
        self._arguments = (parcel, model, versions())
        self._host: Any = None
        self._false_starts = 0
        self._aborted = threading.Event()

    def start(self) -> None:
        if self._host is not None:
            return
        # The second thread is for `close`, which may come during an episode.
        actor = ray.remote(num_cpus=1, max_concurrency=2, scheduling_strategy="SPREAD")(_Host)
        self._host = actor.remote(*self._arguments)
        try:
            self._result(self._host.start.remote())
        except WorkerLostError as error:
            self._false_starts += 1
            if self._false_starts < _MOST_FALSE_STARTS:
                raise
            raise StateError(
                "--ray: no worker starts. Each node needs mujoco_ros with its `eval` extra, in the"
                f" environment that `ray start` ran in. Ray says: {error.__cause__}"
            ) from None
        self._false_starts = 0

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        result, files = self._result(self._host.play.remote(seed))
        for suffix in EPISODE_FILES:
            stem.with_suffix(suffix).unlink(missing_ok=True)
            if suffix in files:
                stem.with_suffix(suffix).write_bytes(files[suffix])
        return EpisodeResult.model_validate(result)

    def _result(self, call: Any) -> Any:
        while not self._aborted.is_set():
            try:
                return ray.get(call, timeout=_SECONDS_BETWEEN_LOOKS)
            except ray.exceptions.GetTimeoutError:
                continue
            except ray.exceptions.RayTaskError as error:
                raise StateError(f"on a node of the cluster: {error.cause}") from None
            except ray.exceptions.RayError as error:
                _log.warning("a worker was lost with its node; others take over")
                ray.kill(self._host)
                self._host = None
                raise WorkerLostError("its worker's node was lost") from error
        raise StateError("the evaluation was stopped")

    def abort(self) -> None:
        self._aborted.set()

    def close(self) -> None:
        if self._host is not None:
            is_placed = not self._aborted.is_set() or self._answers()
            ray.wait([self._host.close.remote()], timeout=_CLOSING_SECONDS if is_placed else 0)
            ray.kill(self._host)

    def _answers(self) -> bool:
        """One that still waits for a node has nothing to clean up."""
        return bool(ray.wait([self._host.__ray_ready__.remote()], timeout=1.0)[0])


@contextlib.contextmanager
def ray_pool(
    address: str, count: int | None, included: Sequence[Path], job: Job, model: str, most: int
) -> Iterator[Sequence[Worker]]:
    """Without a `count`, there is a worker for each CPU of the cluster."""
    parcel = Parcel.of(job, included)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    own_cluster = {"include_dashboard": False} if address == "local" else {}
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **own_cluster)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise StateError(f"--ray {address}: {error}") from None
    try:
        count = count or max(1, int(ray.cluster_resources().get("CPU", 1)))
        shared = ray.put(parcel)
        yield [_RemoteWorker(shared, model) for _ in range(min(count, most))]
    finally:
        ray.shutdown()
