"""What an evaluation asks of its workers, and what each episode gives back."""

import importlib.metadata
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from mujoco_ros import __version__

Ending = Literal["success", "failure", "timeout", "error"]
# The files of one episode, which are named after its seed.
RECORDING, ACTIONS, LOG = ".mcap", ".npy", ".log"
EPISODE_FILES = (RECORDING, ACTIONS, LOG)


@dataclass(frozen=True)
class Job:
    """A scenario, and either a `policy` or a `command`. Relative paths start from `folder`.

    `settings` override the config's. `patience` is the wall seconds without progress after which
    an episode is given up. `variables` are added to the workers' environment.
    """

    config: str
    settings: dict[str, str]
    policy: str
    command: str
    patience: float
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def config_argument(self) -> dict[str, str]:
        """For a process whose working folder is `folder`."""
        return {**self.settings, "config": self.config}

    @property
    def policy_file(self) -> str:
        """Empty if the policy is named by its module."""
        source = self.policy.rpartition(":")[0]
        return source if source.endswith(".py") or "/" in source else ""


class EpisodeResult(BaseModel):
    """How one episode ended. `time` is simulated; `reason` is the cause of an error.

    The paths are relative to the folder of the results, and None where there is no such file.
    """

    seed: int
    outcome: Ending
    time: float
    recording: str | None = None
    actions: str | None = None
    log: str | None = None
    reason: str = ""
    drawn: dict[str, float] = {}


def versions() -> dict[str, str]:
    """Of what an episode's course depends on."""
    libraries = {name: importlib.metadata.version(name) for name in ("mujoco", "numpy", "mink")}
    return {"mujoco_ros": __version__, **libraries, "python": platform.python_version()}
