"""Shows how far a long job is: as a bar on a terminal, and else as a line now and then."""

import time

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10.0


class Progress:
    """For use in a `with` block. It writes to standard error."""

    def __init__(self, title: str, done: int, total: int) -> None:
        self._title = title
        self._done = done
        self._total = total
        self._console = Console(stderr=True, markup=False, highlight=False)
        self._bar = progress.Progress(
            progress.TextColumn(title),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", completed=done, total=total)
        self._next_line = 0.0

    def __enter__(self) -> "Progress":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def advance(self, note: str = "") -> None:
        self._done += 1
        self._bar.update(self._task, advance=1, description=note)
        is_due = time.monotonic() > self._next_line or self._done == self._total
        if is_due and not self._console.is_terminal:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._console.print(f"{self._title} {self._done}/{self._total} {note}".rstrip())
