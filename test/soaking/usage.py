"""What a process holds, and the check that it does not grow."""

import ctypes
from typing import NamedTuple


class Usage(NamedTuple):
    mebibytes: int
    threads: int
    files: int

    @classmethod
    def of(cls, process):
        ctypes.CDLL(None).malloc_trim(0)
        memory = process.memory_info()
        heap = memory.rss - memory.shared  # Not the peers' shared-memory segments.
        return cls(heap >> 20, process.num_threads(), process.num_fds())

    def __str__(self):
        return f"{self.mebibytes} MiB, {self.threads} threads, {self.files} files"


# Each client that is alive at that moment holds a few files.
SLACK = Usage(mebibytes=40, threads=2, files=12)


def check_flat(by_tenth):
    """Compares the end of the second tenth of a run with its end."""
    for name, then, now, slack in zip(Usage._fields, by_tenth[1], by_tenth[-1], SLACK, strict=True):
        assert now <= then + slack, f"{name} grew from {then} to {now}"
