"""The size limits on what comes in. Each lies far above real use."""

from mujoco_ros.errors import RequestError

CONFIG_BYTES = 4 << 20
CONFIG_DEPTH = 32
CONFIG_VALUES = 200_000
IMAGE_SIDE = 8192
INLINE_MODEL_BYTES = 64 << 20
SAVED_STATE_BYTES = 256 << 20
REQUEST_ITEMS = 10_000
SPAWNED_AT_ONCE = 1000
FILTER_LENGTH = 256
UNREAD_REQUESTS = 256  # For each service.
QUEUED_COMMANDS = 4096
QUEUED_STEP_REQUESTS = 64
ACTIVE_WRENCHES = 1024
# Wall time for which a blocking call waits while every frame slot is leased.
FRAME_WAIT_SECONDS = 2.0


def check_size(what: str, size: int, limit: int = REQUEST_ITEMS) -> None:
    if size > limit:
        raise RequestError(f"{what}: {size} is over the limit of {limit}")
