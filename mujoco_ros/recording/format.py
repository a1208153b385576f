"""The records of a recording. docs/recordings.md describes the format."""

import importlib
import platform
import struct
from types import ModuleType
from typing import Any, Literal, NamedTuple

import mujoco
from pydantic import BaseModel, ConfigDict, NonNegativeInt

import mujoco_ros
from mujoco_ros.errors import MujocoRosError, StateError

VERSION = 1
METADATA = "mujoco_ros"  # The name of the MCAP metadata record.
WORLDS = "/recording/worlds"
ARRAYS = "/recording/arrays"
STEPS = "/recording/steps"
INPUTS = "/recording/inputs"

# The first fields of every world, with the numbers in each of their rows.
DRIVE_TABLES = {
    "motors": 4,
    "followers": 3,
    "laws": 12,
    "reaches": 7,
    "muted": 1,
    "caps": 2,
    "ramps": 6,
    "offsets": 3,
}
DIGESTED = ("qpos", "qvel", "act")  # Each step has a 16-bit digest of each.
DIGEST_BYTES = 2 * len(DIGESTED)
STEP_COUNT = struct.Struct("<I")
WRITE_HEAD = struct.Struct("<IIII")  # Steps before it in its block, field, offset, length.
WHOLE_FIELD = 0xFFFFFFFF  # In place of an offset.


class RecordingError(MujocoRosError, ValueError):
    """A file is no recording that can be read."""


class Moment(NamedTuple):
    """The clocks after `steps` steps of a recording. They follow from this until the next one."""

    steps: int
    time_ns: int
    episode_ns: int
    episode_steps: int
    step_ns: int
    seed: int
    episode: int

    def after(self, steps: int) -> "Moment":
        """The same clocks, once the recording has that many steps."""
        more = steps - self.steps
        return self._replace(
            steps=steps,
            time_ns=self.time_ns + more * self.step_ns,
            episode_ns=self.episode_ns + more * self.step_ns,
            episode_steps=self.episode_steps + more,
        )


class Field(NamedTuple):
    """One array of a world. One that is `kept` is attached, or starts as the world before's did."""

    name: str
    dtype: Literal["<f8", "<f4", "<i8", "<i4", "|u1", "|i1", "|b1"]
    rows: NonNegativeInt
    columns: NonNegativeInt
    kept: bool

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self.dtype[2:]) * self.rows * self.columns


class WorldHead(BaseModel):
    """What is said of a model as it becomes active. Its arrays follow."""

    model_config = ConfigDict(defer_build=True)

    settings: dict[str, Any]
    cameras: dict[str, dict[str, Any]]
    engine_plugins: list[str]  # By their slots, which the model's arrays hold.
    fields: list[Field]


class Channel(NamedTuple):
    """A topic, with the name and the definition of its type."""

    topic: str
    kind: str
    definition: str
    is_latched: bool = False


def _own_channel(topic: str, is_text: bool) -> Channel:
    if is_text:
        return Channel(topic, "std_msgs/msg/String", "string data\n")
    parts = (
        "std_msgs/MultiArrayLayout layout\nuint8[] data\n",
        "MSG: std_msgs/MultiArrayLayout\nstd_msgs/MultiArrayDimension[] dim\nuint32 data_offset\n",
        "MSG: std_msgs/MultiArrayDimension\nstring label\nuint32 size\nuint32 stride\n",
    )
    return Channel(topic, "std_msgs/msg/UInt8MultiArray", DEFINITION_SEPARATOR.join(parts))


DEFINITION_SEPARATOR = "=" * 80 + "\n"
OWN_CHANNELS = {
    topic: _own_channel(topic, topic in (WORLDS, INPUTS))
    for topic in (WORLDS, ARRAYS, STEPS, INPUTS)
}
# Little-endian CDR, up to the content: of a String, and of a UInt8MultiArray without a layout.
_TEXT_HEAD = struct.Struct("<4sI")
_BYTES_HEAD = struct.Struct("<4s8xI")
_CDR = b"\0\1\0\0"


def as_message(topic: str, content: bytes) -> bytes:
    """For one of the recording's own topics."""
    if topic in (WORLDS, INPUTS):
        return _TEXT_HEAD.pack(_CDR, len(content) + 1) + content + b"\0"
    return _BYTES_HEAD.pack(_CDR, len(content)) + content


def content_of(topic: str, message: bytes) -> bytes:
    return (
        message[_TEXT_HEAD.size : -1] if topic in (WORLDS, INPUTS) else message[_BYTES_HEAD.size :]
    )


def versions() -> dict[str, str]:
    """Of all that a step's last bit depends on."""
    return {
        "mujoco_ros": mujoco_ros.__version__,
        "mujoco": mujoco.__version__,
        "processor": platform.machine(),
        "libc": " ".join(platform.libc_ver()),
    }


def from_extra(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StateError(
            f"recordings need the `recording` extra ({error}): pip install mcap av"
        ) from None
