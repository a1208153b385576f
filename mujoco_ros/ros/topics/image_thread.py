"""The thread that waits for frames, converts them and sends them."""

import logging
import queue
import threading
from collections.abc import Callable

from mujoco_ros.errors import FrameError
from mujoco_ros.ros.wire.raw_publish import RawPublisher


class ImageThread:
    """Runs jobs in order. Each holds frame slots, so the frame boundary bounds its queue."""

    def __init__(self, log: logging.Logger) -> None:
        self.raw = RawPublisher()
        self._log = log
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="image-publisher", daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except FrameError:
                pass  # The camera reports it, once, and so do the diagnostics.
            except Exception:
                self._log.exception("cannot publish a frame")
            del job
