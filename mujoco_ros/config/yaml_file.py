"""Reads a YAML file into dicts, lists and text, with no guess at what type a scalar is."""

import itertools
import re
from pathlib import Path
from typing import Any

import yaml

from mujoco_ros import limits
from mujoco_ros.config import paths, yaml_size
from mujoco_ros.config.values import Bare, BareList
from mujoco_ros.errors import ConfigError


def _spelling(items: list[yaml.Node]) -> str:
    """Of a list in brackets, with a space wherever it has any."""
    pieces = [items[0].value]
    for previous, item in itertools.pairwise(items):
        is_tight = item.start_mark.index - previous.end_mark.index == 1
        pieces += ["," if is_tight else ", ", item.value]
    return f"[{''.join(pieces)}]"


class _Converter:
    """Turns the nodes of one file into dicts, lists and text."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def convert(self, node: yaml.Node, depth: int = 0) -> Any:
        if depth > limits.CONFIG_DEPTH:  # Aliases can nest deeper than the text does.
            raise ConfigError(f"{self._path}: nested more than {limits.CONFIG_DEPTH} deep")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return self._sequence(node, depth)
        if node.tag.endswith(":null"):
            return None
        return node.value if getattr(node, "style", None) else Bare(node.value)

    def _sequence(self, node: yaml.SequenceNode, depth: int) -> list[Any]:
        items = [self.convert(item, depth + 1) for item in node.value]
        if node.flow_style and items and all(isinstance(item, Bare) for item in items):
            return BareList(items, _spelling(node.value))
        return items

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        sources: list[dict[str, Any]] = []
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
                    sources.append(other)
            elif key.value in own:
                raise ConfigError(f"{place}: {key.value}: duplicate key; keep one of the two")
            else:
                own[key.value] = value
        merged: dict[str, Any] = {}
        for source in reversed(sources):  # The first that has a key wins.
            merged |= source
        return merged | own


def _explain(path: Path, error: yaml.YAMLError) -> str:
    """Quotes nothing from the file but single characters: the text may hold an admin hash."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem = re.sub(r"(alias|handle|anchor) '.*'", r"\1", error.problem or "")
        hint = "; indent with spaces" if r"'\t'" in problem else ""
        if ":\N{NO-BREAK SPACE}" in (error.problem_mark.buffer or ""):
            hint += "; the file has a no-break space after a colon, so type a plain one there"
        return f"{path}:{error.problem_mark.line + 1}: not valid YAML: {problem}{hint}"
    return f"{path}: not valid YAML: it is not UTF-8 or UTF-16 text"


class YamlReader:
    """Reads the files of one config. The limits hold for all of them together."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0
        self._size = yaml_size.Size()

    def read(self, path: Path) -> dict[str, Any]:
        content = self._content(path)
        converter = _Converter(path)
        try:
            self._size = yaml_size.measure(path, content, self._size)
            nodes = yaml.compose_all(content, yaml.SafeLoader)
            converted = (converter.convert(node) for node in nodes)
            filled = (document for document in converted if document is not None)
            documents = list(itertools.islice(filled, 2)) or [{}]
        except yaml.YAMLError as error:
            raise ConfigError(_explain(path, error)) from None
        if len(documents) > 1 or not isinstance(documents[0], dict):
            raise ConfigError(f"{path}: a config is one YAML document of `key: value` lines")
        return documents[0]

    def _content(self, path: Path) -> bytes:
        try:
            content = paths.read_bytes(path, limits.CONFIG_BYTES)
        except OSError as error:
            raise ConfigError(f"{path}: cannot read the config: {error.strerror}") from None
        self._files += 1
        self._bytes += len(content)
        if self._files > limits.CONFIG_FILES:
            raise ConfigError(
                f"{path}: config: more than {limits.CONFIG_FILES} files are read; name each once"
            )
        if self._bytes > limits.CONFIG_BYTES:
            raise ConfigError(
                f"{path}: larger than {limits.CONFIG_BYTES} bytes, with the files that name it"
            )
        return content
