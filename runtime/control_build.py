"""Builds the process that hosts ros2_control's controller manager, where that is installed."""

import os
import re
import sys
from pathlib import Path

import cmake_build
import interfaces_build


def manager_version() -> tuple[int, ...] | None:
    """Of the package controller_manager, if a sourced prefix has it."""
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        manifest = Path(prefix, "share/controller_manager/package.xml")
        if manifest.is_file() and (found := re.search(r"<version>([\d.]+)", manifest.read_text())):
            return tuple(map(int, found[1].split(".")))
    return None


def install(source: Path, build: Path, prefix: Path, options: dict[str, str]) -> None:
    """All else works without it, so a release that it does not compile with fails no build."""
    if (version := manager_version()) is None:
        print("No controller_manager found: building without ros2_control", file=sys.stderr)
        return
    try:
        cmake_build.install(source, build, prefix, options, interfaces_build.environment())
    except SystemExit:
        print(
            f"Building without ros2_control: control/ does not compile with controller_manager"
            f" {'.'.join(map(str, version))}. It is written for 4.46; upgrade an older one",
            file=sys.stderr,
        )
