"""The size limits on what comes in. Each lies far above real use."""

from mujoco_ros.errors import RequestError

CONFIG_BYTES = 4 << 20  # Bytes in a config file.
CONFIG_DEPTH = 32  # Levels of nesting in a config.
CONFIG_VALUES = 200_000  # Values in a config file, counting each use of an alias.
IMAGE_SIDE = 8192  # Pixels along each side of an image.
INLINE_MODEL_BYTES = 64 << 20  # Characters in a model that is given as text.
SAVED_STATE_BYTES = 256 << 20  # Bytes in a saved state.
RECORDING_BACKLOG_BYTES = 256 << 20  # Bytes that wait for the disk. Beyond that, a recording ends.
RECORDING_CHUNK_BYTES = 1 << 30  # Bytes in one chunk of a recording, unpacked.
REQUEST_ITEMS = 10_000  # Joints, actuators, bodies, cameras or constraints in one request.
SPAWNED_AT_ONCE = 1000  # Entities, or folders to search, in one request.
FILTER_LENGTH = 256  # Characters in an entity filter.
UNREAD_REQUESTS = 256  # Requests that one service has not read yet. DDS drops the oldest.
QUEUED_COMMANDS = 4096  # Commands that wait for the physics thread.
QUEUED_STEP_REQUESTS = 64  # Step requests that wait for their turn.
ACTIVE_WRENCHES = 1024  # Wrenches that act at once.
FRAME_WAIT_SECONDS = 2.0  # Seconds that a blocking call waits while every frame slot is leased.
DESCRIPTION_WAIT_SECONDS = 10  # Seconds after the start that requests wait for `model.topic`.
STALL_SECONDS = 60  # Seconds that callers wait for a physics thread that is stuck.
SHUTDOWN_SECONDS = 3  # Seconds that a shutdown waits for it.
MANAGER_START_SECONDS = 60  # Seconds that a load waits for a controller manager to start.
MANAGER_RESTART_SECONDS = 30  # Seconds that a reset waits for it, if its `timeout` is not less.
TIME_SECONDS = 2**31 - 1  # Seconds of ROS time, which is all that a stamp can hold.
ENTITY_NAME_LENGTH = 255  # Characters in an entity's name.
HISTORY_DEPTH = 2**20 - 1  # Captures in a camera's history.
UNREAD_MESSAGES = 100  # Messages that one subscription has not read yet. DDS drops the oldest.
COMMAND_LAG_SECONDS = 60  # Seconds of a joint's `delay`, and of its `interpolate`.
LASER_RAYS = 1_000_000  # Rays of one laser.
RANDOMIZED_VALUES = 10_000  # Values that `randomize` draws for one episode.
PLACEMENT_ATTEMPTS = 500  # Draws in which `randomize` looks for a start without overlaps.
CONDITIONS = 1000  # Conditions in one `all` or `any` of a scenario.
SEEDS = 1_000_000  # Seeds in one evaluation.
WORKERS = 4096  # Workers of one evaluation or export.
SHIPPED_BYTES = 2 << 30  # Bytes in the files that an evaluation sends to each node of a cluster.
RESULTS_BYTES = 1 << 30  # Bytes in a `results.json` that is exported.
TRAJECTORY_POINTS = 100_000  # Points of one trajectory.
TRAJECTORY_DELAY_SECONDS = 3600  # Seconds by which a trajectory's stamp may lie ahead.
CONFIG_FILES = 256  # Files that one config reads, counting each time that one is named.
CONFIG_FILE_DEPTH = 8  # Levels of config files that name further ones.
CONFIG_KEY_LENGTH = 1024  # Characters in the dotted key of a setting.
ADMIN_HASH_FILE_BYTES = 1 << 20  # Bytes in `admin_hash_file`.
PATH_LENGTH = 4096  # Characters in a path.
MANIFEST_BYTES = 1 << 20  # Bytes in a `package.xml` that is searched for a package's name.
PACKAGE_SEARCH_ENTRIES = 20_000  # Files and folders that a search for a nearby package looks at.
MODEL_FILE_BYTES = (
    256 << 20
)  # Bytes in an MJCF, URDF, SDF or xacro file, and in what that expands to.
ASSET_BYTES = 2 << 30  # Bytes in the meshes, textures and other assets of one model.
REPLICAS = 100_000  # Copies that nested `<replicate>` elements make of their content.
URDF_ELEMENTS = 1_000_000  # XML elements in a URDF or SDF file.
URDF_DEPTH = 256  # Levels of XML nesting in a URDF or SDF file.
URDF_CHAIN = 1024  # Joints between a URDF's root and any of its links.
GAZEBO_TAGS = 1000  # Sensors and plugins of one robot that are honoured.
SDF_PARTS = 200_000  # Links, joints and shapes in an SDF file, counting each include's anew.
SDF_DEPTH = 32  # Levels of models that nest or include others.
GAZEBO_CAMERAS = 16  # Cameras that the tags of one robot give.
GAZEBO_PIXELS = 10_000_000  # Pixels in those cameras together.
LEFT_OUT_KINDS = 30  # Kinds of unread URDF elements that get a warning each. The rest share one.
CUBE_TEXTURE_SIDE = 2048  # Pixels along a texture for a shape without texture coordinates.
EXCLUDED_PAIRS = 1_000_000  # Pairs of bodies whose contacts a load turns off.
CONVEX_PARTS = 4000  # Convex parts of one concave mesh. One that needs more gets coarser ones.
LOAD_MEMORY_BYTES = 4 << 30  # Bytes of memory to compile a model, or to convert its meshes.
XACRO_MEMORY_BYTES = 1 << 30  # Bytes of memory to expand a xacro file.
LOAD_RESERVED_BYTES = 32 << 30  # Bytes that a load may reserve unused, as `<size memory>` does.


def check_size(what: str, size: int, limit: int = REQUEST_ITEMS) -> None:
    if size > limit:
        raise RequestError(f"{what}: {size} is over the limit of {limit}")
