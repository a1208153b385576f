"""A plugin's module may lie beside the config file that names it."""

import sys

import pytest
from support.models import mjcf

from mujoco_ros import ConfigError, MujocoEnv

CONFIG = "modelfile: model.xml\nMujocoPlugins: ['my_plugin:Wind']"
WIND = """
import mujoco_ros
{imports}

class Wind(mujoco_ros.Plugin):
    def edit_spec(self, spec):
        {imports_in_hook}
        spec.option.wind = [{speed}, 0, 0]
"""


def wind(speed, imports="", imports_in_hook=""):
    return WIND.format(speed=speed, imports=imports, imports_in_hook=imports_in_hook)


@pytest.fixture
def project(write):
    """Writes a folder with a config, a model and these files. Gives the config."""

    def project(folder, files, config=CONFIG):
        for name, text in {"model.xml": mjcf(""), **files}.items():
            write(f"{folder}/{name}", text)
        return write(f"{folder}/sim.yaml", config)

    return project


def wind_speed(config):
    with MujocoEnv(config=config) as env:
        env.reload()
        return env.runtime_options.wind[0]


@pytest.mark.parametrize(
    "files",
    [
        {"my_plugin.py": wind(3)},
        {"my_plugin.py": wind("gusts.SPEED", "import gusts"), "gusts.py": "SPEED = 3"},
        {"my_plugin.py": wind("SPEED", "", "from gusts import SPEED"), "gusts.py": "SPEED = 3"},
        {"my_plugin.py": wind("air.gusts.SPEED", "import air.gusts"), "air/gusts.py": "SPEED = 3"},
        {
            "my_plugin/__init__.py": "from .wind import Wind",
            "my_plugin/wind.py": wind("gusts.SPEED", "from my_plugin import gusts"),
            "my_plugin/gusts.py": "SPEED = 3",
        },
    ],
    ids=["alone", "sibling", "sibling in a hook", "folder of siblings", "package"],
)
def test_it_is_found_whatever_the_working_directory(project, files, monkeypatch):
    monkeypatch.chdir("/")
    path_before = list(sys.path)
    assert wind_speed(project("a", files)) == 3
    assert sys.path == path_before
    assert "my_plugin" not in sys.modules


def test_two_folders_each_get_their_own_modules(project):
    plugin = wind("SPEED", "from gusts import SPEED")
    first = project("a", {"my_plugin.py": plugin, "gusts.py": "SPEED = 1"})
    second = project("b", {"my_plugin.py": plugin, "gusts.py": "SPEED = 2"})
    assert [wind_speed(config) for config in (first, second, first)] == [1, 2, 1]


def test_it_lies_beside_the_file_that_names_it_not_one_that_includes_that(project):
    project("a", {"my_plugin.py": wind(1)})
    including = project("b", {"my_plugin.py": wind(2)}, config="config: ../a/sim.yaml")
    assert wind_speed(including) == 1


def test_an_importable_module_wins(project, write, monkeypatch):
    monkeypatch.syspath_prepend(write("site/installed_wind.py", wind(1)).parent)
    config = project(
        "a", {"installed_wind.py": wind(2)}, CONFIG.replace("my_plugin", "installed_wind")
    )
    assert wind_speed(config) == 1
    del sys.modules["installed_wind"]


def test_a_missing_module_is_named_with_where_it_was_sought_and_found_once_written(project, write):
    config = project("a", {})
    with pytest.raises(ConfigError, match="no module 'my_plugin'") as refusal:
        wind_speed(config)
    assert f"in {config.parent} or on Python's path" in str(refusal.value)
    write("a/my_plugin.py", wind(3))
    assert wind_speed(config) == 3


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("import sys; sys.exit(3)", r"SystemExit\(3\)"),
        ("raise GeneratorExit", "GeneratorExit"),
        ("import no_such_sibling", "No module named 'no_such_sibling'"),
        ("def broken(", "SyntaxError"),
        ("", "module 'my_plugin' has no attribute 'Wind'"),
    ],
)
def test_whatever_an_import_raises_is_a_config_error(project, source, problem):
    with pytest.raises(ConfigError, match=f"sim.yaml: .*cannot import my_plugin:Wind: .*{problem}"):
        wind_speed(project("a", {"my_plugin.py": source}))
