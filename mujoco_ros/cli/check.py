"""`mujoco-ros check`."""

import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

from mujoco_ros.arguments import split_arguments
from mujoco_ros.config import resources
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.tools.checks import Report, check
from mujoco_ros.tools.printed_config import printed_config


def _as_json(report: Report) -> dict[str, Any]:
    summary: dict[str, Any] = {"findings": list(map(dataclasses.asdict, report.findings))}
    if report.joints:
        summary["joints"] = {name: role._asdict() for name, role in report.joints.items()}
    if report.became or report.left_out:
        summary["became"] = [note._asdict() for note in report.became]
        summary["left_out"] = [note._asdict() for note in report.left_out]
    return summary


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros check",
        description="Checks a model, and a config against it.",
        epilog="Exit status: 0 no errors (warnings do not count), 1 errors, 2 unreadable.",
    )
    parser.add_argument("file", help="a model, or a config that has one")
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="name:=value",
        help="as for `run`: model.xacro_args.sim:=true",
    )
    parser.add_argument("--config", help="config files, comma-separated")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true")
    output.add_argument(
        "--print-config", action="store_true", help="print what its Gazebo tags become, as a config"
    )
    given = parser.parse_intermixed_args(arguments)
    settings = split_arguments(given.settings)[0]
    config = ",".join(filter(None, [given.config, settings.pop("config", "")])) or None
    if given.print_config:
        print(printed_config(resources.resolve(given.file, Path.cwd()), config, settings), end="")
        return 0
    try:
        report = check(resources.resolve(given.file, Path.cwd()), config, settings)
    except MujocoRosError as error:
        if given.json:
            print(json.dumps({"ok": False, "unreadable": str(error), "findings": []}))
        raise
    findings = report.findings
    errors = sum(finding.severity == "error" for finding in findings)
    warnings = sum(finding.severity == "warning" for finding in findings)
    if given.json:
        print(json.dumps({"ok": not errors} | _as_json(report)))
    else:
        for name, role in report.joints.items():
            print(f"joint '{name}': {role.kind}, as {role.reason}")
        for note in report.became:
            print(f"{note.tag} became {note.text}")
        print(*findings, f"{given.file}: {errors} error(s), {warnings} warning(s)", sep="\n")
    return 1 if errors else 0
