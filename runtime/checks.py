"""What `./dev test` runs."""

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

from provision import PYTHON, ROOT, say

Command = list[str | Path]
JOBS = str(min(4, os.cpu_count() or 1))


def _cpp_files(*patterns: str) -> list[Path]:
    folders = (ROOT / "render_core", ROOT / "mujoco_ros", ROOT / "control")
    return sorted(path for top in folders for pattern in patterns for path in top.rglob(pattern))


def _cpp_tests(name: str, flags: str, only: str, source: str = "render_core") -> list[Command]:
    build = ROOT / "build" / name
    options = ["-DRENDER_CORE_TESTS=ON", f"-DPython3_EXECUTABLE={PYTHON}"]
    options += [f"-DCMAKE_CXX_FLAGS={flags}", "--log-level=WARNING", "--no-warn-unused-cli"]
    options += [f"-DCPU_PAINTER_VECTORS={'address' in flags}"]  # Once is enough, and saves time.
    # ThreadSanitizer cannot map its shadow memory under some kernels' address randomisation.
    fixed_addresses = ["setarch", "-R"] * ("thread" in flags and _can_fix_addresses())
    return [
        ["cmake", "-GNinja", "-S", source, "-B", build, *options],
        ["cmake", "--build", build, "--target", only],
        [*fixed_addresses, build / "test" / only, "--gtest_brief=1"],
    ]


def _sanitized(name: str, sanitizer: str, of_control: str) -> list[Command]:
    flags = f"-fsanitize={sanitizer} -g1"
    of_frames = _cpp_tests(name, flags, "frame_boundary_test")
    of_painter = _cpp_tests(name, flags, "cpu_painter_test")[1:]
    return of_frames + of_painter + _cpp_tests(f"{name}_control", flags, of_control, "control/test")


def _can_fix_addresses() -> bool:
    return subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0


def _clang_tidy() -> list[Command]:
    """For each build of the package's modules, on those of the sources that it compiles."""
    sources: Command = [
        path for path in _cpp_files("*.cc") if path.parent.name not in ("test", "kernels")
    ]
    # The CPU painter is compiled as one file, and its kernels are one text for every processor.
    sources += ["unity_cpu_painter", "kernels/plain.cc"]
    options = ["-quiet", "-j", JOBS, "-extra-arg=-Wno-ignored-optimization-argument"]
    databases = sorted(ROOT.glob("build/mujoco_ros/build/*/native*/compile_commands.json"))
    if not databases:
        raise SystemExit("dev: the build has left no compile_commands.json for clang-tidy")
    return [
        ["run-clang-tidy.py", *options, "-p", database.parent, *sources] for database in databases
    ]


def _steps() -> dict[str, list[Command]]:
    return {
        "format": [
            ["ruff", "format", "--check", "."],
            ["clang-format", "--dry-run", "--Werror", *_cpp_files("*.cc", "*.h")],
        ],
        "lint": [["ruff", "check", "."], ["lint-imports", "--no-cache"]],
        "types": [["mypy"]],
        "clang-tidy": _clang_tidy(),
        "C++ tests": _cpp_tests("render_core", "", "render_core_test"),
        "ThreadSanitizer": _sanitized("tsan", "thread", "turn_test"),
        "AddressSanitizer": _sanitized("asan", "address", "control_test"),
    }


def _passes(name: str, commands: list[Command], env: dict[str, str], log: IO[str] | None) -> bool:
    """The commands write to `log`, or else to the terminal."""
    start = time.monotonic()
    runs = (subprocess.run(one, cwd=ROOT, env=env, stdout=log, stderr=log) for one in commands)
    passed = all(run.returncode == 0 for run in runs)
    say(f"{name}: {'ok' if passed else 'FAILED'} ({time.monotonic() - start:.0f} s)")
    return passed


def _check_quietly(name: str, commands: list[Command], env: dict[str, str]) -> str | None:
    """Returns its output if it has failed."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        if _passes(name, commands, env, log):
            return None
        log.seek(0)
        return log.read()


def run_all(env: dict[str, str], pytest_options: list[str]) -> int:
    """Runs every step, whichever fail, and returns an exit status."""
    if pytest_options:
        return subprocess.run(["pytest", *pytest_options], cwd=ROOT, env=env).returncode
    # The Python tests often wait, so the other steps run beside them, one after the other.
    with ThreadPoolExecutor(1) as beside:
        checks = {
            name: beside.submit(_check_quietly, name, commands, env)
            for name, commands in _steps().items()
        }
        tests_pass = _passes("Python tests", [["pytest", "-n", JOBS]], env, None)
    failed = [] if tests_pass else ["Python tests"]
    for name, check in checks.items():
        if (output := check.result()) is not None:
            failed.append(name)
            say(f"the output of {name}:\n{output}")
    if env["MUJOCO_ROS_RUNTIME"] == "none":
        say("not run, for want of ROS: the tests under test/ros (node, topics, services, plugins)")
    if failed:
        say(f"failed: {', '.join(failed)}")
    return 1 if failed else 0
