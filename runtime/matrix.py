"""Runs the Python tests on other versions, each in a copy of the checkout under build/matrix."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from provision import ROOT, say


@dataclass(frozen=True)
class Variant:
    python: str = ""  # Empty: the one that runs this.
    pins: tuple[str, ...] = ()
    extra: str = ""
    wheels: str = "jazzy"


VARIANTS = {
    "oldest": Variant(python="3.10", pins=("mujoco==3.14.0",)),
    "kilted": Variant(wheels="kilted"),
    "usd": Variant(pins=("mujoco==4.1.0",), extra="mujoco[usd]"),
}


def _python(version: str) -> str | None:
    if not version:
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    found = sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    return str(found[-1]) if found else shutil.which(f"python{version}")


def _copy_checkout(target: Path) -> None:
    """What is installed and built in the copy stays, for the next run."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    names = set(subprocess.check_output(listing, cwd=ROOT, text=True).splitlines())
    manifest = target / "copied.txt"
    for stale in set(manifest.read_text().splitlines() if manifest.exists() else ()) - names:
        (target / stale).unlink(missing_ok=True)
    for name in names:
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, target / name)
    manifest.write_text("\n".join(names))


def _run_variant(name: str, variant: Variant, pytest_options: list[str]) -> str:
    if (python := _python(variant.python)) is None:
        return f"not run: install Python {variant.python}"
    copy = ROOT / "build" / "matrix" / name
    _copy_checkout(copy)
    (copy / "pins.txt").write_text("\n".join(variant.pins))
    with (copy / "runtime" / "requirements.txt").open("a") as requirements:
        requirements.write(f"{variant.extra}\n")
    env = dict(os.environ, MUJOCO_ROS_WHEELS=variant.wheels, MUJOCO_ROS_RUNTIME="embedded")
    env["MUJOCO_ROS_CONSTRAINTS"] = str(copy / "pins.txt")
    command = [python, "runtime/dev.py", "test", "-q", "-n", "auto", *pytest_options]
    return "FAILED" if subprocess.run(command, cwd=copy, env=env).returncode else "ok"


def run(arguments: list[str]) -> int:
    """Arguments that name no variant go to pytest."""
    names = [name for name in VARIANTS if name in arguments] or list(VARIANTS)
    options = [argument for argument in arguments if argument not in VARIANTS]
    outcomes = {name: _run_variant(name, VARIANTS[name], options) for name in names}
    for name, outcome in outcomes.items():
        say(f"{name}: {outcome}")
    return int(any(outcome != "ok" for outcome in outcomes.values()))
