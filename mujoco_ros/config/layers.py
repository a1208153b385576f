"""Each source of settings as a flat layer of dotted keys, and the rule that later layers win."""

import fnmatch
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.config.options import SHORT_NAMES
from mujoco_ros.config.values import BETWEEN_NAMES, as_list, show
from mujoco_ros.config.yaml_file import YamlReader
from mujoco_ros.errors import ConfigError

YAML_SUFFIXES = (".yaml", ".yml")
ENTITIES = "entities"
SCENARIO = "scenario"
PLUGINS = "MujocoPlugins"
PLUGIN_NAMES = f"{PLUGINS}.names"
_CHOICES = tuple(f"{SCENARIO}.{part}" for part in ("action", "success", "failure"))
_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


@dataclass(frozen=True)
class Entry:
    """A value as it was given. `origin` names its file; relative paths start from `folder`.

    One that is `implied` is not the user's: it is a default, or comes from a model's tags.
    `section` is what stands before its key in that file.
    """

    value: Any
    origin: str
    folder: Path
    implied: bool = False
    section: str = ""

    def place(self, key: str) -> str:
        return f"{self.origin}: {self.section}{key}" if self.origin else f"{self.section}{key}"


Layer = dict[str, Entry]


def is_ros_own(key: str) -> bool:
    return key.partition(".")[0] in _ROS_OWN


def below(layer: Layer, section: str) -> Layer:
    prefix = section + "."
    return {
        key.removeprefix(prefix): entry for key, entry in layer.items() if key.startswith(prefix)
    }


def implied(layer: Layer) -> Layer:
    return {key: replace(entry, implied=True) for key, entry in layer.items()}


def default_plugins() -> Layer:
    return implied(flatten({PLUGIN_NAMES: ["joint_states", "joint_control", "sensors"]}))


def _plugin_list(items: list[Any], where: str) -> dict[str, Any]:
    """The list form of MujocoPlugins in the form that ROS parameters can hold."""
    plugins: dict[str, Any] = {}
    for number, item in enumerate(items, start=1):
        settings = dict(item) if isinstance(item, Mapping) else {"type": item}
        if not isinstance(settings.get("type"), str):
            raise ConfigError(f"{where}{PLUGINS}: entry {number} needs a `type`")
        name = str(settings.pop("name", "") or "")
        if not name:
            stem = settings["type"].replace(":", "/").rpartition("/")[2]
            name = stem if stem not in plugins else f"{stem}_{number}"
        if name in plugins or name == "names" or "." in name:
            raise ConfigError(f"{where}{PLUGINS}: '{name}' is taken, or has a dot; set a `name`")
        plugins[name] = settings
    return {"names": list(plugins), **plugins}


def _joined(prefix: str, key: object, where: str) -> str:
    """A key below `prefix`. Its dots nest as deep as mappings would."""
    name = f"{prefix}{key}"
    if len(name) > limits.CONFIG_KEY_LENGTH:
        raise ConfigError(f"{where}{show(name)}: longer than {limits.CONFIG_KEY_LENGTH} characters")
    if name.count(".") > limits.CONFIG_DEPTH:
        raise ConfigError(f"{where}{show(name)}: nested more than {limits.CONFIG_DEPTH} deep")
    return name


