"""setuptools, with the ROS interface generators as build requirements where wheels of them exist.

An isolated build cannot see a sourced ROS, and a wheel has to hold the built interfaces.
"""

from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403

_WHERE = 'sys_platform == "linux" and platform_machine == "x86_64" and python_version < "3.14"'


def embedded_runtime() -> list[str]:
    lines = Path(__file__).with_name("jazzy-wheels.txt").read_text().splitlines()
    return [f"{line}; {_WHERE}" for line in lines if line and not line.startswith("#")]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:  # type: ignore[no-redef,unused-ignore]
    generators = [*embedded_runtime(), "catkin_pkg", "empy==3.3.4", "pyyaml"]
    return [*build_meta.get_requires_for_build_wheel(config_settings), *generators]
