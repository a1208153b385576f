"""Where a model comes from."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import mujoco

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.errors import ModelError, MujocoRosError


@dataclass(frozen=True)
class ModelSource:
    """A file, or the text of a model."""

    path: Path | None = None
    text: str = field(default="", repr=False)

    @classmethod
    def of_path(cls, path: str) -> "ModelSource":
        return cls(path=paths.resolve(path, Path.cwd()))

    @classmethod
    def of_text(cls, text: str) -> "ModelSource":
        limits.check_size("length of the model text", len(text), limits.INLINE_MODEL_BYTES)
        return cls(text=text.lstrip("\ufeff \t\r\n"))

    @classmethod
    def guess(cls, text: str) -> "ModelSource":
        is_xml = text.lstrip("\ufeff \t\r\n").startswith("<")
        return cls.of_text(text) if is_xml else cls.of_path(text)

    def __str__(self) -> str:
        return str(self.path) if self.path else "inline model"

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns what MuJoCo raises into one line that names this source."""
        try:
            yield
        except MujocoRosError:
            raise
        except (ValueError, MemoryError, mujoco.FatalError, mujoco.UnexpectedError) as error:
            lines = [line.strip() for line in str(error).splitlines() if line.strip()]
            raise ModelError(f"{self}: {'; '.join(lines)}") from None
