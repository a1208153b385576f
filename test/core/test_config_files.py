"""Config files that are too large, that never end, or that have decimal commas."""

import os

import pytest
import yaml

from mujoco_ros import ConfigError, limits
from mujoco_ros.config import layers, schema
from mujoco_ros.config.admin_hash import read_admin_hashes
from mujoco_ros.config.config import Sources

ALIASES = "".join(f"a{level + 1}: &a{level + 1} [*a{level}, *a{level}]\n" for level in range(25))


class Lists(schema.Section):
    reals: tuple[float, ...] = ()
    groups: tuple[int, ...] = ()


def read_lists(path):
    return schema.build(Lists, layers.read_file(path, "node")[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [" + "a," * limits.CONFIG_VALUES + "]", "more than 200000 values"),
        ("a: " + "[" * 100_000, "nested more than"),
        ("a: &a [*a, *a]", "within its own anchor"),
        ("a0: &a0 x\n" + ALIASES, "more than 200000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 100}]", "aliases written out"),
        ("---\n" * (limits.CONFIG_VALUES + 1), "more than 200000 values"),
        ("#" * (limits.CONFIG_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_config_past_a_limit_is_refused_before_it_is_parsed(write, monkeypatch, text, cause):
    monkeypatch.delattr(yaml, "compose_all")
    with pytest.raises(ConfigError, match=rf"c\.yaml: .*{cause}"):
        Sources.from_argument(write("c.yaml", text)).read()


def test_files_that_name_each_other_many_times_are_refused(write):
    write("7.yaml", "")
    for number in range(7):
        path = write(f"{6 - number}.yaml", f"config: [{f'{7 - number}.yaml, ' * 50}]")
    with pytest.raises(ConfigError, match=f"more than {limits.CONFIG_FILES} files"):
        Sources.from_argument(path).read()


def test_a_key_with_too_many_dots_is_refused(write):
    with pytest.raises(ConfigError, match="nested more than"):
        Sources.from_argument(write("c.yaml", "a." * 400 + "a: 1")).read()


def test_a_pipe_or_a_device_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (str(tmp_path / "pipe"), "/dev/zero"):
        with pytest.raises(ConfigError, match="a pipe or a device"):
            Sources.from_argument(path).read()
        config = Sources.from_argument({"eval_mode": True, "admin_hash_file": path}).read()
        with pytest.raises(ConfigError, match="a pipe or a device"):
            read_admin_hashes(config)


def test_a_huge_admin_hash_file_is_refused(write):
    path = write("hashes", "a" * (limits.ADMIN_HASH_FILE_BYTES + 1))
    config = Sources.from_argument({"eval_mode": True, "admin_hash_file": str(path)}).read()
    with pytest.raises(ConfigError, match="larger than"):
        read_admin_hashes(config)


@pytest.mark.parametrize(
    "text", ["-0,1 0 0,1", "[-0,1, 0, 0,1]", "0,5", "[0,05]", "0,5; 1,5", "[0.5 0,1]"]
)
def test_a_decimal_comma_is_refused(write, text):
    with pytest.raises(ConfigError, match=r"reals: .*(decimal comma|needs a number)"):
        read_lists(write("c.yaml", f"reals: {text}"))


def test_a_decimal_comma_in_an_option_is_refused(write):
    with pytest.raises(ConfigError, match=r"gravity.*decimal comma"):
        Sources.from_argument(write("c.yaml", "gravity: 0 -9,81")).read()


@pytest.mark.parametrize(
    "text", ["0,0,-1", "0, 0, -1", "0 0 -1", "[0,0,-1]", "[0, 0, -1]", "[0,0, -1.0]"]
)
def test_commas_between_numbers_separate_them(write, text):
    lists = read_lists(write("c.yaml", f"reals: {text}\ngroups: 0,1 2"))
    assert lists.reals == (0, 0, -1)
    assert lists.groups == (0, 1, 2)


@pytest.mark.parametrize("text", ["[0,0, -1]", "0, 0,-1", "0,0 -1"])
def test_uneven_spaces_do_no_harm_where_the_count_is_fixed(write, text):
    config = Sources.from_argument(write("c.yaml", f"gravity: {text}")).read()
    assert config.options["gravity"] == (0, 0, -1)


def test_a_no_break_space_after_a_key_is_named(write):
    path = write("c.yaml", "timestep:\N{NO-BREAK SPACE}0.004\nunpause: true\n")
    with pytest.raises(ConfigError, match="no-break space"):
        Sources.from_argument(path).read()
