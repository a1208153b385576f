"""The meshes and textures of recorded worlds, which are copied and compressed once."""

import functools
from typing import Any

from numpy.typing import NDArray

from mujoco_ros.recording import format
from mujoco_ros.recording.fields import Fields


class Asset:
    """What one array held."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.content = array.tobytes()

    def equals(self, array: NDArray[Any]) -> bool:
        """`startswith` is a plain memcmp, where NumPy would take several times as long."""
        return len(self.content) == array.nbytes and self.content.startswith(array.data)

    @functools.cached_property
    def compressed(self) -> bytes:
        compressor = format.from_extra("zstandard").ZstdCompressor(write_checksum=True)
        return bytes(compressor.compress(self.content))


Assets = dict[str, Asset]


def assets_of(arrays: Fields, earlier: Assets) -> Assets:
    """Those of `earlier` that still hold are used again."""
    return {
        name: earlier[name] if name in earlier and earlier[name].equals(array) else Asset(array)
        for name, array in arrays.items()
    }
