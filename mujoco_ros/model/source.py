"""Where a model comes from."""

import contextlib
import errno
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import mujoco

from mujoco_ros import limits
from mujoco_ros.config import paths, resources
from mujoco_ros.errors import ModelError, MujocoRosError
from mujoco_ros.model import failures


@dataclass(frozen=True)
class ModelSource:
    """A file, or the text of a model."""

    path: Path | None = None
    text: str = field(default="", repr=False)

    @classmethod
    def of_path(cls, path: str) -> "ModelSource":
        return cls(path=resources.resolve(path, Path.cwd()))

    @classmethod
    def of_text(cls, text: str) -> "ModelSource":
        limits.check_size("length of the model text", len(text), limits.INLINE_MODEL_BYTES)
        return cls(text=text.lstrip("\ufeff \t\r\n"))

    @classmethod
    def guess(cls, text: str) -> "ModelSource":
        is_xml = text.lstrip("\ufeff \t\r\n").startswith("<")
        return cls.of_text(text) if is_xml else cls.of_path(text)

    def __str__(self) -> str:
        if self.path is None:
            return "inline model"
        return os.fsencode(self.path).decode(errors="backslashreplace")

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @property
    def folder(self) -> Path:
        """Where its relative paths start."""
        return self.path.parent if self.path else Path.cwd()

    def require_file(self) -> None:
        if self.path is not None and not os.path.isfile(self.path):
            is_special = os.path.exists(self.path) and not os.path.isdir(self.path)
            why = ", but a pipe or a device" if is_special else ""
            raise failures.MissingFileError(f"{self}: no such model file{why}")

    def mujoco_path(self) -> str:
        """The path, for MuJoCo to open."""
        if str(self) != str(self.path):
            raise ModelError(f"{self}: MuJoCo cannot open a path that is not UTF-8; rename it")
        return str(self.path)

    def content(self) -> bytes:
        if self.path is None:
            with self.blamed():
                return self.text.encode()
        try:
            return paths.read_bytes(self.path, limits.MODEL_FILE_BYTES)
        except OSError as error:
            kind = ModelError if error.errno == errno.EFBIG else failures.MissingFileError
            raise kind(f"{self}: cannot read it: {error.strerror}") from None

    @contextlib.contextmanager
    def blamed(self, subject: str = "") -> Iterator[None]:
        """Turns what MuJoCo raises into one line that names this source, or `subject`."""
        try:
            yield
        except MujocoRosError:
            raise
        except UnicodeDecodeError as error:
            raise failures.not_utf8(subject or self, error) from None
        except (ValueError, MemoryError, mujoco.FatalError, mujoco.UnexpectedError) as error:
            raise failures.from_mujoco(subject or self, error) from None
