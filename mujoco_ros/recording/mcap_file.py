"""The file that a recording goes to."""

import contextlib
import fcntl
import os
import stat
from pathlib import Path

from mujoco_ros.errors import RequestError
from mujoco_ros.recording import format
from mujoco_ros.recording.format import Channel

_LATCHED = (
    "- {history: 1, depth: 1, reliability: 1, durability: 1, liveliness: 1,"
    " deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0},"
    " liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}"
)


def _claim(path: Path, overwrite: bool) -> int:
    """Opens it, and leaves what it holds for now."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK | (0 if overwrite else os.O_EXCL)
    try:
        descriptor = os.open(path, flags, 0o666)
    except FileExistsError:
        raise RequestError(
            f"{path} exists; choose another name, or allow it to be overwritten"
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise RequestError(f"{path} cannot be written: {reason}") from None
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise RequestError(f"{path} is not a regular file, but a pipe or a device")
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise RequestError(f"{path} is being recorded to; choose another name") from None
    except OSError:
        pass  # Some network file systems have no locks.
    except RequestError:
        os.close(descriptor)
        raise
    return descriptor


class McapFile:
    """An MCAP file with the profile of ROS 2. An older file stays as it is until `begin`."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        mcap = format.from_extra("mcap.writer")
        self.path = path
        self.has_begun = False
        self._is_new = not os.path.lexists(path)
        self._file = os.fdopen(_claim(path, overwrite), "wb")
        self._writer = mcap.Writer(self._file)
        self._schemas: dict[str, int] = {}
        self._channels: dict[Channel, int] = {}

    def begin(self) -> None:
        self.has_begun = True
        self._file.truncate(0)
        self._writer.start(profile="ros2")
        versions = format.versions()
        self._writer.add_metadata(format.METADATA, {"format": str(format.VERSION), **versions})

    def add(self, channel: Channel, log_ns: int, step: int, message: bytes) -> None:
        number = self._channels.get(channel) or self._register(channel)
        self._writer.add_message(number, log_ns, message, log_ns, step % 2**32)

    def attach(self, name: str, log_ns: int, compressed: bytes) -> None:
        """After all that has been added, and outside the chunks, which would compress it again."""
        self._writer.flush()
        self._writer.add_attachment(log_ns, log_ns, name, "application/zstd", compressed)

    def _register(self, channel: Channel) -> int:
        if channel.kind not in self._schemas:
            self._schemas[channel.kind] = self._writer.register_schema(
                channel.kind, "ros2msg", channel.definition.encode()
            )
        qos = {"offered_qos_profiles": _LATCHED if channel.is_latched else ""}
        self._channels[channel] = self._writer.register_channel(
            channel.topic, "cdr", self._schemas[channel.kind], qos
        )
        return self._channels[channel]

    def flush(self) -> None:
        """What has been added outlasts this process."""
        self._writer.flush()

    def finish(self) -> None:
        """Adds the index, which other programs need."""
        self._writer.finish()
        self._file.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # A full disk has been reported.
            self._file.close()
        if self._is_new and not self.has_begun:
            self.path.unlink(missing_ok=True)
