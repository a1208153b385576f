"""What a robot's Gazebo tags have become."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Tags:
    """`settings` is a config as nested mappings, and `plugins` has each plugin's by its name, with
    its `type`. `became` and `warnings` have one line for each tag."""

    settings: dict[str, Any] = field(default_factory=dict)
    plugins: dict[str, dict[str, Any]] = field(default_factory=dict)
    became: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
