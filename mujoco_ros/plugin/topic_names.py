"""Names from a model as parts of topic names."""

import re
from collections.abc import Iterable

from mujoco_ros.errors import ConfigError
from mujoco_ros.model.scope import Scope

_OF_ALL = ("/tf", "/tf_static", "/clock")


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


def in_scope(scope: Scope, topic: str) -> str:
    """An entity's namespace also goes before an absolute name, as its file knows of no other robot.
    Under `~`, one without a namespace has its name there."""
    if not scope.entity or topic in _OF_ALL:
        return topic
    if topic.startswith("~"):
        return f"~/{scope.namespace or topic_part(scope.entity)}{topic[1:]}"
    if not scope.namespace or topic.lstrip("/").startswith(f"{scope.namespace}/"):
        return topic
    return f"/{scope.namespace}{topic}" if topic.startswith("/") else f"{scope.namespace}/{topic}"


class SharedTopicError(ConfigError):
    """Two robots would use one topic."""


class TopicUsers:
    """Which entities use a topic, a service or an action. The scene counts as one, named ``."""

    def __init__(self) -> None:
        self._users: dict[str, list[str]] = {}

    def add(self, topic: str, entity: str, may_share_with_scene: bool) -> None:
        users = self._users.setdefault(topic.lstrip("/"), [])
        for other in () if topic in _OF_ALL else set(users) - {entity}:
            if (other and entity) or not may_share_with_scene:
                owners = (f"entity '{name}'" if name else "the scene" for name in (other, entity))
                raise SharedTopicError(
                    f"{' and '.join(owners)} would both use {topic};"
                    " give each entity a `namespace` of its own"
                )
        users.append(entity)

    def remove(self, topic: str, entity: str) -> None:
        users = self._users[topic.lstrip("/")]
        users.remove(entity)
        if not users:
            del self._users[topic.lstrip("/")]
