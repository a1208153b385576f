"""The inside of a worker: a process that plays one seed after another, as it is told to.

It gets a Job, and then a seed and a path at a time. Each message that it sends is a word and a
value: `ready`, `refused`, `expect`, `begun` or `done`.
"""

import faulthandler
import logging
import os
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from mujoco_ros.episodes import sessions
from mujoco_ros.episodes.job import LOG, EpisodeResult, Job, versions
from mujoco_ros.episodes.player import Player
from mujoco_ros.errors import MujocoRosError, RequestError

SECONDS_BETWEEN_SIGNS = 0.5
SHOW_STACKS = signal.SIGUSR1


class _Reporter:
    """Sends signs of life, but not so many that they would cost time."""

    def __init__(self, line: Connection) -> None:
        self._line = line
        self._seconds = 0.0
        self._sent = 0.0

    def expect(self, seconds: float) -> None:
        now = time.monotonic()
        if seconds != self._seconds or now - self._sent > SECONDS_BETWEEN_SIGNS:
            self._seconds = seconds
            self._sent = now
            self._line.send(("expect", seconds))

    def begin(self, drawn: dict[str, float]) -> None:
        self._line.send(("begun", drawn))


def _end_with_parent(lifeline: int) -> None:
    """The parent holds the other end of the pipe, and never writes to it."""
    os.read(lifeline, 1)
    sessions.end_members(os.getpid(), spared=[os.getpid()])
    os._exit(1)


def _make_player(job: Job, reporter: _Reporter) -> Player:
    if job.command:
        from mujoco_ros.episodes.program_player import ProgramPlayer

        return ProgramPlayer(job, reporter)
    from mujoco_ros.episodes.policy_player import PolicyPlayer

    return PolicyPlayer(job, reporter)


def _write_output_to(path: Path) -> None:
    sys.stdout.flush()
    with path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)


def _play(player: Player, seed: int, stem: Path) -> EpisodeResult:
    _write_output_to(stem.with_suffix(LOG))
    try:
        return player.play(seed, stem)
    except RequestError as error:  # This seed leaves no room for the objects.
        return EpisodeResult(seed=seed, outcome="error", time=0.0, reason=str(error))


def main() -> None:
    line, lifeline = Connection(int(sys.argv[1])), int(sys.argv[2])
    for descriptor in (line.fileno(), lifeline):
        os.set_inheritable(descriptor, False)
    del sys.argv[1:]  # A policy may parse it.
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Or a program inherits its neglect.
    faulthandler.enable()
    faulthandler.register(SHOW_STACKS)
    logging.getLogger("mujoco_ros").setLevel(logging.WARNING)
    try:
        player = _make_player(line.recv(), _Reporter(line))
        line.send(("ready", (player.model, versions())))
        while (order := line.recv()) is not None:
            line.send(("done", _play(player, *order)))
        player.close()
    except (MujocoRosError, OSError) as error:
        line.send(("refused", str(error)))
    except (Exception, SystemExit):
        line.send(("refused", f"a worker has failed:\n{traceback.format_exc().rstrip()}"))
