"""Where a model comes from."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import mujoco

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.model import failures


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

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @property
    def folder(self) -> Path:
        """Where its relative paths start."""
        return self.path.parent if self.path else Path.cwd()

    def content(self) -> bytes:
        try:
            return self.path.read_bytes() if self.path else self.text.encode()
        except OSError as error:
            raise failures.MissingFileError(f"{self}: cannot read it: {error.strerror}") from None

    @contextlib.contextmanager
    def blamed(self, subject: str = "") -> Iterator[None]:
        """Turns what MuJoCo raises into one line that names this source, or `subject`."""
        try:
            yield
        except MujocoRosError:
            raise
        except (ValueError, MemoryError, mujoco.FatalError, mujoco.UnexpectedError) as error:
            raise failures.from_mujoco(subject or self, error) from None
