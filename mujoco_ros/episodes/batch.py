"""Hands seeds to workers, until each seed has a result."""

import collections
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.workers import Worker, WorkerLostError

_MOST_LOSSES = 3  # An episode that has outlived this many machines is what ends them.


class Batch:
    """Each worker has a thread here. `stem` gives the place of a seed's files, and `keep` is called
    with each result as soon as it is there, by one thread at a time."""

    def __init__(
        self,
        seeds: Sequence[int],
        stem: Callable[[int], Path],
        keep: Callable[[EpisodeResult], None],
    ) -> None:
        self._waiting = collections.deque(seeds)
        self._unfinished = len(seeds)
        self._stem = stem
        self._keep = keep
        self._losses: collections.Counter[int] = collections.Counter()
        self._changed = threading.Condition()
        self._is_over = not seeds
        self._failure: BaseException | None = None
        self._busy: set[Worker] = set()

    def run(self, workers: Sequence[Worker]) -> None:
        """Whatever ends it, Ctrl-C too, it leaves no worker behind."""
        threads = [threading.Thread(target=self._serve, args=[one], daemon=True) for one in workers]
        self._busy = set(workers)
        try:
            for thread in threads:
                thread.start()
            with self._changed:
                self._changed.wait_for(lambda: self._is_over)
        finally:
            self._end(None)
            for worker in list(self._busy):
                worker.abort()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        if self._failure is not None:
            raise self._failure

    def _end(self, failure: BaseException | None) -> None:
        with self._changed:
            if not self._is_over:
                self._failure = failure
            self._is_over = True
            self._changed.notify_all()

    def _serve(self, worker: Worker) -> None:
        try:
            while not self._is_over:
                self._play_one(worker)
        except BaseException as error:
            self._end(error)
        finally:
            worker.close()

    def _play_one(self, worker: Worker) -> None:
        try:
            worker.start()  # Before it takes a seed, which another could play meanwhile.
        except WorkerLostError:
            return
        with self._changed:
            self._busy.discard(worker)
            self._changed.wait_for(lambda: self._waiting or self._is_over)
            if self._is_over:
                return
            seed = self._waiting.popleft()
            self._busy.add(worker)
        try:
            self._finish(worker, worker.play(seed, self._stem(seed)))
        except WorkerLostError as error:
            self._try_again(worker, seed, error)

    def _finish(self, worker: Worker, result: EpisodeResult) -> None:
        with self._changed:
            self._keep(result)
            self._unfinished -= 1
            if not self._unfinished:
                self._busy.discard(worker)
                self._end(None)

    def _try_again(self, worker: Worker, seed: int, error: WorkerLostError) -> None:
        with self._changed:
            self._losses[seed] += 1
            if self._losses[seed] < _MOST_LOSSES:
                self._waiting.appendleft(seed)
                self._changed.notify_all()
                return
        reason = f"{error}, {_MOST_LOSSES} times"
        self._finish(worker, EpisodeResult(seed=seed, outcome="error", time=0.0, reason=reason))
