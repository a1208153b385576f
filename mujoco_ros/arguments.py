"""Reads the `name:=value` arguments of `mujoco-ros run` and of the launch file.

The launch file imports this under ROS's own Python, so it needs the standard library only.
Values stay text; the setting that they are for decides what type they have.
"""

import difflib
from collections.abc import Mapping
from typing import Any

from mujoco_ros.argument_names import ALL_NAMES, is_argument
from mujoco_ros.errors import ConfigError, nearest

_ADMIN_HASH_REFUSAL = "admin_hash: every user can read a command line; use admin_hash_file"
_MODEL_SOURCES = {"modelfile", "config", "model.topic"}
_MODEL_NAMES_ELSEWHERE = ("model", "world")  # What other launch files call their model or scene.


def _is_given(name: str, value: str) -> bool:
    """An empty value stands for the default, but to xacro it is a value like any other."""
    return bool(value) or name.startswith("model.xacro_args.")


def split_arguments(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The server's own `name:=value` arguments on a command line, and those for ROS."""
    own: dict[str, str] = {}
    ros: list[str] = []
    for_ros = False
    for argument in arguments:
        if for_ros or argument == "--ros-args":
            ros.append(argument)
            for_ros = argument != "--"
            continue
        name, assigned, value = argument.partition(":=")
        if name.startswith("admin_hash") and name != "admin_hash_file":
            raise ConfigError(_ADMIN_HASH_REFUSAL)
        if not assigned:
            raise ConfigError(
                f"{argument}: arguments have the form name:=value, as in modelfile:=robot.urdf;"
                " those for ROS follow --ros-args"
            )
        if not is_argument(name) and name != "use_sim_time":
            raise ConfigError(
                f"{name}: no such argument; the nearest are {nearest(name, ALL_NAMES, 3)}"
                " `mujoco-ros run --help` lists them all"
            )
        if _is_given(name, value):
            own[name] = value
    return own, ros


def pick_launch_arguments(configurations: Mapping[str, Any]) -> tuple[dict[str, str], list[str]]:
    """The server's own among a launch's configurations, and warnings of likely mistakes.

    The configurations also hold the arguments of every launch file that includes ours, so an
    unknown name is no error.
    """
    if configurations.get("admin_hash"):
        raise ConfigError(_ADMIN_HASH_REFUSAL)
    own = {
        name: value
        for name, value in configurations.items()
        if is_argument(name) and _is_given(name, value)
    }
    warnings = []
    for name, value in configurations.items():
        if is_argument(name) or not value:
            continue
        meant = _name_meant(name)
        if name in _MODEL_NAMES_ELSEWHERE and _MODEL_SOURCES.isdisjoint(own):
            meant = "modelfile"
        if meant:
            warnings.append(
                f"{name}: mujoco_server has no such argument and ignores it; did you mean {meant}?"
            )
    return own, warnings


def _is_misspelling(given: str, known: str) -> bool:
    """A word more or less, as in `use_namespace`, makes another name."""
    likeness = difflib.SequenceMatcher(None, given.lower(), known.lower()).ratio()
    return likeness >= 0.8 and abs(len(given) - len(known)) <= 2


def _resembles(given: str, known: str) -> bool:
    """Whether it is a misspelling, or a dotted name that begins with a section of `known`."""
    if _is_misspelling(given, known):
        return True
    section, dot, _ = given.partition(".")
    known_sections = known.split(".")[:-1]
    return bool(dot) and any(_is_misspelling(section, other) for other in known_sections)


def _name_meant(name: str) -> str:
    """The argument that `name` resembles most, or nothing if it resembles none."""
    if name == "MujocoPlugins":
        return "MujocoPlugins.names"
    alike = [known for known in ALL_NAMES if _resembles(name, known)]
    ranked = difflib.get_close_matches(name, alike, n=1, cutoff=0.0)
    return ranked[0] if ranked else ""
