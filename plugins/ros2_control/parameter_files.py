"""The user's parameter files, as the manager gets them."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from mujoco_ros import ConfigError, limits

_PARAMETERS = "ros__parameters"
# The parameters in which the controllers of mobile bases name the joints that drive them.
_WHEELS = re.compile(r"(\w+_wheels?(_command_joint)?|wheel|traction_joints?)_names?")


def _sections(node: yaml.Node, name: str = "") -> Iterator[tuple[str, yaml.MappingNode]]:
    """Each node's name, without its namespace, and its parameters."""
    for key, value in node.value:
        if isinstance(value, yaml.MappingNode):
            if key.value == _PARAMETERS:
                yield name, value
            else:
                yield from _sections(value, str(key.value).rpartition("/")[2])


class ParameterFile:
    """One YAML file. Its values keep their spelling, from which ROS tells their types."""

    def __init__(self, path: Path) -> None:
        try:
            if not path.is_file():
                raise ConfigError(f"parameters: no such file: {path}")
            limits.check_size(f"size of {path}", path.stat().st_size, limits.CONFIG_BYTES)
            self._text = path.read_text()
            root = yaml.compose(self._text, yaml.SafeLoader)
            sections = list(_sections(root)) if isinstance(root, yaml.MappingNode) else []
        except (OSError, UnicodeDecodeError, RecursionError, yaml.YAMLError) as error:
            raise ConfigError(f"parameters: cannot read {path}: {error}") from None
        if root is None or not sections:
            raise ConfigError(
                f"parameters: {path} has no `{_PARAMETERS}`; it should begin like"
                f" `controller_manager: {{{_PARAMETERS}: {{update_rate: 100}}}}`"
            )
        self.path = path
        self._root = root
        self._sections = sections

    def own_types(self) -> dict[str, str]:
        """Of the controllers that give their `type` among their parameters, as for a spawner."""
        return {
            name: value.value
            for name, parameters in self._sections
            for key, value in parameters.value
            if key.value == "type" and isinstance(value, yaml.ScalarNode)
        }

    def wheels(self) -> list[str]:
        values = [
            value
            for _, parameters in self._sections
            for key, value in parameters.value
            if _WHEELS.fullmatch(str(key.value))
        ]
        lists = [one.value if isinstance(one, yaml.SequenceNode) else [one] for one in values]
        return [str(name.value) for names in lists for name in names]

    def for_any_namespace(self) -> str:
        """Its text with `/**/` before each node's name. To ROS, `arm` alone is the node `/arm`."""
        text = self._text
        for key, _ in reversed(self._root.value):
            if not (name := str(key.value).lstrip("/")).startswith("*"):
                text = f'{text[: key.start_mark.index]}"/**/{name}"{text[key.end_mark.index :]}'
        return text
