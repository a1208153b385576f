"""Reads a YAML file into dicts, lists and text, with no guess at what type a scalar is."""

import re
from pathlib import Path
from typing import Any

import yaml

from mujoco_ros import limits
from mujoco_ros.config.values import Bare
from mujoco_ros.errors import ConfigError


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = 0

    def convert(self, node: yaml.Node, depth: int = 0) -> Any:
        self._values += 1  # Aliases count each time that they are used.
        if self._values > limits.CONFIG_VALUES:
            raise ConfigError(f"{self._path}: more than {limits.CONFIG_VALUES} values")
        if depth > limits.CONFIG_DEPTH:
            raise ConfigError(f"{self._path}: nested more than {limits.CONFIG_DEPTH} deep")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        if node.tag.endswith(":null"):
            return None
        return node.value if getattr(node, "style", None) else Bare(node.value)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, child in node.value:
            place = f"{self._path}:{key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise ConfigError(f"{place}: a key must be a name")
            value = self.convert(child, depth + 1)
            if key.tag.endswith(":merge"):
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise ConfigError(f"{place}: << merges mappings only")
                    merged = other | merged
            elif key.value in own:
                raise ConfigError(f"{place}: {key.value}: duplicate key; keep one of the two")
            else:
                own[key.value] = value
        return merged | own


def _explain(path: Path, error: yaml.YAMLError) -> str:
    """Quotes nothing from the file but single characters: the text may hold an admin hash."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem = re.sub(r"(alias|handle|anchor) '.*'", r"\1", error.problem or "")
        hint = "; indent with spaces" if r"'\t'" in problem else ""
        return f"{path}:{error.problem_mark.line + 1}: not valid YAML: {problem}{hint}"
    return f"{path}: not valid YAML: it is not UTF-8 or UTF-16 text"


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the config: {error.strerror}") from None
    if len(content) > limits.CONFIG_BYTES:
        raise ConfigError(f"{path}: larger than {limits.CONFIG_BYTES} bytes")
    reader = _Reader(path)
    try:
        documents = [reader.convert(node) for node in yaml.compose_all(content, yaml.SafeLoader)]
    except yaml.YAMLError as error:
        raise ConfigError(_explain(path, error)) from None
    except RecursionError:
        raise ConfigError(f"{path}: nested more than {limits.CONFIG_DEPTH} deep") from None
    documents = [document for document in documents if document is not None] or [{}]
    if len(documents) > 1 or not isinstance(documents[0], dict):
        raise ConfigError(f"{path}: a config is one YAML document of `key: value` lines")
    return documents[0]
