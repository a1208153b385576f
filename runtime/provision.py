"""Brings a checkout from nothing to a built workspace. Each part is redone only when its inputs
have changed. Standard library only: this runs before anything is installed."""

import fcntl
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from control_build import manager_version

ROOT = Path(__file__).resolve().parents[1]
RUNTIME = ROOT / "runtime"
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"

SYSTEM_PACKAGES = ["g++", "cmake", "ninja-build", "libegl1", "libegl-mesa0", "libgl1-mesa-dri"]
SYSTEM_PACKAGES += ["libgl1", "libopengl0", "libglfw3"]
TEST_SYSTEM_PACKAGES = ["git", "libgtest-dev", "libosmesa6", "xvfb", "xdotool", "libxcursor1"]
if Path("/etc/dpkg/origins/debian").exists() and not Path("/etc/dpkg/origins/ubuntu").exists():
    TEST_SYSTEM_PACKAGES += ["chromium"]  # Ubuntu has it only as a snap.
NATIVE_SOURCES = ["CMakeLists.txt", "setup.py", "package.xml", "mujoco_ros_msgs", "render_core"]
NATIVE_SOURCES += ["mujoco_ros/ros/wire/native", "mujoco_ros/world/native", "control"]


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    status = subprocess.run(
        command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False
    ).returncode
    if status != 0:
        raise SystemExit(f"dev: `{' '.join(map(str, command[:4]))} ...` failed; see above")


def ros_source() -> str:
    """`sourced`, `embedded` or `none`. MUJOCO_ROS_RUNTIME overrides the choice."""
    if chosen := os.environ.get("MUJOCO_ROS_RUNTIME"):
        return chosen
    if os.environ.get("ROS_DISTRO") and importlib.util.find_spec("rclpy"):
        return "sourced"
    has_wheels = platform.machine() == "x86_64" and sys.version_info < (3, 14)
    return "embedded" if has_wheels else "none"


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for top in paths:
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if path.is_file():
                digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def _once(stamp: Path, inputs: str, action: Callable[[], None]) -> None:
    if not stamp.exists() or stamp.read_text() != inputs:
        stamp.unlink(missing_ok=True)
        action()
        stamp.write_text(inputs)


def _install_system_packages(packages: list[str]) -> None:
    if not shutil.which("dpkg-query"):
        return
    headers = Path(sysconfig.get_path("include"), "Python.h")
    if not headers.exists() or not importlib.util.find_spec("ensurepip"):
        packages = [*packages, "python3-dev", "python3-venv"]
    query = ["dpkg-query", "-W", "-f=${db:Status-Status} ${Package}\n", *packages]
    known = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    if missing := [name for name in packages if f"installed {name}" not in known]:
        say(f"installing system packages: {' '.join(missing)}")
        root = [] if os.geteuid() == 0 else ["sudo"]
        if root and not shutil.which("sudo"):
            raise SystemExit(f"dev: as root, run: apt-get install {' '.join(missing)}")
        apt = [*root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *missing)


def _create_venv(ros: str) -> None:
    say("creating .venv")
    for folder in (VENV, ROOT / "build", ROOT / "install"):
        shutil.rmtree(folder, ignore_errors=True)
    run(sys.executable, "-m", "venv", *["--system-site-packages"] * (ros == "sourced"), VENV)
    (VENV / "COLCON_IGNORE").touch()
    if sys.version_info < (3, 11):  # Its pip takes hours to resolve the requirements.
        run(PYTHON, "-m", "pip", "install", "pip>=23.2")


def _pip(requirements: Path, *options: str | Path) -> None:
    say(f"installing {requirements.name}")
    run(PYTHON, "-m", "pip", "install", "--no-compile", *options, "-r", requirements)


