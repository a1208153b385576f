"""The `name:=value` arguments of `mujoco-ros run` and of the launch file."""

import subprocess
import sys
from pathlib import Path

import pytest

import mujoco_ros
from mujoco_ros import ConfigError
from mujoco_ros.argument_names import ALL_NAMES
from mujoco_ros.arguments import pick_launch_arguments, split_arguments
from mujoco_ros.cli import main
from mujoco_ros.config.options import OPTIONS, SHORT_NAMES
from mujoco_ros.config.reference import fields_of
from mujoco_ros.config.settings import Settings

SETTINGS = {key for key, _ in fields_of(Settings)} | {*OPTIONS, *SHORT_NAMES}
OTHERS = {
    "entities.<name>.<setting>",
    "randomize",
    "scenario.<setting>",
    "config",
    "namespace",
    "MujocoPlugins.names",
    "MujocoPlugins.<name>.<setting>",
}


def test_every_setting_is_an_argument():
    assert (SETTINGS | OTHERS) - set(ALL_NAMES) == set(), "add these to argument_names.py"


def test_every_argument_is_a_setting():
    assert set(ALL_NAMES) - SETTINGS - OTHERS == set()


def test_the_help_lists_every_argument(capsys):
    assert main(["run", "--help"]) == 0
    words = capsys.readouterr().out.replace(":=", " ").replace(",", " ").split()
    assert set(ALL_NAMES) - set(words) == set()


def test_what_the_launch_file_imports_needs_the_standard_library_only():
    folder = Path(mujoco_ros.__file__).parents[1]
    code = "import mujoco_ros.arguments, mujoco_ros.ros_release"
    assert subprocess.run([sys.executable, "-S", "-E", "-c", code], cwd=folder).returncode == 0


def test_a_command_line_is_split_between_the_server_and_ros():
    own, for_ros = split_arguments(["seed:=1", "keyframe:=", "--ros-args", "-p", "a:=b"])
    assert own == {"seed": "1"}
    assert for_ros == ["--ros-args", "-p", "a:=b"]


def test_both_commands_keep_values_as_they_were_typed():
    given = {
        "gravity": "0 0 -1",
        "model.topic": "robot_description",
        "model.xacro_args.serial": "007",
        "model.xacro_args.prefix": "",
        "model.xacro_args.remap": "a:=b",
        "cam_config.left/eye.v2.width": "64",
        "MujocoPlugins.sensors.sensors.gyro.std": "0.1",
    }
    assert split_arguments([f"{name}:={value}" for name, value in given.items()]) == (given, [])
    assert pick_launch_arguments(given) == (given, [])


def test_both_commands_refuse_the_admin_hash_without_showing_it():
    with pytest.raises(ConfigError, match="use admin_hash_file") as refusal:
        split_arguments(["admin_hash:=secret"])
    assert "secret" not in str(refusal.value)
    with pytest.raises(ConfigError, match="use admin_hash_file") as refusal:
        pick_launch_arguments({"admin_hash": "secret"})
    assert "secret" not in str(refusal.value)


def test_run_refuses_an_unknown_argument():
    with pytest.raises(
        ConfigError, match=r"model\.bse: no such argument; the nearest are model\.base"
    ):
        split_arguments(["model.bse:=floating"])


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("model_file", "modelfile"),
        ("time_step", "timestep"),
        ("Gravity", "gravity"),
        ("veiwer", "viewer"),
        ("model_base", "model.base"),
        ("model.bse", "model.base"),
        ("modle.base", "model.base"),
        ("model.xacro_arg.ur_type", "model.xacro_args.<name>"),
        ("xacro_args.ur_type", "model.xacro_args.<name>"),
        ("model.xacro_args", "model.xacro_args.<name>"),
        ("cam_config.wrist.widht", "cam_config.<name>.width"),
        ("initial_joint_positions.elbow", "initial_joint_positions.joint_map.<name>"),
        ("MujocoPlugins", "MujocoPlugins.names"),
        ("model", "modelfile"),
    ],
)
def test_the_launch_file_warns_of_a_name_that_resembles_one_of_ours(given, meant):
    own, (warning,) = pick_launch_arguments({given: "secret"})
    assert own == {}
    assert warning.startswith(f"{given}: ")
    assert warning.endswith(f"did you mean {meant}?")
    assert "secret" not in warning


def test_the_launch_file_is_silent_about_the_arguments_of_other_launch_files():
    others = (
        "model world use_sim_time rviz use_rviz rviz_config gui map params_file use_namespace slam"
        " autostart log_level x_pose robot_name model_name ur_type prefix launch-prefix robot.name"
        " ros_namespace description_file controllers_file"
    )
    configurations = {"modelfile": "a.xml", **dict.fromkeys(others.split(), "true")}
    configurations["global_params"] = [("use_sim_time", True)]  # As launch_ros keeps it.
    assert pick_launch_arguments(configurations) == ({"modelfile": "a.xml"}, [])
