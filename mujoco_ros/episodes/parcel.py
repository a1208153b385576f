"""A job with its files, for a machine that cannot see this one's."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mujoco_ros.config import paths
from mujoco_ros.config.config import Sources
from mujoco_ros.episodes.job import Job
from mujoco_ros.episodes.named_files import NamedFiles
from mujoco_ros.errors import ConfigError

_INDEX = "share/ament_index/resource_index/packages"


def _moved(path: Path, root: Path) -> Path:
    return root / path.relative_to("/")


def _renamed(content: bytes, names: Mapping[str, Path], root: Path) -> bytes:
    """With each of these names replaced by the new place of its file."""
    if not names:
        return content
    places = {os.fsencode(name): os.fsencode(_moved(path, root)) for name, path in names.items()}
    any_name = b"|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rb"(?<![\w./-])(?:" + any_name + b")", lambda name: places[name[0]], content)


@dataclass(frozen=True)
class _File:
    """`names` are those within it that have to be replaced."""

    content: bytes
    mode: int
    names: dict[str, Path]


@dataclass(frozen=True)
class Parcel:
    """Unpacked, the files lie to one another as they did here. `names` are those in the job."""

    job: Job
    names: dict[str, Path]
    files: dict[Path, _File]
    packages: dict[str, Path]

    @classmethod
    def of(cls, job: Job, included: Sequence[Path]) -> "Parcel":
        """`included` are more files and folders, which nothing names."""
        model = Sources.from_argument(job.config_argument).read().settings.model
        found = NamedFiles(model.package_paths)
        names: dict[str, Path] = {}
        configs = [name.strip() for name in job.config.split(",")]
        words = shlex.split(job.command)
        for name in (*configs, *job.settings.values(), job.policy_file or job.policy, *words):
            names |= found.follow(name.rpartition(":=")[2], [job.folder])
        for script in (job.policy_file, *(word for word in words if word.endswith(".py"))):
            if script and not script.startswith("package://mujoco_ros/"):
                found.add_python_beside(paths.resolve(script, job.folder).parent)
        for path in (Path(os.path.abspath(path)) for path in included):
            if not path.exists():
                raise ConfigError(f"--include: {path}: no such file or folder")
            found.add(path)
            found.add_tree(path)
        files = {
            path: _File(path.read_bytes(), path.stat().st_mode & 0o777, own_names)
            for path, own_names in found.files.items()
        }
        return cls(job, names, files, found.packages)

    def unpack(self, scratch: Path) -> Job:
        """Returns the job as it is to be run from there."""
        root, prefix = scratch / "files", scratch / "packages"
        for path, file in self.files.items():
            (target := _moved(path, root)).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_renamed(file.content, file.names, root))
            target.chmod(file.mode)
        (prefix / _INDEX).mkdir(parents=True)
        for name, folder in self.packages.items():
            (prefix / _INDEX / name).touch()
            (prefix / "share" / name).symlink_to(_moved(folder, root))
        (folder := _moved(self.job.folder, root)).mkdir(parents=True, exist_ok=True)
        prefixes = filter(None, [str(prefix), os.environ.get("AMENT_PREFIX_PATH")])
        return replace(
            self.job,
            config=self._at(root, self.job.config),
            settings={key: self._at(root, value) for key, value in self.job.settings.items()},
            policy=self._at(root, self.job.policy),
            command=self._at(root, self.job.command),
            folder=folder,
            variables={"AMENT_PREFIX_PATH": os.pathsep.join(prefixes)},
        )

    def _at(self, root: Path, text: str) -> str:
        return os.fsdecode(_renamed(os.fsencode(text), self.names, root))
