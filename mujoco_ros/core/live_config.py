"""The settings of a running server: where they come from, what they are now, and their changes."""

import logging
import secrets
from dataclasses import dataclass
from pathlib import Path

from mujoco_ros.config.config import Config, Sources
from mujoco_ros.config.layers import Layer, flatten
from mujoco_ros.config.options import Patch
from mujoco_ros.config.settings import NEXT_RELOAD, READ_ONCE, Settings
from mujoco_ros.errors import StateError
from mujoco_ros.futures import Event
from mujoco_ros.model.names import Names
from mujoco_ros.world.initial_state import POSITIONS, VELOCITIES

# These concern no model, so they may change while one is being loaded.
FOR_ANY_MODEL = ("realtime", "render_backpressure_policy", "load_timeout")
_GUESSABLE_SEEDS = 2**32


def _secret_seed() -> Layer:
    return flatten({"seed": secrets.randbits(63)})


def head(key: str) -> str:
    return key.partition(".")[0]


def keys_naming_nothing(config: Config, names: Names) -> list[str]:
    """The settings for a keyframe, joint or camera that the model lacks."""
    settings, joints = config.settings, names.ids("joint")
    keys = ["keyframe"] if settings.keyframe not in ("", *names.ids("keyframe")) else []
    for section, given in (
        (POSITIONS, settings.initial_joint_positions),
        (VELOCITIES, settings.initial_joint_velocities),
    ):
        keys += [f"{section}.{joint}" for joint in given.joint_map if joint not in joints]
    for camera in settings.cam_config.keys() - names.ids("camera").keys():
        section = f"cam_config.{camera}"
        keys += [key for key in config.layer if section in (key, key.rpartition(".")[0])]
    return keys


@dataclass(frozen=True)
class ModelConfig:
    """The settings of one load. `effective` is `wanted`, less what names things that the world
    lacks for now, and with what its entities bring; one that comes back gets its own again."""

    wanted: Config
    effective: Config

    def changed(self, layer: Layer) -> "ModelConfig":
        if not layer:
            return self
        return ModelConfig(self.wanted.changed(layer), self.effective.changed(layer))

    def fitted_to(self, names: Names, of_entities: Layer) -> "ModelConfig":
        present = self.wanted.without(keys_naming_nothing(self.wanted, names))
        return ModelConfig(self.wanted, Config.of(of_entities | present.layer))


class LiveConfig:
    """The one holder of a server's settings. Only the physics thread changes them.

    `changed` is emitted whenever a parameter may show another value.
    """

    def __init__(self, sources: Sources, startup_options: Patch, log: logging.Logger) -> None:
        self.startup = sources.read()
        self._sources = sources
        self._draws_seeds = False
        if self.startup.settings.eval_mode:
            self._keep_seed_secret(log)
        self.of_model = ModelConfig(self.startup, self.startup)
        self.startup_options = startup_options  # For the first load only.
        self.options_epoch = 0
        self.next_modelfile: Path | None = None
        self.changed = Event()
        self._for_next_reload: Layer = {}
        self._loading_has_begun = False

    def _keep_seed_secret(self, log: logging.Logger) -> None:
        """A policy that knew it could compute the noise, and subtract it."""
        given = self.startup.layer.get("seed")
        if given is None or given.value is None:
            self._draws_seeds = True
            self.startup = self.startup.changed(_secret_seed())
        elif self.startup.settings.seed < _GUESSABLE_SEEDS:
            log.warning("seed: a policy can guess one this small; leave it out, or use 18 digits")

    @property
    def current(self) -> Config:
        return self.of_model.effective

    @property
    def settings(self) -> Settings:
        return self.of_model.effective.settings

    @property
    def upcoming(self) -> Config:
        """`current`, with what has been set for the next reload."""
        return (
            self.current.changed(self._for_next_reload) if self._for_next_reload else self.current
        )

    @property
    def files(self) -> tuple[Path, ...]:
        return self._sources.files

    def was_set_while_running(self, key: str) -> bool:
        return key in self._sources.live

    def holds_back(self, key: str) -> bool:
        """Whether a value that was set while running is left out, as it names nothing."""
        return key in self._sources.live and key not in self.upcoming.layer

    def read_again(self) -> Config:
        """From the files as they are now, but for what is read only once. Any thread."""
        fresh, first = self._sources.read().layer, self.startup.layer
        layer = {key: entry for key, entry in fresh.items() if head(key) not in READ_ONCE}
        if self._draws_seeds and getattr(layer.get("seed"), "value", None) is None:
            layer |= _secret_seed()  # A new one, or a policy could learn the noise in one load.
        return Config.of(layer | {key: first[key] for key in first if head(key) in READ_ONCE})

    def set(self, layer: Layer) -> None:
        """For values that have been checked, and that the scene has taken up."""
        if "modelfile" in layer:  # Like a model that is named in a request, it is used once.
            self.next_modelfile = self.current.changed(layer).settings.modelfile
        kept = {key: entry for key, entry in layer.items() if key != "modelfile"}
        later = {key: entry for key, entry in kept.items() if head(key) in NEXT_RELOAD}
        self.of_model = self.of_model.changed({key: kept[key] for key in kept if key not in later})
        self._for_next_reload |= later
        self._sources = self._sources.with_live(kept)
        self.changed.emit()

    def add_startup_options(self, patch: Patch) -> None:
        if self._loading_has_begun:
            raise StateError("Runtime Options startup options are unavailable after loading begins")
        self.startup_options = self.startup_options | patch

    def begin_loading(self) -> None:
        self._loading_has_begun = True

    def spend_startup_options(self) -> None:
        self.startup_options = {}

    def adopt(self, config: ModelConfig, reloaded: bool) -> None:
        """A model becomes active with these settings."""
        live = self._sources.live
        earlier = config.wanted.layer
        meanwhile = [key for key in FOR_ANY_MODEL if key in live and live[key] != earlier.get(key)]
        self.of_model = config.changed({key: live[key] for key in meanwhile})
        self.options_epoch += 1
        if reloaded:
            self._for_next_reload = {}
            self.next_modelfile = None

    def count_patch(self) -> None:
        self.options_epoch += 1
        self.changed.emit()
