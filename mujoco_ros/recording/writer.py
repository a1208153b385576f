"""The thread that writes a recording, so that physics never waits for the disk."""

import collections
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from mujoco_ros import limits
from mujoco_ros.errors import StateError
from mujoco_ros.futures import fail, fulfil, new_future
from mujoco_ros.native import stepper
from mujoco_ros.recording import format
from mujoco_ros.recording.as_json import as_json
from mujoco_ros.recording.format import Channel
from mujoco_ros.recording.mcap_file import McapFile
from mujoco_ros.recording.world_tape import Snapshot

T = TypeVar("T")
Listed = bytes | Callable[[], bytes]  # An input's JSON, or what gives it.
_SECONDS_BETWEEN_WRITES = 0.4
_PIECE_BYTES = 4 << 20
_BYTES_OF_AN_INPUT = 1000  # A guess, for the limit on what waits.


def _taken(waiting: collections.deque[T]) -> Iterator[T]:
    """What is there now."""
    for _ in range(len(waiting)):
        yield waiting.popleft()


class Writer:
    """Writes what it is given, and what the tapes hold, a few times a second. Any thread.

    `now` gives the log time and the recording's steps. `outcome` fails if the writing does.
    """

    def __init__(self, file: McapFile, now: Callable[[], tuple[int, int]]) -> None:
        self.path = file.path
        self.outcome: Future[None] = new_future()
        self._file = file
        self._now = now
        self._snapshots: collections.deque[tuple[Snapshot, int]] = collections.deque()
        self._inputs: collections.deque[Listed] = collections.deque()
        self._messages: collections.deque[tuple[Channel, int, int, bytes]] = collections.deque()
        self._waiting_bytes = 0
        self._is_behind = False
        self._last: Snapshot | None = None
        self._steps = 0
        self._end: tuple[int, int] | None = None
        self._has_news = threading.Event()
        self.thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self.thread.start()

    def add_world(self, snapshot: Snapshot) -> None:
        """The tape of the world before has ended."""
        if self._admit(sum(map(len, snapshot.contents))):
            self._snapshots.append((snapshot, self._now()[0]))
        self._has_news.set()

    def add_input(self, listed: Listed) -> None:
        if self._admit(len(listed) if isinstance(listed, bytes) else _BYTES_OF_AN_INPUT):
            self._inputs.append(listed)

    def add_message(self, channel: Channel, message: bytes) -> None:
        if self._admit(len(message)):
            self._messages.append((channel, *self._now(), message))

    def finish_soon(self) -> None:
        self._end = self._now()
        self._has_news.set()

    def _admit(self, size: int) -> bool:
        self._is_behind |= self._waiting_bytes > limits.RECORDING_BACKLOG_BYTES
        self._waiting_bytes += size
        return not self._is_behind

    def _run(self) -> None:
        try:
            try:
                self._write_until_the_end()
            finally:
                self._file.close()
                self._last = None
                for waiting in (self._snapshots, self._inputs, self._messages):
                    waiting.clear()
        except Exception as error:
            reason = getattr(error, "strerror", None) or error
            text = f"the recording {self.path} has ended early: {reason}. What it holds replays"
            fail(self.outcome, StateError(text))
        else:
            fulfil(self.outcome, None)

    def _write_until_the_end(self) -> None:
        end = None
        while end is None and not self._is_behind:
            self._has_news.wait(_SECONDS_BETWEEN_WRITES)
            self._has_news.clear()
            end = self._end
            if self._last is not None or self._snapshots:
                self._write_what_waits((end or self._now())[0])
        if self._file.has_begun:
            self._file.finish()
        if self._is_behind:
            raise StateError("the disk could not keep up; record fewer topics")

    def _write_what_waits(self, log_ns: int) -> None:
        """Inputs and messages go before the steps that follow them, so those are taken first."""
        if not self._file.has_begun:
            self._file.begin()
        self._waiting_bytes = 0
        worlds = list(_taken(self._snapshots))
        tapes = [self._last.tape] if self._last else []
        tapes += [snapshot.tape for snapshot, _ in worlds]
        blocks = collections.deque(tape.take() for tape in tapes)
        if inputs := [one if isinstance(one, bytes) else one() for one in _taken(self._inputs)]:
            self._add(format.INPUTS, log_ns, b"[" + b",\n".join(inputs) + b"]")
        for message in _taken(self._messages):
            self._file.add(*message)
        for snapshot, began_ns in worlds:
            if self._last is not None:
                self._write_block(began_ns, *blocks.popleft())
                self._is_behind |= self._last.tape.has_overflowed()
            if self._is_behind:
                return
            self._write_world(snapshot, began_ns)
        self._write_block(log_ns, *blocks.popleft())
        self._is_behind |= tapes[-1].has_overflowed()
        self._file.flush()

    def _write_block(self, log_ns: int, steps: int, digests: bytes, writes: bytes) -> None:
        if steps or writes:
            self._add(format.STEPS, log_ns, format.STEP_COUNT.pack(steps) + digests + writes)
            self._steps += steps

    def _write_world(self, snapshot: Snapshot, log_ns: int) -> None:
        """A spawn leaves most of the meshes and textures as they were, and those are kept."""
        last, self._last = self._last, snapshot
        before = dict(zip(last.fields, last.contents, strict=True)) if last else {}
        fields, new = [], []
        attached: dict[bytes, list[str]] = {}  # Faces and their normals' indices are often equal.
        for field, content in zip(snapshot.fields, snapshot.contents, strict=True):
            is_known = before.get(field) == content
            if not is_known and field.name in snapshot.assets:
                attached.setdefault(content, []).append(field.name)
            elif not is_known:
                new.append(content)
            fields.append(field._replace(kept=is_known or field.name in snapshot.assets))
        for names in attached.values():
            self._file.attach(" ".join(names), log_ns, snapshot.assets[names[0]].compressed)
        head = {
            "settings": snapshot.settings,
            "cameras": snapshot.cameras,
            "engine_plugins": stepper.engine_plugins(),
            "fields": fields,
        }
        self._add(format.WORLDS, log_ns, as_json(head))
        arrays = b"".join(new)
        for start in range(0, len(arrays), _PIECE_BYTES):
            self._add(format.ARRAYS, log_ns, arrays[start : start + _PIECE_BYTES])

    def _add(self, topic: str, log_ns: int, content: bytes) -> None:
        message = format.as_message(topic, content)
        self._file.add(format.OWN_CHANNELS[topic], log_ns, self._steps, message)
