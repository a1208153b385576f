"""The files that Fast DDS leaves in /dev/shm when a process crashes."""

import contextlib
import fcntl
import os
import re
from pathlib import Path

_LOCK = re.compile(r"/dev/shm/(fast(?:rtps|dds)_\w+)_el")


class SharedFiles:
    """Those of one process. It holds a lock on a second file for each, for as long as it lives."""

    def __init__(self) -> None:
        self._names: list[str] = []

    def note(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    if found := _LOCK.fullmatch(os.readlink(link)):
                        self._names.append(found[1])

    def remove_unused(self) -> None:
        """Another process may have taken one over, and then has its lock."""
        while self._names:
            name = self._names.pop()
            with contextlib.suppress(OSError), open(f"/dev/shm/{name}_el") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for file in (name, f"sem.{name}_mutex", f"{name}_el"):
                    Path("/dev/shm", file).unlink(missing_ok=True)
