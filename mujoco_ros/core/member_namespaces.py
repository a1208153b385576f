"""Keeps apart the robots of one SDF world whose drives would have the same topics.

Gazebo puts a model's name into its default topics. A robot that is alone does without that here.
"""

import collections
import re
from collections.abc import Sequence

from mujoco_ros.config.config import Config
from mujoco_ros.model.document import Member
from mujoco_ros.model.tagged import read_tags
from mujoco_ros.plugin.registry import check_plugin

_TOPIC_KEYS = ("cmd_vel_topic", "odom_topic", "true_odometry.base.topic")


def _drive_topics(member: Member, config: Config) -> set[str]:
    plugins = read_tags(member.document, config, check_plugin).plugins.values()
    return {plugin[key] for plugin in plugins for key in _TOPIC_KEYS if key in plugin}


def _as_namespace(name: str) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", name)
    return f"n{word}" if word[:1].isdigit() else word


def namespaces(members: Sequence[Member], config: Config) -> dict[str, str]:
    """By member: its name if it shares a topic with another, and else none."""
    topics = [_drive_topics(member, config) for member in members]
    users = collections.Counter(topic for own in topics for topic in own)
    return {
        member.name: _as_namespace(member.name) if any(users[topic] > 1 for topic in own) else ""
        for member, own in zip(members, topics, strict=True)
    }
