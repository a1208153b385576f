"""Configures, builds and installs CMake projects, with a few lines of progress on stderr."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Ninja's `[12/80]` or Make's `[ 15%]`.
_PROGRESS = re.compile(r"\[ *(?P<done>\d+)(?:/(?P<total>\d+)|%)\]")
# What CMake, setuptools and compileall say when all is well.
_ROUTINE = re.compile(
    r"(-- |ninja: no work|Not searching|Install the project|Consolidate |Listing '|Compiling '"
    r"|(running|creating|writing|reading) .*(egg.info|manifest))"
)
_STEPS_WORTH_REPORTING = 10


def _jobs() -> int:
    return int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))


def side_by_side(*actions: Callable[[], object]) -> None:
    """Each build has stretches that keep one core busy, which the others fill."""
    with ThreadPoolExecutor(1 if _jobs() == 1 else len(actions) or 1) as threads:
        for outcome in [threads.submit(action) for action in actions]:
            outcome.result()


def _run(name: str, command: list[str], env: dict[str, str] | None) -> bool:
    """Shows each quarter of the progress, and all that is not routine. Says whether it worked."""
    shown = 0
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        for line in process.stdout or ():
            if progress := _PROGRESS.match(line):
                total = int(progress["total"] or 100)
                percent = 4 * int(progress["done"]) // total * 25
                if total >= _STEPS_WORTH_REPORTING and percent > shown:
                    shown = percent
                    sys.stderr.write(f"  {name}: {percent}%\n")
            elif not _ROUTINE.match(line):
                sys.stderr.write(line)
    return process.returncode == 0


def install(
    source: Path,
    build: Path,
    prefix: Path,
    options: dict[str, str],
    env: dict[str, str] | None = None,
) -> None:
    options = {"CMAKE_INSTALL_PREFIX": str(prefix), "Python3_EXECUTABLE": sys.executable, **options}
    options["CMAKE_INSTALL_MESSAGE"] = "NEVER"
    configure = ["cmake", "--no-warn-unused-cli", "-Wno-dev", "-S", str(source), "-B", str(build)]
    configure += ["--log-level=WARNING", *(f"-D{name}={value}" for name, value in options.items())]
    if shutil.which("ninja") and not (build / "CMakeCache.txt").exists():
        configure.append("-GNinja")
    make = ["cmake", "--build", str(build), "--target", "install", "--parallel", str(_jobs())]
    for command in (configure, make):
        if not _run(build.name, command, env):
            raise SystemExit(f"CMake failed for {source}; the reason is above")
