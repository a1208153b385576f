"""The build reports briefly, hides no trouble, and its shortcuts change no generated code."""

import importlib
import json
import subprocess
import sys

import pytest
from support.models import ROOT

from mujoco_ros.config.paths import find_package

MANY_STEPS = """
cmake_minimum_required(VERSION 3.18)
project(steps NONE)
foreach(number RANGE 19)
  add_custom_target(step_${number} ALL true)
endforeach()
add_custom_target(last ALL sh -c "echo warning: odd && exit ${STATUS}" VERBATIM)
install(FILES CMakeLists.txt DESTINATION .)
"""


@pytest.fixture
def runtime(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "runtime")
    return importlib.import_module


def test_a_build_shows_quarters_and_warnings_and_stops_at_a_failure(runtime, write, capfd):
    folder = write("CMakeLists.txt", MANY_STEPS).parent
    install = runtime("cmake_build").install
    install(folder, folder / "steps", folder / "prefix", {"STATUS": "0"})
    lines = capfd.readouterr().err.splitlines()
    assert "warning: odd" in lines
    assert "  steps: 50%" in lines
    assert len(lines) <= 5
    with pytest.raises(SystemExit, match="CMake failed"):
        runtime("cmake_build").side_by_side(
            list, lambda: install(folder, folder / "steps", folder / "prefix", {"STATUS": "1"})
        )


def test_an_installers_output_shows_only_if_it_fails(runtime, capfd):
    run = runtime("provision").run
    run("trying", "sh", "-c", "echo chatter >&2")
    assert capfd.readouterr().err == "dev: trying\n"
    with pytest.raises(SystemExit, match="trying failed"):
        run("trying", "sh", "-c", "echo the reason >&2; false")
    assert "the reason" in capfd.readouterr().err


def test_a_generator_writes_the_same_code_with_the_shortcuts(write, tmp_path):
    name = "rosidl_typesupport_introspection_c"
    pytest.importorskip(name, reason="there is no ROS here")
    share = find_package(name)
    if "<version>4.6.6<" not in (share / "package.xml").read_text():
        pytest.skip("the build takes no shortcuts with this release of rosidl")
    types = ("msg/SimInfo.idl", "srv/StepAndObserve.idl")
    shortcuts = [sys.executable, ROOT / "runtime/interfaces/shortcuts/run_generator.py"]

    def generate(folder, *launcher):
        arguments = {
            "package_name": "mujoco_ros_msgs",
            "idl_tuples": [f"{find_package('mujoco_ros_msgs')}:{path}" for path in types],
            "output_dir": str(tmp_path / folder),
            "template_dir": str(share / "resource"),
            "target_dependencies": [],
        }
        command = [*launcher, sys.executable, share.parents[1] / "lib" / name / name]
        command += ["--generator-arguments-file", write("arguments.json", json.dumps(arguments))]
        subprocess.run(command, check=True, timeout=100)
        return {path.name: path.read_text() for path in (tmp_path / folder).rglob("*.[ch]")}

    plain = generate("plain")
    assert len(plain) == 2 * len(types)
    assert generate("quick", *shortcuts, tmp_path / "cache") == plain
