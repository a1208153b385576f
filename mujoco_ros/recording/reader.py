"""Reads a recording from its start, as far as it was written. It trusts nothing in it."""

import contextlib
import json
import os
import stat
import struct
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from mujoco_ros import limits
from mujoco_ros.recording import format
from mujoco_ros.recording.format import Channel, Field, RecordingError, WorldHead

_MAGIC = b"\x89MCAP0\r\n"


class StoredWorld(NamedTuple):
    """A model and its data as they became active."""

    head: WorldHead
    contents: dict[str, bytes]


class Write(NamedTuple):
    """Bytes that went into a field, after `step` steps of their block."""

    step: int
    field: int
    offset: int
    content: bytes


class Block(NamedTuple):
    """Some steps, and the writes before, between and after them."""

    steps: int
    digests: bytes
    writes: Iterator[Write]


class Inputs(NamedTuple):
    """Some inputs, as a JSON array."""

    text: bytes

    def parse(self) -> list[dict[str, Any]]:
        return list(json.loads(self.text))


class Message(NamedTuple):
    """One of a recorded topic. `step` is modulo 2^32."""

    channel: Channel
    step: int
    content: bytes


class _Attachment(NamedTuple):
    """The compressed content of the next world's fields that `name` lists."""

    name: str
    content: bytes


Record = StoredWorld | Block | Inputs | Message


def _writes(content: bytes, offset: int) -> Iterator[Write]:
    while offset < len(content):
        step, field, start, length = format.WRITE_HEAD.unpack_from(content, offset)
        offset += format.WRITE_HEAD.size + length
        if offset > len(content):
            raise ValueError("a write is cut short")
        yield Write(step, field, start, content[offset - length : offset])


def _block(content: bytes) -> Block:
    (steps,) = format.STEP_COUNT.unpack_from(content)
    end = format.STEP_COUNT.size + steps * format.DIGEST_BYTES
    if end > len(content):
        raise ValueError("a block of steps is cut short")
    return Block(steps, content[format.STEP_COUNT.size : end], _writes(content, end))


def _open(path: Path) -> IO[bytes]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise RecordingError(f"{path}: not a regular file")
        return path.open("rb")
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}") from None


@contextlib.contextmanager
def damage_in(path: Path) -> Iterator[None]:
    """Within it, what malformed content can raise is a RecordingError."""
    try:
        yield
    except RecordingError:
        raise
    except (ValueError, TypeError, LookupError, ArithmeticError, struct.error) as error:
        reason = " ".join(str(error).split())[:300]
        raise RecordingError(f"{path}: the recording is damaged: {reason}") from None


