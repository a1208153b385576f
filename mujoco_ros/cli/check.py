"""`mujoco-ros check`."""

import argparse
import dataclasses
import json
from pathlib import Path

from mujoco_ros.config import resources
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.tools.checks import check


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros check",
        description="Checks a model, and a config against it.",
        epilog="Exit status: 0 no errors (warnings do not count), 1 errors, 2 unreadable.",
    )
    parser.add_argument("file", help="a model")
    parser.add_argument("--config", help="config files, comma-separated")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args(arguments)
    try:
        report = check(resources.resolve(given.file, Path.cwd()), given.config)
    except MujocoRosError as error:
        if given.json:
            print(json.dumps({"ok": False, "unreadable": str(error), "findings": []}))
        raise
    findings = report.findings
    errors = sum(finding.severity == "error" for finding in findings)
    warnings = sum(finding.severity == "warning" for finding in findings)
    if given.json:
        joints = {name: role._asdict() for name, role in report.joints.items()}
        summary = {"ok": not errors, "findings": list(map(dataclasses.asdict, findings))}
        print(json.dumps(summary | ({"joints": joints} if joints else {})))
    else:
        for name, role in report.joints.items():
            print(f"joint '{name}': {role.kind}, as {role.reason}")
        print(*findings, f"{given.file}: {errors} error(s), {warnings} warning(s)", sep="\n")
    return 1 if errors else 0