def _install_python_packages(ros: str, for_tests: bool) -> None:
    # Beside a sourced ROS, the system's own versions (NumPy above all) must be able to stay.
    pins = Path(os.environ.get("MUJOCO_ROS_CONSTRAINTS") or RUNTIME / "constraints.txt")
    pinned = ros != "sourced" and (sys.version_info >= (3, 11) or pins.parent != RUNTIME)
    lists = {RUNTIME / "requirements.txt": ["-c", str(pins)] * pinned}
    if ros == "sourced" and importlib.util.find_spec(
        "numpy"
    ):  # The newest OpenCV would replace it.
        lists[RUNTIME / "requirements.txt"] = [f"numpy=={importlib.metadata.version('numpy')}"]
    if for_tests:
        lists[RUNTIME / "requirements-test.txt"] = ["-c", str(pins)] * pinned
    if ros == "embedded":
        lists[RUNTIME / f"{os.environ.get('MUJOCO_ROS_WHEELS', 'jazzy')}-wheels.txt"] = [
            "--no-deps"
        ]
    for path, options in lists.items():
        _once(VENV / f"{path.stem}.stamp", _digest([path, pins]), partial(_pip, path, *options))
    if ros == "embedded":
        build = partial(run, PYTHON, RUNTIME / "interfaces_build.py", env=_tool_environment(ros))
        _once(VENV / "interfaces.stamp", _digest([RUNTIME / "interfaces"]), build)


def _prepend(env: dict[str, str], name: str, *paths: Path) -> None:
    env[name] = os.pathsep.join(filter(None, [*map(str, paths), env.get(name)]))


def _tool_environment(ros: str) -> dict[str, str]:
    env = dict(os.environ, VIRTUAL_ENV=str(VENV), MUJOCO_ROS_RUNTIME=ros)
    # Many images set this. Every process would then compile NumPy, ROS and the rest anew.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    _prepend(env, "PATH", VENV / "bin")
    if ros == "embedded":
        _prepend(env, "AMENT_PREFIX_PATH", VENV)
        _prepend(env, "CMAKE_PREFIX_PATH", VENV)
        env.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    return env


def _build(ros: str) -> None:
    """Python files and data are linked, so only the other inputs need a new build."""
    options = [os.environ.get(name, "") for name in ("WITH_GUI", "OFFSCREEN_BACKEND")]
    data = sorted(str(path) for top in ("assets", "config") for path in (ROOT / top).rglob("*"))
    mujoco = sorted(map(str, VENV.glob("lib/*/site-packages/mujoco/libmujoco.so*")))
    sources = _digest(ROOT / name for name in NATIVE_SOURCES)

    def colcon() -> None:
        say("building (the first time takes a few minutes)")
        shutil.rmtree(ROOT / "install", ignore_errors=True)
        events = ["--event-handlers", "console_direct+"]
        command = ["build", "--symlink-install", "--base-paths", ".", *events]
        run(PYTHON, "-m", "colcon", *command, env=_tool_environment(ros))

    stamp = ROOT / "install" / "build.stamp"
    if not any((ROOT / "mujoco_ros").glob("_stepper*.so")) or not (ROOT / "build").exists():
        stamp.unlink(missing_ok=True)
    _once(stamp, repr([sources, options, data, mujoco, manager_version()]), colcon)


def prepare(for_tests: bool) -> dict[str, str]:
    """Sets up and builds. Returns the environment in which the built package runs."""
    if sys.version_info < (3, 10):  # noqa: UP036
        raise SystemExit("dev: Python 3.10 or later is needed")
    ros = ros_source()
    if ros == "none":
        say(
            "no ROS 2 is sourced, and the embedded runtime exists only for Linux x86-64 with Python"
            " 3.10 to 3.13. MujocoEnv works without it; for the server, install and source ROS 2."
        )
    with (ROOT / "dev").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _install_system_packages(SYSTEM_PACKAGES + TEST_SYSTEM_PACKAGES * for_tests)
        identity = repr([ros, str(ROOT), sys.version_info[:2]])
        _once(VENV / "venv.stamp", identity, partial(_create_venv, ros))
        _install_python_packages(ros, for_tests)
        _build(ros)
    env = _tool_environment(ros)
    prefix = ROOT / "install" / "mujoco_ros"
    _prepend(env, "PATH", prefix / "bin")
    _prepend(env, "AMENT_PREFIX_PATH", prefix)
    _prepend(env, "CMAKE_PREFIX_PATH", prefix)
    _prepend(env, "LD_LIBRARY_PATH", prefix / "lib")
    _prepend(env, "PYTHONPATH", ROOT / "build/mujoco_ros", *prefix.glob("lib/*/site-packages"))
    return env
