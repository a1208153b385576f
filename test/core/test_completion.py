"""Tab completion, asked for as the shell does."""

import os
import re
import subprocess
import sys

import pytest

from mujoco_ros import cli


@pytest.fixture
def complete(tmp_path):
    def complete(line):
        answer = tmp_path / "answer"
        variables = {"COMP_LINE": line, "COMP_POINT": str(len(line)), "_ARGCOMPLETE": "1"}
        variables["_ARGCOMPLETE_STDOUT_FILENAME"] = str(answer)
        command = [sys.executable, "-m", "mujoco_ros"]
        subprocess.run(command, env=os.environ | variables, check=True, timeout=60)
        return set(answer.read_text().split("\v"))

    return complete


def test_every_command_of_the_usage_is_offered(complete, capsys):
    cli.main(["--help"])
    commands = set(re.findall(r"mujoco-ros (\w+)", capsys.readouterr().out))
    assert complete("mujoco-ros ") == commands | {"-h", "--help", "--version"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mujoco-ros wait --timeout 5 --s", {"--server "}),
        ("mujoco-ros check robot.urdf seed:=1 timest", {"timestep:="}),
        ("mujoco-ros run model.xa", {"model.xacro_args.", "model.xacro_args.NAME"}),
        ("mujoco-ros run cam_config.wrist.wi", {"cam_config.wrist.width:="}),
    ],
)
def test_flags_and_arguments_are_completed(complete, line, expected):
    assert complete(line) == expected
