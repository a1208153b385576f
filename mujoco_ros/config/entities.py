"""The settings of one entity: a section of `entities`, or what a spawn brings."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from mujoco_ros import limits
from mujoco_ros.config import layers, schema
from mujoco_ros.config.config import Config, Sources
from mujoco_ros.config.layers import ENTITIES, PLUGINS, SCENARIO, Entry, Layer
from mujoco_ros.config.options import OPTIONS
from mujoco_ros.config.randomize import RANDOMIZE
from mujoco_ros.config.schema import Section
from mujoco_ros.config.settings import Positive, Settings
from mujoco_ros.errors import ConfigError, MujocoRosError, nearest

NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_SHAPES = ("box", "sphere", "cylinder", "mesh")
OF_A_ROBOT = (
    *("config", "modelfile", "model", "keyframe", "cam_config", PLUGINS),
    *("initial_joint_positions", "initial_joint_velocities"),
)
_OF_THE_SCENE = ("model.world", "model.topic")
_INHERITED = ("model.package_paths", "model.drives")
_Share = Annotated[float, Field(ge=0, le=1)]


def _namespace(text: str) -> str:
    if not NAMESPACE.fullmatch(text.rstrip("/")):
        raise ValueError("must be a ROS namespace: letters, digits and `_`, with no digit first")
    return text.strip("/")


class EntitySettings(Section):
    """What an entity has beyond the settings of a robot alone."""

    namespace: Annotated[str, AfterValidator(_namespace)] = Field(
        "", description="Goes before its topics and its TF frames."
    )
    box: tuple[Positive, Positive, Positive] | None = Field(
        None, description="In place of a `modelfile`: a box with these full sizes, m."
    )
    sphere: Positive | None = Field(None, description="Or a sphere of this diameter.")
    cylinder: tuple[Positive, Positive] | None = Field(
        None, description="Or an upright cylinder: its diameter and its height."
    )
    mesh: Path | None = Field(None, description="Or a mesh file: STL, OBJ or COLLADA.")
    mass: Positive | None = Field(None, description="Of such a shape, kg; as of water if unset.")
    rgba: tuple[_Share, _Share, _Share, _Share] | None = Field(None, description="Its colour.")

    @property
    def shapes(self) -> list[str]:
        return [shape for shape in _SHAPES if getattr(self, shape) is not None]

    @model_validator(mode="after")
    def _check(self) -> "EntitySettings":
        if not self.shapes and (self.mass or self.rgba):
            raise ValueError("`mass` and `rgba` are for a box, a sphere, a cylinder or a mesh")
        return self


@dataclass(frozen=True)
class EntityConfig:
    """`config` is that of a robot alone. `left_out` has the keys of a reused config that concern a
    whole scene."""

    own: EntitySettings
    config: Config
    left_out: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        """The keys that give it a model."""
        return [*self.own.shapes, *(["modelfile"] if self.config.settings.modelfile else [])]


@contextlib.contextmanager
def placed(place: str) -> Iterator[None]:
    """Puts `place` before the message of an error that does not name it yet."""
    try:
        yield
    except MujocoRosError as error:
        if place.rpartition(": ")[2] not in str(error):
            error.args = (*error.args[:-1], f"{place}: {error}")
        raise


def _with_plugins_spread(section: Layer) -> list[Layer]:
    """A list of plugins becomes dotted keys, as it does at the top of a config."""
    listed = section.get(PLUGINS)
    if listed is None or not isinstance(listed.value, list | tuple):
        return [section]
    spread = layers.flatten({PLUGINS: listed.value}, "", listed.folder)
    spread = {key: replace(listed, value=entry.value) for key, entry in spread.items()}
    return [spread, {key: entry for key, entry in section.items() if key != PLUGINS}]


def is_for_a_robot(key: str) -> bool:
    return key.partition(".")[0] in OF_A_ROBOT and key not in _OF_THE_SCENE


def _check_keys(section: Layer, reused: Layer) -> list[str]:
    """Returns those of `reused` that concern a whole scene."""
    valid = (*OF_A_ROBOT, *EntitySettings.model_fields)
    of_scenes = {*Settings.model_fields, *OPTIONS, "admin_hash", "options_epoch"}
    of_scenes |= {RANDOMIZE, SCENARIO}
    left_out = []
    for key, entry in (reused | section).items():
        head = key.partition(".")[0]
        if is_for_a_robot(key) or head in EntitySettings.model_fields:
            continue
        if head == ENTITIES:
            raise ConfigError(f"{entry.place(key)}: an entity cannot have entities of its own")
        if head not in of_scenes:
            raise ConfigError(
                f"{entry.place(key)}: no such setting; the nearest are {nearest(head, valid, 5)}"
            )
        if key in section:
            raise ConfigError(f"{entry.place(key)}: is for the whole scene; move it to the top")
        left_out.append(key)
    return left_out


def _unless_shared(reused: Layer, scene: Config) -> Layer:
    """Without what the scene says too: that is not left out."""
    return {
        key: entry
        for key, entry in reused.items()
        if key not in scene.layer or key == "entities" or scene.layer[key].value != entry.value
    }


def _defaults(scene: Config, namespace: str) -> list[Layer]:
    inherited = {key: scene.layer[key] for key in _INHERITED if key in scene.layer}
    return [layers.default_plugins() if namespace else {}, inherited]


def read_section(
    section: Layer, scene: Config, namespace: str = "", needs_model: bool = True
) -> EntityConfig:
    """`namespace`, if given, wins over the section's."""
    files = layers.config_files(section.get("config"))
    reused = [layer for path in files for layer in layers.read_file(path, Sources.node)]
    left_out = _check_keys(section, _unless_shared(layers.merge(reused), scene))
    written = _with_plugins_spread(section)
    merged = layers.merge([*reused, *written])
    fields = EntitySettings.model_fields
    own_keys = {key: entry for key, entry in merged.items() if key.partition(".")[0] in fields}
    if namespace:
        own_keys |= layers.flatten({"namespace": namespace})
    own = schema.build(EntitySettings, own_keys)
    whole = layers.merge([*_defaults(scene, own.namespace), *reused, *written])
    config = Config.of({key: entry for key, entry in whole.items() if is_for_a_robot(key)})
    entity = EntityConfig(own, config, tuple(left_out))
    if len(entity.models) > 1 or (needs_model and not entity.models):
        found = f"has {' and '.join(entity.models) or 'no model'}"
        raise ConfigError(f"{found}; give one of modelfile, {', '.join(_SHAPES)}")
    return entity


