"""Names from a model as parts of topic names."""

import re
from collections.abc import Iterable

from mujoco_ros.errors import ConfigError


def topic_part(name: str) -> str:
    """What ROS forbids becomes `_`, and a leading digit gets an `n`: `_` would hide the topic."""
    tokens = [re.sub(r"[^A-Za-z0-9_]", "_", token) or "_" for token in name.split("/")]
    return "/".join(f"n{token}" if token[0].isdigit() else token for token in tokens)


def check_distinct(topics: Iterable[tuple[str, str]]) -> None:
    """Takes pairs of a topic and a description of what publishes it."""
    owners: dict[str, str] = {}
    for topic, owner in topics:
        if topic in owners:
            raise ConfigError(f"{owners[topic]} and {owner} both need topic {topic}; rename one")
        owners[topic] = owner