class Reader:
    """One pass through a file. A file whose writer was killed `is_complete` no more, and ends with
    the last of its records that is whole."""

    def __init__(self, path: Path) -> None:
        self._stream_reader = format.from_extra("mcap.stream_reader")
        self.path = path
        self.versions: dict[str, str] = {}
        self._file = _open(path)
        self._size = os.fstat(self._file.fileno()).st_size
        if self._file.read(len(_MAGIC)) != _MAGIC:
            self.close()
            raise RecordingError(f"{path}: not a recording: it does not start as MCAP files do")
        self._file.seek(-len(_MAGIC), os.SEEK_END)
        self.is_complete = self._size > len(_MAGIC) and self._file.read() == _MAGIC
        self._file.seek(0)

    def close(self) -> None:
        self._file.close()

    def records(self) -> Generator[Record, None, None]:
        head, arrays, missing = None, bytearray(), 0
        before: dict[str, bytes] = {}
        attached: dict[str, bytes] = {}
        for message in self._messages():
            if isinstance(message, _Attachment):
                room = limits.ASSET_BYTES - sum(map(len, attached.values()))
                attached |= dict.fromkeys(message.name.split(), self._decompress(message, room))
                continue
            topic = message.channel.topic
            if topic not in format.OWN_CHANNELS:
                yield message
                continue
            content = format.content_of(topic, message.content)
            if (topic == format.ARRAYS) != (head is not None):
                raise ValueError("a model's arrays are not where they belong")
            if topic == format.STEPS:
                yield _block(content)
            elif topic == format.INPUTS:
                yield Inputs(content)
            elif topic == format.WORLDS:
                head = WorldHead.model_validate_json(content)
                missing = self._size_of_new(head.fields)
            else:
                arrays += content
            if head is not None and len(arrays) >= missing:
                before = _contents(head.fields, memoryview(arrays), before | attached)
                attached.clear()
                world, head, arrays = StoredWorld(head, before), None, bytearray()
                yield world

    def _decompress(self, attachment: _Attachment, room: int) -> bytes:
        zstandard = format.from_extra("zstandard")
        try:
            if zstandard.frame_content_size(attachment.content) > room:
                raise self._too_large()
            return bytes(zstandard.decompress(attachment.content))
        except zstandard.ZstdError as error:
            raise ValueError(f"the attachment {attachment.name[:80]!r}: {error}") from None

    def _too_large(self) -> RecordingError:
        return RecordingError(
            f"{self.path}: its model is over the limit of {limits.ASSET_BYTES} bytes"
        )

    def _size_of_new(self, fields: list[Field]) -> int:
        if sum(field.size for field in fields) > limits.ASSET_BYTES:
            raise self._too_large()
        return sum(field.size for field in fields if not field.kept)

    def _messages(self) -> Iterator[Message | _Attachment]:
        kinds: dict[int, str] = {}
        channels: dict[int, Channel] = {}
        for record in self._mcap_records():
            kind = type(record).__name__
            if kind == "Metadata" and record.name == format.METADATA:
                self._take_versions(record.metadata)
            elif kind == "Schema":
                kinds[record.id] = record.name
            elif kind == "Channel":
                is_latched = "durability: 1" in record.metadata.get("offered_qos_profiles", "")
                name = kinds.get(record.schema_id, "")
                channels[record.id] = Channel(record.topic, name, "", is_latched)
            elif kind == "Attachment" and self.versions:
                yield _Attachment(record.name, record.data)
            elif kind == "Message":
                if not self.versions:
                    break
                yield Message(channels[record.channel_id], record.sequence, record.data)
        if not self.versions:
            raise RecordingError(f"{self.path}: an MCAP file, but no recording of mujoco_ros")

    def _take_versions(self, metadata: dict[str, str]) -> None:
        if (found := metadata.get("format", "")) != str(format.VERSION):
            raise RecordingError(
                f"{self.path}: the recording has format version {found[:20]!r}; this release"
                f" reads {format.VERSION}"
            )
        self.versions = {name: metadata.get(name, "") for name in format.versions()}

    def _mcap_records(self) -> Iterator[Any]:
        records = self._stream_reader.StreamReader(
            self._file, emit_chunks=True, record_size_limit=limits.RECORDING_CHUNK_BYTES
        ).records
        while True:
            try:
                record = next(records, None)
            except Exception as error:  # The library raises whatever it runs into.
                if self.is_complete or self._file.tell() < self._size:
                    raise ValueError(f"a record cannot be read ({error!r})") from None
                return
            if record is None:
                return
            yield from self._unpack(record) if type(record).__name__ == "Chunk" else [record]

    def _unpack(self, chunk: Any) -> list[Any]:
        try:
            if chunk.compression not in ("", "zstd"):
                raise ValueError("it is not compressed with zstd")
            zstandard = format.from_extra("zstandard")
            size = zstandard.frame_content_size(chunk.data) if chunk.compression else 0
            if max(size, chunk.uncompressed_size) > limits.RECORDING_CHUNK_BYTES:
                raise ValueError(f"it is over the limit of {limits.RECORDING_CHUNK_BYTES} bytes")
            return list(self._stream_reader.breakup_chunk(chunk, validate_crc=True))
        except Exception as error:
            raise ValueError(f"the chunk before byte {self._file.tell()}: {error}") from None


def recorded_topics(path: Path) -> list[Channel]:
    with contextlib.closing(Reader(path)) as reader, damage_in(path):
        messages = (record for record in reader.records() if isinstance(record, Message))
        return list(dict.fromkeys(message.channel for message in messages))


def _contents(fields: list[Field], new: memoryview, before: dict[str, bytes]) -> dict[str, bytes]:
    contents, offset = {}, 0
    for field in fields:
        if field.kept:
            contents[field.name] = before[field.name]
        else:
            contents[field.name] = bytes(new[offset : offset + field.size])
            offset += field.size
    return contents
