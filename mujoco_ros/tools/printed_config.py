"""What a model's tags become, as a config that needs no tags."""

import json
from pathlib import Path
from typing import Any

import yaml

from mujoco_ros.config import layers
from mujoco_ros.config.config import Sources
from mujoco_ros.core.scene import Scene
from mujoco_ros.model.source import ModelSource
from mujoco_ros.tools.offline import loaded


def _nest(tree: dict[str, Any], path: list[str], value: Any) -> None:
    for key in path[:-1]:
        tree = tree.setdefault(key, {})
    tree[path[-1]] = value


def _plugins(scene: Scene) -> list[dict[str, Any]]:
    """Those that have loaded, without an entity's own."""
    plugins = []
    for hosted in scene.host.plugins:
        if not hosted.scope.entity:
            entry = hosted.entry
            name = {} if entry.name == entry.type else {"name": entry.name}
            settings = hosted.settings.model_dump(mode="json", exclude_unset=True, by_alias=True)
            plugins.append({"type": entry.type, **name, **settings})
    return plugins


def printed_config(file: Path, config: str | None) -> str:
    """With the plugins that a node has by default. It names `config`, and repeats only the plugins
    of that. Raises if the model does not load."""
    ModelSource(file).require_file()
    sources = Sources.from_argument(config)
    tree: dict[str, Any] = {"config": list(map(str, sources.files))} if sources.files else {}
    tree["modelfile"] = str(file.absolute())
    layer = layers.merge([layers.default_plugins(), sources.merged(), layers.flatten(tree)])
    layer.pop("config", None)
    with loaded(layer) as scene:
        description = scene.parts.description
        if description and (description.tags.became or description.tags.left_out):
            tree["model"] = {"gazebo": False}
        for key, entry in scene.config.wanted.layer.items():
            if entry.implied and not key.startswith(layers.PLUGINS):
                _nest(tree, key.split("."), entry.value)
        tree[layers.PLUGINS] = _plugins(scene)
    plain = json.loads(json.dumps(tree))  # Without tuples, and without YAML's anchors.
    return yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, width=100)
