"""Usage:
  ./dev run [name:=value ...]   start the server (the demo, without arguments)
  ./dev test [pytest options]   run every check and test; with options, pytest alone
  ./dev exec COMMAND ...        run a command with the built package and ROS at hand
  ./dev bench [--json]          run the benchmarks and print their table
  ./dev robots [NAME ...]       try the motors of every stock robot, or of the given ones
  ./dev soak [--operations N]   fire random operations at a server, and check it throughout
  ./dev matrix [NAME ...]       run the tests on other versions of Python, MuJoCo and ROS

Each command first installs and builds whatever is missing.
"""

import os
import shutil
import sys
from typing import NoReturn

import checks
import matrix
from provision import PYTHON, ROOT, prepare


def _become(command: list[str], env: dict[str, str]) -> NoReturn:
    try:
        os.execvpe(command[0], command, env)
    except OSError as error:
        print(f"dev: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


def _run(arguments: list[str]) -> NoReturn:
    env = prepare(for_tests=False)
    if shutil.which("ros2", path=env["PATH"]) and "--ros-args" not in arguments:
        _become(["ros2", "launch", "mujoco_ros", "sim.launch.py", *arguments], env)
    _become([str(PYTHON), "-m", "mujoco_ros", "run", *arguments], env)


def main(arguments: list[str]) -> int:
    match arguments:
        case ["run", *rest]:
            _run(rest)
        case ["exec", *command] if command:
            _become(command, prepare(for_tests=True))
        case ["test", *rest]:
            return checks.run_all(prepare(for_tests=True), rest)
        case ["bench", *rest]:
            _become([str(PYTHON), str(ROOT / "benchmarks/run.py"), *rest], prepare(for_tests=True))
        case ["robots", *rest]:
            script = str(ROOT / "benchmarks/robots.py")
            _become([str(PYTHON), script, *rest], prepare(for_tests=True))
        case ["soak", *rest]:
            _become([str(PYTHON), str(ROOT / "test/soak.py"), *rest], prepare(for_tests=True))
        case ["matrix", *names]:
            return matrix.run(names)
    wants_help = arguments in (["help"], ["--help"], ["-h"])
    print(__doc__, file=sys.stdout if wants_help else sys.stderr)
    return 0 if wants_help else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
