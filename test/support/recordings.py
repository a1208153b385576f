"""Replays in this process, and changed copies of recordings."""

from mcap.records import Attachment, Channel, Message, Metadata, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

from mujoco_ros.recording.replay import Replay

STEPS_START = 16  # Of a block within its message, after the CDR header and the empty layout.


def replayed(path, **options):
    """At its end, and closed. Its world can still be read."""
    with Replay(path, **options) as replay:
        while not replay.ended:
            replay.advance_briefly()
    return replay


def assert_replays_to(path, qpos):
    replay = replayed(path)
    assert replay.difference is None
    assert replay.world.data.qpos.tobytes() == qpos.tobytes()
    return replay


def messages_of(path):
    """Each message's topic and bytes."""
    topics = {}
    with path.open("rb") as file:
        for record in StreamReader(file).records:
            if isinstance(record, Channel):
                topics[record.id] = record.topic
            elif isinstance(record, Message):
                yield topics[record.channel_id], record.data


def forge(path, target, change=lambda topic, message: message, schema=str, **metadata):
    """A well-formed copy, with other messages, names of types or metadata."""
    topics, schemas = {}, set()
    with path.open("rb") as source, target.open("wb") as file:
        writer = Writer(file)
        writer.start("ros2")
        for record in StreamReader(source).records:
            if isinstance(record, Metadata):
                writer.add_metadata(record.name, record.metadata | metadata)
            elif isinstance(record, Schema) and record.id not in schemas:
                schemas.add(writer.register_schema(schema(record.name), "ros2msg", record.data))
            elif isinstance(record, Channel) and record.id not in topics:
                topics[record.id] = record.topic
                writer.register_channel(record.topic, "cdr", record.schema_id, record.metadata)
            elif isinstance(record, Attachment):
                writer.flush()
                data = change(record.name, record.data)
                writer.add_attachment(0, 0, record.name, record.media_type, data)
            elif isinstance(record, Message):
                data = change(topics[record.channel_id], record.data)
                writer.add_message(record.channel_id, record.log_time, data, 0, record.sequence)
        writer.finish()
    return target
