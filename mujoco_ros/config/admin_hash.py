"""Reads the admin hashes. They stay out of the settings, so that nothing can show them."""

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.config.config import Config
from mujoco_ros.errors import ConfigError


def read_admin_hashes(config: Config) -> list[str]:
    settings = config.settings
    if not settings.eval_mode:
        return []
    entry = config.layer.get("admin_hash")
    given = [] if entry is None or entry.value is None else entry.value
    hashes = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, str) for each in hashes):
        raise ConfigError(
            f"{config.place('admin_hash')}: it has been read as a number or a boolean, so its"
            " spelling is lost; put it in quotes, or use admin_hash_file"
        )
    if settings.admin_hash_file:
        try:
            content = paths.read_bytes(settings.admin_hash_file, limits.ADMIN_HASH_FILE_BYTES)
            lines = content.decode("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise ConfigError(
                f"{config.place('admin_hash_file')}: {settings.admin_hash_file}: {reason}"
            ) from None
        hashes += [line.strip() for line in lines]
    if not any(hashes):
        raise ConfigError(f"{config.place('eval_mode')}: needs admin_hash or admin_hash_file")
    return [str(each) for each in hashes if each]
