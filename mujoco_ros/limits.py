"""The size limits on what comes in. Each lies far above real use."""

from mujoco_ros.errors import RequestError

CONFIG_BYTES = 4 << 20  # Bytes in a config file.
CONFIG_DEPTH = 32  # Levels of nesting in a config.
CONFIG_VALUES = 200_000  # Values in a config file, counting each use of an alias.
IMAGE_SIDE = 8192  # Pixels along each side of an image.
INLINE_MODEL_BYTES = 64 << 20  # Characters in a model that is given as text.
SAVED_STATE_BYTES = 256 << 20  # Bytes in a saved state.
REQUEST_ITEMS = 10_000  # Joints, actuators, bodies, cameras or constraints in one request.
SPAWNED_AT_ONCE = 1000  # Entities, or folders to search, in one request.
FILTER_LENGTH = 256  # Characters in an entity filter.
UNREAD_REQUESTS = 256  # Requests that one service has not read yet. DDS drops the oldest.
QUEUED_COMMANDS = 4096  # Commands that wait for the physics thread.
QUEUED_STEP_REQUESTS = 64  # Step requests that wait for their turn.
ACTIVE_WRENCHES = 1024  # Wrenches that act at once.
FRAME_WAIT_SECONDS = 2.0  # Seconds that a blocking call waits while every frame slot is leased.


def check_size(what: str, size: int, limit: int = REQUEST_ITEMS) -> None:
    if size > limit:
        raise RequestError(f"{what}: {size} is over the limit of {limit}")
