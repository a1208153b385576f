"""Builds mujoco_ros_msgs and, for the embedded runtime, the interface packages that it lacks.

Run as a script, it installs those stand-ins into this Python environment, for all later builds.
"""

import importlib.util
import os
import re
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cmake_build

HERE = Path(__file__).resolve().parent
STAND_INS = sorted(path.parent for path in HERE.glob("interfaces/*/package.xml"))
# `./dev run` sets this to OFF where it builds for the server alone.
CPP_VARIABLE = "MUJOCO_ROS_CPP_INTERFACES"
# The embedded runtime has no rclcpp. Whoever builds one on it needs this stand-in in C++, for TF.
_STAND_IN_WITH_CPP = "tf2_msgs"


def _embedded_prefix() -> Path | None:
    """Where the ROS wheels are installed. In an isolated build that is not sys.prefix."""
    spec = importlib.util.find_spec("ros_wheels_bootstrapper")
    return Path(spec.origin).parents[4] if spec and spec.origin else None


def _mend_exports(prefix: Path) -> None:
    """The wheels' CMake files name the include folders of the machine that built them."""
    import numpy

    for path in prefix.glob("share/*/cmake/*generator_pyExport.cmake"):
        text = path.read_text()
        mended = re.sub(r'[^;"]*/numpy/_?core/include', numpy.get_include(), text)
        mended = re.sub(r'[^;"]*/include/python3\.\d+', sysconfig.get_path("include"), mended)
        if mended != text:
            path.unlink()  # It may be a hard link into an installer's cache.
            path.write_text(mended)


def has_ros() -> bool:
    return importlib.util.find_spec("rosidl_generator_py") is not None


def environment(*prefixes: Path) -> dict[str, str]:
    """One in which CMake finds the ROS packages, and first those in `prefixes`."""
    env = dict(os.environ)
    if wheels := _embedded_prefix():
        _mend_exports(wheels)
        prefixes += (wheels,)
    for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        env[name] = os.pathsep.join(filter(None, [*map(str, prefixes), env.get(name)]))
    return env


def _builder(package: Path, work: Path, prefix: Path, with_cpp: bool) -> Callable[[], None]:
    version = sysconfig.get_python_version()
    options = {
        "BUILD_TESTING": "OFF",
        "CPP_INTERFACES": "ON" if with_cpp else "OFF",
        "PYTHON_EXECUTABLE": sys.executable,
        "PYTHON_INSTALL_DIR": f"lib/python{version}/site-packages",
        "CMAKE_SHARED_LINKER_FLAGS": "-s",
        "CMAKE_INSTALL_RPATH": "$ORIGIN;$ORIGIN/../../..",
    }
    return partial(
        cmake_build.install, package, work / package.name, prefix, options, environment()
    )


def install_all(work: Path, prefix: Path) -> None:
    """Without ROS this builds nothing, and the package works from Python only."""
    if not has_ros():
        print("No ROS found: building without mujoco_ros_msgs", file=sys.stderr)
        return
    packages = [HERE.parent / "mujoco_ros_msgs"]
    if _embedded_prefix():
        packages += [path for path in STAND_INS if importlib.util.find_spec(path.name) is None]
    with_cpp = os.environ.get(CPP_VARIABLE) != "OFF"
    cmake_build.side_by_side(*(_builder(path, work, prefix, with_cpp) for path in packages))


def _install_stand_ins(work: Path) -> None:
    prefix = Path(sys.prefix)
    cmake_build.side_by_side(
        *(_builder(path, work, prefix, path.name == _STAND_IN_WITH_CPP) for path in STAND_INS)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _install_stand_ins(Path(scratch))
