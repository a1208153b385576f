"""Keeps the dangerous parts of a load in child processes, which can be ended at any time."""

import logging
import marshal
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import ModelError, StateError
from mujoco_ros.model import failures

PROGRESS = "progress: "  # A line that a child prints with this start goes to the log.
_CHILDREN = Path(__file__).with_name("children")
_log = logging.getLogger("mujoco_ros")
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MUJOCO_GL": "disable"}
_WATCH_SECONDS = 0.01
_OUT_OF_MEMORY = ("bad_alloc", "MemoryError", "allocate")


@dataclass(frozen=True)
class Job:
    """A call of the function `run` in a module of `children`, or in one named in full."""

    module: str
    arguments: tuple[Any, ...]  # Of built-in types only.
    activity: str  # For messages, as in "compiling it".
    memory_bytes: int
    crash_advice: str = "is it damaged, or nested too deep?"
    memory_advice: str = "make it smaller"
    standard_library_only: bool = False  # Such a child starts much sooner.


class _Child:
    """The process of one job, with a thread that ends it if it takes too much memory."""

    def __init__(self, job: Job, report: Callable[[str], None]) -> None:
        self._job = job
        self._report = report
        self._printed = open(os.memfd_create("printed"), "rb", buffering=0)  # noqa: SIM115
        self._reported_bytes = 0
        self._finished = threading.Event()
        self.took_too_much = False
        flags = ["-I", "-S"] if job.standard_library_only else []
        try:
            self.process = subprocess.Popen(
                [sys.executable, *flags, str(_CHILDREN / "main.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._printed,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,  # Ctrl-C at the terminal is for the parent to act on.
            )
        except BaseException:
            self._printed.close()
            raise

    def converse(self) -> tuple[bytes, bytes]:
        """Its answer, and what it has printed. However this ends, the process has ended."""
        watcher = threading.Thread(target=self._watch, name="mujoco_ros load watch", daemon=True)
        with self._printed, self.process:
            try:
                watcher.start()
                answer, _ = self.process.communicate(self._request())
            finally:
                self.process.kill()
                self.process.wait()
                self._finished.set()
                if watcher.is_alive():
                    watcher.join()
            self._report_progress()
            self._printed.seek(0)
            return answer, self._printed.readall()

    def _report_progress(self) -> None:
        new = os.pread(self._printed.fileno(), 1 << 16, self._reported_bytes)
        lines = new[: new.rfind(b"\n") + 1]
        self._reported_bytes += len(lines)
        for line in lines.decode(errors="replace").splitlines():
            if line.startswith(PROGRESS):
                self._report(line.removeprefix(PROGRESS))

    def _request(self) -> bytes:
        job = self._job
        if job.standard_library_only:
            module, path = job.module, [str(_CHILDREN), os.path.dirname(os.__file__)]
        else:
            module = job.module if "." in job.module else f"mujoco_ros.model.children.{job.module}"
            path = [str(folder) for folder in sys.path]
        return marshal.dumps((os.getpid(), limits.LOAD_RESERVED_BYTES, path, module, job.arguments))

    def _watch(self) -> None:
        """Linux can limit only reserved memory, of which threads and MuJoCo take much unused."""
        status = Path(f"/proc/{self.process.pid}/statm")
        while not self._finished.wait(_WATCH_SECONDS):
            self._report_progress()
            try:
                pages = int(status.read_bytes().split()[1])
            except (OSError, IndexError):
                return
            if pages * os.sysconf("SC_PAGE_SIZE") > self._job.memory_bytes:
                self.took_too_much = True
                self.process.kill()


def _too_large(subject: object, job: Job) -> ModelError:
    return ModelError(
        f"{subject}: {job.activity} takes more memory than there is, or than the limit of"
        f" {job.memory_bytes >> 20} MiB; {job.memory_advice}"
    )


def _ended_early(subject: object, job: Job, status: int, printed: bytes) -> ModelError:
    last_line = printed[-500:].decode(errors="replace").strip().rpartition("\n")[2].strip()
    if any(phrase in last_line for phrase in _OUT_OF_MEMORY):
        return _too_large(subject, job)
    if status >= 0:
        return ModelError(f"{subject}: {job.activity} failed: {last_line or f'status {status}'}")
    cause = ": ".join(filter(None, [signal.strsignal(-status), last_line]))
    return ModelError(f"{subject}: {job.activity} ends in a crash ({cause}); {job.crash_advice}")


class Containment:
    """The child processes of one load of a model. They run one at a time.

    `report` is told how a long job gets on, from any thread.
    """

    def __init__(self, report: Callable[[str], None] = _log.info) -> None:
        self._report = report
        self._abandoned = False
        self._child: _Child | None = None

    def abandon(self) -> None:
        """Ends the load, and its child process if there is one. Any thread may call it."""
        self._abandoned = True
        if (child := self._child) is not None:
            child.process.kill()

    def check(self) -> None:
        """Raises StateError once the load is abandoned."""
        if self._abandoned:
            raise StateError("the load was abandoned")

    def run(self, subject: object, job: Job) -> Any:
        """Returns the job's result, or raises a ModelError that names `subject`."""
        self.check()
        try:
            child = self._child = _Child(job, self._report)
        except OSError as error:
            raise ModelError(f"{subject}: cannot start a process to read it: {error}") from None
        try:
            if self._abandoned:  # While the process started.
                child.process.kill()
            answer, printed = child.converse()
        finally:
            self._child = None
        self.check()
        if child.took_too_much:
            raise _too_large(subject, job)
        if child.process.returncode != 0 or not answer:
            raise _ended_early(subject, job, child.process.returncode, printed)
        error_name, result = marshal.loads(answer)
        if error_name == "MemoryError":
            raise _too_large(subject, job)
        if error_name:
            raise failures.named(error_name)(f"{subject}: {result}")
        return result
