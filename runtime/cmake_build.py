"""Configures, builds and installs one CMake project."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def install(
    source: Path,
    build: Path,
    prefix: Path,
    options: dict[str, str],
    env: dict[str, str] | None = None,
) -> None:
    """Progress goes to stderr."""
    options = {"CMAKE_INSTALL_PREFIX": str(prefix), "Python3_EXECUTABLE": sys.executable, **options}
    options["CMAKE_INSTALL_MESSAGE"] = "NEVER"
    configure = ["cmake", "--no-warn-unused-cli", "-Wno-dev", "-S", str(source), "-B", str(build)]
    configure += ["--log-level=WARNING", *(f"-D{name}={value}" for name, value in options.items())]
    if shutil.which("ninja") and not (build / "CMakeCache.txt").exists():
        configure.append("-GNinja")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    make = ["cmake", "--build", str(build), "--target", "install", "--parallel", jobs]
    for command in (configure, make):
        if subprocess.run(command, stdout=sys.stderr, env=env, check=False).returncode != 0:
            raise SystemExit(f"CMake failed for {source}; the reason is above")
