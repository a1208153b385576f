"""What a model's tags become, as a config that needs no tags."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from mujoco_ros.config import layers
from mujoco_ros.config.config import Config
from mujoco_ros.config.entities import is_for_a_robot
from mujoco_ros.core.scene import Scene
from mujoco_ros.model.description import Description
from mujoco_ros.tools.offline import loaded, sources_of


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """From dotted keys. A list of plugins stands for the keys below it."""
    tree: dict[str, Any] = {}
    for key, value in settings.items():
        *sections, last = key.split(".")
        owner, is_of_a_plugin, _ = key.partition(f"{layers.PLUGINS}.")
        if is_of_a_plugin and owner + layers.PLUGINS in settings:
            continue
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[last] = value
    return tree


def _plugins(scene: Scene, entity: str = "") -> list[dict[str, Any]]:
    """Those that have loaded: an entity's, or else the scene's own."""
    plugins = []
    for hosted in scene.host.plugins:
        if hosted.scope.entity == entity:
            entry = hosted.entry
            name = {} if entry.name == entry.type else {"name": entry.name}
            settings = hosted.settings.model_dump(mode="json", exclude_unset=True, by_alias=True)
            plugins.append({"type": entry.type, **name, **settings})
    return plugins


def _of_tags(description: Description | None, config: Config) -> dict[str, Any]:
    """The settings that stand for one robot's tags, apart from its plugins."""
    if description is None or not (description.tags.became or description.tags.left_out):
        return {}
    implied = {key: entry.value for key, entry in config.layer.items() if entry.implied}
    return {"model.gazebo": False} | {
        key: value for key, value in implied.items() if not key.startswith(layers.PLUGINS)
    }


def _of_entities(scene: Scene) -> dict[str, Any]:
    """One whose name has a dot can have no section, and keeps its tags."""
    settings = {}
    for entity in scene.parts.assembly.spawned if scene.parts.assembly else ():
        if "." not in entity.name and (own := _of_tags(entity.description, entity.config)):
            own[layers.PLUGINS] = _plugins(scene, entity.name)
            for key in filter(is_for_a_robot, own):
                settings[f"{layers.ENTITIES}.{entity.name}.{key}"] = own[key]
    return settings


def printed_config(file: Path, config: str | None, arguments: Mapping[str, str]) -> str:
    """With the plugins that a node has by default. It names the configs that it is given, and
    repeats only their plugins. Raises if the model does not load."""
    sources = replace(sources_of(file, config, arguments), defaults=layers.default_plugins())
    settings: dict[str, Any] = {"config": list(map(str, sources.files))} if sources.files else {}
    settings |= {key: entry.value for key, entry in sources.overrides.items()}
    layer = sources.merged()
    layer.pop("config", None)
    with loaded(layer) as scene:
        settings |= _of_tags(scene.parts.description, scene.config.wanted)
        settings[layers.PLUGINS] = _plugins(scene)
        settings |= _of_entities(scene)
    plain = json.loads(json.dumps(_nested(settings)))  # Without tuples, and without YAML's anchors.
    return yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, width=100)
