"""The controller manager's process."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from mujoco_ros import ConfigError, StateError, limits
from mujoco_ros_plugins.ros2_control.leftovers import SharedFiles
from mujoco_ros_plugins.ros2_control.parameter_files import ParameterFile
from mujoco_ros_plugins.ros2_control.settings import Ros2ControlSettings

_PROGRAM = "lib/mujoco_ros/lockstep_manager"
_END_SECONDS = 4  # It ends itself by force after 3.
# The manager keeps any argument with one of these words from its controllers, even a file's path.
_WITHHELD = re.compile("robot_description|__ns|__node")


def find_program(given: Path | None) -> Path:
    if given is not None:
        if not (given.is_file() and os.access(given, os.X_OK)):
            raise ConfigError(f"executable: {given} is no file that can be run")
        return given
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    for prefix in filter(None, prefixes):
        if (program := Path(prefix, _PROGRAM)).is_file():
            return program
    raise ConfigError(
        "mujoco_ros was built without ros2_control. In a sourced ROS 2 Jazzy or newer, run"
        " `sudo apt install ros-$ROS_DISTRO-ros2-control ros-$ROS_DISTRO-ros2-controllers`,"
        " and build mujoco_ros again. Or use the plugin `joint_control`, which needs neither"
    )


def _memory_file(text: str = "") -> int:
    """Unlike a temporary file, it cannot be left behind."""
    descriptor = os.memfd_create("mujoco_ros_control")
    os.write(descriptor, text.encode())
    return descriptor


class ManagerProcess:
    """One manager, in the ROS namespace `namespace`. It ends by itself when the server has gone."""

    def __init__(self, settings: Ros2ControlSettings, namespace: str) -> None:
        self._settings = settings
        self._namespace = namespace
        self._process: subprocess.Popen[bytes] | None = None
        self._shared_files = SharedFiles()
        self.name = f"{namespace.rstrip('/')}/{settings.node_name()}"
        self.timeout = max(settings.timeout, limits.MANAGER_START_SECONDS)

    def read_description(self) -> str:
        """From the topic robot_description."""
        with open(_memory_file(), errors="replace") as file:
            self._start(["describe", str(file.fileno())], [file.fileno()])
            assert self._process is not None
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(self._settings.timeout)
            self.stop()
            file.seek(0)
            if text := file.read():
                return text
        raise ConfigError(
            "the model is no URDF, none lies beside it under the same name, and within"
            f" {self._settings.timeout:g} s nothing came on"
            f" {self._namespace.rstrip('/')}/robot_description; start robot_state_publisher, or"
            " name the URDF as `description`"
        )

    def run(self, exchange: int, files: Sequence[ParameterFile]) -> None:
        spawn, arguments, copies = self._settings.spawn, [], []
        for file in files:
            path = str(file.path)
            if self._namespace != "/" or _WITHHELD.search(path):
                copies.append(_memory_file(file.for_any_namespace()))
                path = f"/proc/self/fd/{copies[-1]}"
            arguments += ["--params-file", path]
            for name, kind in file.own_types().items():
                arguments += ["-p", f"{name}.type:={kind}"] if name in spawn else []
        for rule in self._settings.remappings:
            arguments += ["-r", rule]
        try:
            self._start(
                ["run", str(exchange), *spawn, "--ros-args", *arguments], [exchange, *copies]
            )
        finally:
            for copy in copies:
                os.close(copy)

    def note_started(self) -> None:
        assert self._process is not None
        self.timeout = self._settings.timeout
        self._shared_files.note(self._process.pid)

    def check(self, waited: float) -> None:
        assert self._process is not None
        if (status := self._process.poll()) is not None:
            self._shared_files.remove_unused()
            how = f"with status {status}" if status >= 0 else f"on signal {-status}"
            raise StateError(
                f"{self.name} has ended {how}, and physics cannot go on without it. Its own log may"
                " say why; reload the model to start it again"
            )
        if waited > self.timeout:
            raise StateError(
                f"{self.name} (process {self._process.pid}) has not answered for"
                f" {self.timeout:g} s; one of its controllers may hang. Resume to wait again, raise"
                " the plugin's `timeout`, or reload the model to start a new one"
            )

    def stop(self) -> None:
        if (process := self._process) is None:
            return
        self._process = None
        process.terminate()
        process.send_signal(signal.SIGCONT)
        try:
            process.wait(_END_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        self._shared_files.remove_unused()

    def _start(self, arguments: Sequence[str], descriptors: Sequence[int]) -> None:
        program = find_program(self._settings.executable)
        try:
            self._process = subprocess.Popen(
                [program, str(os.getpid()), self._namespace, *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C at the terminal is for the server to act on.
            )
        except OSError as error:
            raise ConfigError(f"cannot start {program}: {error.strerror}") from None
