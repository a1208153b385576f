"""A worker from outside: it starts the process, watches over it, and replaces one that is lost."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Protocol

from mujoco_ros.episodes import sessions
from mujoco_ros.episodes.job import EPISODE_FILES, LOG, EpisodeResult, Job, versions
from mujoco_ros.episodes.worker_process import SECONDS_BETWEEN_SIGNS, SHOW_STACKS
from mujoco_ros.errors import StateError

_START_SECONDS = 600.0  # For the model and the policy to load, beyond the job's patience.
_EXIT_SECONDS = 5.0
# Without the working folder on the path, where it could hide a library.
_PROGRAM = (
    "import sys; sys.path.pop(0); from mujoco_ros.episodes.worker_process import main; main()"
)
# A library's threads would compete with the other workers, and their number can change a sum.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerLostError(StateError):
    """The worker's machine is gone, which is not the episode's fault."""


class Worker(Protocol):
    """Plays episodes one at a time, for one thread. Any thread may call `abort`."""

    def start(self) -> None:
        """Returns when it is ready to play, at once if it is already."""

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        """Leaves the episode's files at `stem`, with their suffixes."""

    def abort(self) -> None:
        """Makes the present call, and each later one, raise."""

    def close(self) -> None: ...


class _ProcessEndedError(Exception):
    """A worker's process has crashed or hung. The message says how."""


class _Process:
    """One life of a worker."""

    def __init__(self, job: Job) -> None:
        self._line, theirs = multiprocessing.Pipe()
        lifeline, self._lifeline = os.pipe()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._popen = subprocess.Popen(
            [sys.executable, "-u", "-c", _PROGRAM, str(theirs.fileno()), str(lifeline)],
            pass_fds=(theirs.fileno(), lifeline),
            cwd=job.folder,
            env=_ONE_THREAD | os.environ | job.variables,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
        theirs.close()
        os.close(lifeline)
        self.send(job)

    def send(self, order: object) -> None:
        with contextlib.suppress(OSError):  # The next `receive` tells that it has ended.
            self._line.send(order)

    def receive(self, seconds: float) -> tuple[str, Any]:
        deadline = time.monotonic() + seconds + SECONDS_BETWEEN_SIGNS
        while not self._line.poll(SECONDS_BETWEEN_SIGNS):
            if self._popen.poll() is not None and not self._line.poll():  # A fork holds the line.
                raise self._ending()
            if time.monotonic() > deadline:
                self._popen.send_signal(SHOW_STACKS)
                time.sleep(0.2)
                raise _ProcessEndedError(f"hung: nothing happened for {seconds:g} s (--patience)")
        try:
            word, value = self._line.recv()
        except (EOFError, OSError):
            raise self._ending() from None
        if word == "refused":
            raise StateError(value)
        return word, value

    def _ending(self) -> _ProcessEndedError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(_EXIT_SECONDS)
        if (status := self._popen.returncode or 0) >= 0:
            return _ProcessEndedError(f"ended its process with status {status}")
        return _ProcessEndedError(f"crashed its process: {signal.strsignal(-status)}")

    def last_words(self) -> str:
        """The end of what it wrote before its first episode."""
        self._output.seek(0)
        return self._output.read()[-2000:].decode(errors="replace").rstrip()

    def kill(self) -> None:
        sessions.end_members(self._popen.pid)

    def close(self, gently: bool) -> None:
        if gently:
            self.send(None)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._popen.wait(_EXIT_SECONDS)
        self.kill()
        self._popen.wait()
        self._line.close()
        self._output.close()
        os.close(self._lifeline)


class LocalWorker:
    """A worker on this machine. `model` and `expected` are the digest and the versions that it
    must find, so that results do not depend on where they were got."""

    def __init__(self, job: Job, model: str, expected: dict[str, str] | None = None) -> None:
        self._job = job
        self._model = model
        self._expected = expected or versions()
        self._process: _Process | None = None
        self._is_aborted = False
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._lock:
            self._check_not_aborted()
            if self._process is not None:
                return
            self._process = process = _Process(self._job)
        try:
            _, (model, found) = process.receive(_START_SECONDS + self._job.patience)
        except _ProcessEndedError as error:
            raise StateError(f"while loading, the policy {error}\n{process.last_words()}") from None
        for name in found.keys() - {"python"}:
            if found[name] != self._expected[name]:
                raise StateError(
                    f"a worker has {name} {found[name]}; install {self._expected[name]}"
                )
        if model != self._model:
            raise StateError("a worker has read another model: a file has changed, or it lacks one")

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        assert self._process is not None
        for suffix in EPISODE_FILES:  # Of an attempt that was cut off.
            stem.with_suffix(suffix).unlink(missing_ok=True)
        self._process.send((seed, stem))
        seconds, drawn = self._job.patience, {}
        try:
            while True:
                word, value = self._process.receive(seconds)
                if word == "done":
                    return EpisodeResult.model_validate(value)
                if word == "begun":
                    drawn = value
                else:
                    seconds = value
        except _ProcessEndedError as error:
            self._end_process(gently=False)
            self._check_not_aborted()
            reason = f"the {'server' if self._job.command else 'policy'} {error}"
            return EpisodeResult(seed=seed, outcome="error", time=0.0, reason=reason, drawn=drawn)
        finally:
            log = stem.with_suffix(LOG)
            if log.exists() and not log.stat().st_size:
                log.unlink()

    def _check_not_aborted(self) -> None:
        if self._is_aborted:
            raise StateError("the evaluation was stopped")

    def abort(self) -> None:
        with self._lock:
            self._is_aborted = True
            if self._process is not None:
                self._process.kill()

    def close(self) -> None:
        self._end_process(gently=True)

    def _end_process(self, gently: bool) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.close(gently)
