"""Warnings about input that may come a thousand times a second."""

import logging
import time

_SECONDS_BETWEEN_REPEATS = 2.0
_MOST_AT_ONCE = 16


class ThrottledWarnings:
    """Logs each text at most once in two seconds. Any thread."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._logged_at: dict[str, float] = {}

    def warn(self, text: str) -> None:
        now = time.monotonic()
        recent = {
            logged: then
            for logged, then in self._logged_at.items()
            if now - then < _SECONDS_BETWEEN_REPEATS
        }
        if text not in recent and len(recent) < _MOST_AT_ONCE:
            self._logged_at = recent | {text: now}
            self._log.warning("%s", text)
