"""Builds the Python packages, the C++ modules and the ROS interfaces into one prefix."""

import importlib.metadata
import logging
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "runtime"))

import build_backend  # noqa: E402
import cmake_build  # noqa: E402
import control_build  # noqa: E402
import interfaces_build  # noqa: E402

# The built-in plugins, by their `type` in a config.
PLUGINS = {
    "joint_states": "joint_states:JointStates",
    "joint_control": "joint_control:JointControl",
    "ros2_control": "ros2_control:Ros2Control",
    "joint_trajectory": "joint_trajectory:JointTrajectory",
    "gripper": "gripper:Gripper",
    "diff_drive": "diff_drive:DiffDrive",
    "ackermann_drive": "ackermann_drive:AckermannDrive",
    "planar_move": "planar_move:PlanarMove",
    "sensors": "sensors:Sensors",
    "laser": "laser:Laser",
    "mocap": "mocap:Mocap",
    "ground_truth": "ground_truth:GroundTruth",
    "contacts": "contacts:Contacts",
}
MODULES = ["_render", "_stepper"]
if interfaces_build.has_ros():
    MODULES.append("_lockstep")
RELEASE = {"CMAKE_BUILD_TYPE": "Release"}


def files_under(folder: Path, base: Path) -> dict[Path, list[Path]]:
    """The files below `folder`, by their folder relative to `base`."""
    found: dict[Path, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            found.setdefault(path.parent.relative_to(base), []).append(path)
    return found


def shared_data() -> list[tuple[str, list[str]]]:
    data = [
        ("share/ament_index/resource_index/packages", ["resource/mujoco_ros"]),
        ("share/mujoco_ros", ["package.xml"]),
        ("share/mujoco_ros/launch", ["launch/sim.launch.py"]),
        ("lib/mujoco_ros", ["launch/mujoco_node"]),
        ("share/mujoco_ros/examples", ["examples/pick_and_place.py"]),
    ]
    for top in ("assets", "config"):
        for folder, files in files_under(ROOT / top, ROOT).items():
            data.append((f"share/mujoco_ros/{folder}", [f"{folder}/{file.name}" for file in files]))
    return data


def build_ros_parts(work: Path, stage: Path, modules: Path) -> None:
    """The interfaces, and then what needs them."""
    interfaces_build.install_all(work, stage)
    if interfaces_build.has_ros():
        source, env = ROOT / "mujoco_ros/ros/wire/native", interfaces_build.environment(stage)
        cmake_build.install(source, work / "native_ros", modules, RELEASE, env)
        control_build.install(ROOT / "control", work / "native_control", stage, RELEASE)


class BuildWithCMake(build_ext):
    """Runs CMake, and adds what CMake installs to the data files of this package."""

    def run(self) -> None:
        work = Path(self.build_temp).resolve()
        stage = work / "stage"
        shutil.rmtree(stage, ignore_errors=True)
        options = {
            "WITH_GUI": os.environ.get("WITH_GUI") or "ON",
            "OFFSCREEN_BACKEND": os.environ.get("OFFSCREEN_BACKEND") or "ANY",
        }
        modules = work / "native" / "modules"
        cmake_build.side_by_side(
            partial(cmake_build.install, ROOT, work / "native", stage, RELEASE | options),
            partial(build_ros_parts, work, stage, modules),
        )
        for extension in self.extensions:
            target = Path(self.get_ext_fullpath(extension.name))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)  # A running process may have the old file mapped.
            shutil.copy2(modules / target.name, target)
        logging.getLogger().setLevel(logging.WARNING)  # Or each of a thousand files gets a line.
        staged = files_under(stage, stage).items()
        self.distribution.data_files += [(str(to), list(map(str, files))) for to, files in staged]


def mujoco_requirement() -> str:
    """The C++ modules work with exactly the MuJoCo that they are built against."""
    try:
        return f"mujoco=={importlib.metadata.version('mujoco')}"
    except importlib.metadata.PackageNotFoundError:
        return "mujoco>=3.14,<5"


plugin_packages = [f"mujoco_ros_plugins.{name}" for name in find_packages(str(ROOT / "plugins"))]
setup(
    name="mujoco_ros",
    version="0.1.0",
    description="A MuJoCo simulation server for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[
        *find_packages(str(ROOT), include=["mujoco_ros", "mujoco_ros.*"]),
        "mujoco_ros_plugins",
        *plugin_packages,
    ],
    package_dir={"mujoco_ros_plugins": "plugins"},
    package_data={"mujoco_ros": ["py.typed", "*.pyi", "ros/*.xml", "episodes/*.css"]},
    data_files=shared_data(),
    ext_modules=[Extension(f"mujoco_ros.{name}", []) for name in MODULES],
    cmdclass={"build_ext": BuildWithCMake},
    install_requires=[
        mujoco_requirement(),
        "argcomplete>=3",
        "google-re2",
        "numpy",
        "opencv-python-headless",
        "pydantic>=2",
        "pyyaml",
    ],
    extras_require={
        "concave": ["coacd>=1.0.14", "scipy"],
        "eval": ["av", "gymnasium>=1.1", "mcap>=1.6", "mink>=1.3", "rich"],
        "gym": ["gymnasium>=1.1", "mink>=1.3"],
        "lerobot": ["av", "mcap>=1.6", "pyarrow", "rich"],
        "ray": ["ray"],
        "recording": ["av", "mcap>=1.6"],
        "ros": build_backend.embedded_runtime(),
        "urdf": ["pillow", "pycollada", "trimesh", "xacro"],
        "usd": ["usd-core"],
    },
    entry_points={
        "console_scripts": ["mujoco-ros = mujoco_ros.cli:main"],
        "pytest11": ["mujoco_ros.testing = mujoco_ros.testing"],
        "mujoco_ros.plugins": [
            f"{name} = mujoco_ros_plugins.{target}" for name, target in PLUGINS.items()
        ],
    },
)
