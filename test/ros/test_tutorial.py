"""The tutorial's steps that need no `ros2` command give what the page says."""

import doctest
import re
import shlex

import pytest
from support.models import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def users_folder(write, tmp_path, monkeypatch):
    write("robot.yaml", *blocks("yaml"))
    monkeypatch.chdir(tmp_path)


def test_the_python_prompt():
    session = doctest.DocTestParser().get_doctest("".join(blocks("pycon")), {}, "tutorial", None, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert failed == 0
    assert attempted >= 10


def test_the_commands(connect, launch, tmp_path):
    steps = re.findall(
        r"^\$ \./dev (.*)\n((?:[^$].*\n)*)", "".join(blocks("console")), re.MULTILINE
    )
    assert len(steps) == 4
    client = connect()
    for typed, shown in steps:
        verb, *rest = shlex.split(typed)
        process = launch(client, ["mujoco-ros", "run", *rest] if verb == "run" else rest)
        assert process.wait(120) == 0
        assert doctest.OutputChecker().check_output(shown, process.output, doctest.ELLIPSIS), typed
    assert (tmp_path / "run.mp4").stat().st_size > 1000