def leaves(tree: Mapping[Any, Any], where: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        name = _joined(prefix, key, where)
        if not isinstance(value, Mapping):
            yield name, value
        elif value:
            yield from leaves(value, where, f"{name}.")
        else:
            yield name, None


def flatten(tree: Mapping[str, Any], origin: str = "", folder: Path | None = None) -> Layer:
    """Keys come out under their main names, without those that ROS itself owns."""
    where = f"{origin}: " if origin else ""
    layer: Layer = {}
    folder = folder or Path.cwd()
    if isinstance(tree.get(PLUGINS), list | tuple):
        tree = {**tree, PLUGINS: _plugin_list(tree[PLUGINS], where)}
        layer[PLUGINS] = Entry(None, origin, folder)  # Marks a list that replaces earlier ones.
    for key, value in leaves(tree, where):
        name = SHORT_NAMES.get(key, key)
        if name in layer:
            raise ConfigError(f"{where}{name}: duplicate key; keep one of the two")
        if not is_ros_own(name) and (name, value) != (PLUGINS, None):
            layer[name] = Entry(value, origin, folder)
    return layer


def _drop_other_choices(merged: Layer, layer: Layer) -> None:
    """A condition replaces an earlier one whole, and an action one of another kind."""
    for section in _CHOICES:
        if chosen := {key.partition(".")[0] for key in below(layer, section)} - {"hold"}:
            kept = chosen if section.endswith("action") else set()
            for key in below(merged, section):
                if key.partition(".")[0] not in kept:
                    del merged[f"{section}.{key}"]


def merge(layers: Iterable[Layer]) -> Layer:
    merged: Layer = {}
    for layer in layers:
        if PLUGINS in layer or PLUGIN_NAMES in layer:
            names = [] if PLUGINS in layer else as_list(layer[PLUGIN_NAMES].value or "")
            kept = {str(name) for name in names}
            for key in below(merged, PLUGINS):
                if key.partition(".")[0] not in kept:
                    del merged[f"{PLUGINS}.{key}"]
        _drop_other_choices(merged, layer)
        if "unpause" in layer:
            merged.pop("running", None)
        for key, entry in layer.items():
            if key != PLUGINS or entry.value is not None:
                merged[key] = entry if entry.value is not None else merged.get(key, entry)
    return merged


def _node_sections(
    tree: Mapping[str, Any], where: str, prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Each `ros__parameters`, with the pattern of the nodes that it is for."""
    if depth > limits.CONFIG_DEPTH:
        raise ConfigError(f"{where}nested more than {limits.CONFIG_DEPTH} deep")
    for key, value in tree.items():
        if key == "ros__parameters":
            yield prefix, value or {}
        elif isinstance(value, Mapping):
            pattern = _joined(f"{prefix}/", str(key).strip("/"), where)
            yield from _node_sections(value, where, pattern, depth + 1)


def _addresses(pattern: str, node: str) -> bool:
    """A bare node name counts in any namespace, as does any namespace for a node without ROS."""
    name = node.rpartition("/")[2]
    if not node.startswith("/"):
        pattern = "/" + pattern.rpartition("/")[2]
    return any(fnmatch.fnmatchcase(full, pattern) for full in (node, f"/{name}", f"//{name}"))


def sections_for(tree: dict[str, Any], node: str, origin: str) -> list[Mapping[str, Any]]:
    """The parts of a ROS parameter file that are for `node`, or all of a plain file."""
    sections = list(_node_sections(tree, f"{origin}: "))
    if not sections:
        return [tree]
    for key, value in tree.items():
        if not any(_node_sections({key: value}, f"{origin}: ")):
            raise ConfigError(f"{origin}: {key}: stands outside `ros__parameters`; move it in")
    own = [body for pattern, body in sections if not pattern or _addresses(pattern, node)]
    if not own or not all(isinstance(body, Mapping) for body in own):
        found = ", ".join(pattern for pattern, _ in sections)
        raise ConfigError(f"{origin}: no parameters for node {node}, only for {found}; use /**")
    return own


def config_files(entry: Entry | None) -> list[Path]:
    if entry is None or entry.value is None:
        return []
    names = as_list(entry.value, BETWEEN_NAMES)
    if len(names) > limits.CONFIG_FILES:
        raise ConfigError(f"{entry.place('config')}: more than {limits.CONFIG_FILES} files")
    return [paths.resolve(str(name), entry.folder) for name in names]


def _read_with_earlier(path: Path, node: str, reader: YamlReader, depth: int) -> list[Layer]:
    if depth > limits.CONFIG_FILE_DEPTH:
        raise ConfigError(
            f"{path}: config: files name each other in a circle,"
            f" or more than {limits.CONFIG_FILE_DEPTH} deep"
        )
    layers: list[Layer] = []
    for section in sections_for(reader.read(path), node, str(path)):
        layer = flatten(section, str(path), path.absolute().parent)
        for earlier in config_files(layer.pop("config", None)):
            layers += _read_with_earlier(earlier, node, reader, depth + 1)
        layers.append(layer)
    return layers


def read_file(path: Path, node: str) -> list[Layer]:
    """A file's own `config` key names files to read before it."""
    return _read_with_earlier(path, node, YamlReader(), depth=0)
