"""Converts image files into the one format of textures that every MuJoCo reads."""

import io
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.config import paths


def _png(path: Path, is_square: bool) -> bytes:
    from PIL import Image

    image = Image.open(io.BytesIO(paths.read_bytes(path, limits.ASSET_BYTES))).convert("RGB")
    if is_square:
        side = min(max(image.size), limits.CUBE_TEXTURE_SIDE)
        image = image.resize((side, side))
    image.thumbnail((limits.IMAGE_SIDE, limits.IMAGE_SIDE))
    image.save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def run(wanted: list[tuple[str, bool]]) -> list[tuple[bytes, str]]:
    """Takes files, each with whether it must be square. Returns for each a PNG, or why not."""
    results = []
    for path, is_square in wanted:
        print(path, flush=True)  # The message about a crash quotes the last line.
        try:
            results.append((_png(Path(path), is_square), ""))
        except MemoryError:
            raise
        except ImportError:
            results.append((b"", "textures need the `urdf` extra: pip install pillow"))
        except Exception as error:
            results.append((b"", f"cannot read {path} ({type(error).__name__}); save it as PNG"))
    return results