def for_a_model(scene: Config, namespace: str) -> EntityConfig:
    """That of an entity which is given as a model alone."""
    own = EntitySettings.model_validate({"namespace": namespace})
    return EntityConfig(own, Config.of(layers.merge(_defaults(scene, own.namespace))))


def section_of(given: Path | Mapping[str, Any]) -> Layer:
    """From a YAML file, which may be a robot's whole config, or from a mapping."""
    if isinstance(given, Path):
        return {"config": Entry([str(given)], "", Path.cwd())}
    return {
        key: Entry(value, "", Path.cwd())
        for key, value in layers.leaves(given, "")
        if value is not None
    }


def _sections(config: Config) -> dict[str, Layer]:
    if (whole := config.layer.get(ENTITIES)) is not None and whole.value is not None:
        raise ConfigError(f"{whole.place(ENTITIES)}: must have a section for each entity's name")
    sections: dict[str, Layer] = {}
    for key, entry in layers.below(config.layer, ENTITIES).items():
        name, _, rest = key.partition(".")
        if not rest and entry.value is not None:
            raise ConfigError(
                f"{entry.place(f'{ENTITIES}.{name}')}: is a section; give the keys below it,"
                " as in {modelfile: robot.urdf}"
            )
        own = {rest: replace(entry, section=f"{ENTITIES}.{name}.")} if rest else {}
        sections.setdefault(name, {}).update(own)
    return sections


def as_written(config: Config) -> dict[str, Any]:
    """The values below `entities` by their dotted keys, those of lists of plugins too."""
    return {
        f"{ENTITIES}.{name}.{key}": entry.value
        for name, section in _sections(config).items()
        for key, entry in layers.merge(_with_plugins_spread(section)).items()
    }


def entity_names(config: Config) -> list[str]:
    return list(_sections(config))


def configured_entities(config: Config, members: Mapping[str, str]) -> dict[str, EntityConfig]:
    """Those of `entities`, by name. `members` get their models from an SDF world, and have these
    namespaces unless their sections give others."""
    sections = _sections(config)
    if len(sections) > limits.SPAWNED_AT_ONCE:
        raise ConfigError(f"{config.place(ENTITIES)}: more than {limits.SPAWNED_AT_ONCE} entities")
    entities = {}
    for name, section in sections.items():
        with placed(config.place(f"{ENTITIES}.{name}")):
            usual = layers.flatten({"namespace": members[name]}) if members.get(name) else {}
            entities[name] = read_section(usual | section, config, needs_model=name not in members)
    return entities
