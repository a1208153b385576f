"""`check`, `profile` and `doctor`."""

import json
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
from support.models import ROOT, UNSTABLE, ZOO, fetch, mjcf
from support.urdf import CRATE

from mujoco_ros import ModelError
from mujoco_ros.cli import main
from mujoco_ros.model.usd.loader import has_decoder
from mujoco_ros.tools.stages import STAGES

USD = Path(__file__).parent / "usd"
# As the reference checker of SimReady Foundation 2026.8.0 gives them.
VERDICTS = dict(line.split("\t") for line in (USD / "verdicts.tsv").read_text().splitlines()[1:])
needs_decoder = pytest.mark.skipif(
    not has_decoder(), reason="this MuJoCo has no USD decoder; ./dev matrix runs one that has"
)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("stage", VERDICTS)
def test_each_usd_stage_gets_its_verdict(run, stage):
    status, report = run("check", USD / stage)
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert status == bool(errors) == (VERDICTS[stage] == "fail")
    assert all(
        at["rule"] == "MUJOCO.DJ.002" and at["place"].startswith("/robot/Physics/") and at["mend"]
        for at in errors
    )


def test_usd_floats_inactive_actuators_and_joints_outside_the_articulation(run, write):
    assert [at["rule"] for at in run("check", USD / "valid_float.usda")[1]["findings"]] == [
        "usd-float"
    ]
    assert run("check", USD / "valid_double.usda")[1]["findings"] == []
    valid = (USD / "valid_double.usda").read_text()
    for change, cause in (
        (('"act"', '"act" (active=false)'), "no active"),
        ((',"PhysicsArticulationRootAPI"', ""), "no articulation"),
    ):
        assert (
            cause
            in run("check", write(f"{len(cause)}.usda", valid.replace(*change)))[1]["findings"][0][
                "message"
            ]
        )


@pytest.mark.skipif(has_decoder(), reason="the USD decoder is installed")
def test_without_the_decoder_it_says_what_to_install(make_env):
    with pytest.raises(ModelError, match=r"mujoco\[usd\]"):
        make_env(USD / "valid_double.usda")


@needs_decoder
@pytest.mark.parametrize("stage", ["valid_float.usda", "valid_double.usda"])
def test_usd_loads_with_short_names_and_all_its_values(make_env, stage):
    env = make_env(USD / stage)
    assert env.step_and_observe(10, joints={"shoulder": 0.1}).joint_names == ("shoulder",)
    with env.locked() as (model, _):
        found = [
            *model.actuator_ctrlrange[0],
            *model.actuator_forcerange[0],
            model.actuator_gainprm[0, 0],
            *model.actuator_biasprm[0, :3],
        ]
    assert found == pytest.approx([-3.14, 3.14, -150, 150, 100, 0, -100, -10])


@needs_decoder
@pytest.mark.parametrize("stage", VERDICTS)
def test_no_usd_stage_crashes_the_loader(make_env, caplog, stage):
    try:
        make_env(USD / stage).step(5)
    except ModelError as error:
        assert VERDICTS[stage] == "fail" and stage != "no_actuator.usda" and stage in str(error)
    else:
        assert ("MUJOCO.DJ.002" in caplog.text) == (VERDICTS[stage] == "fail")


def test_a_config_is_checked_with_its_entities(run, write):
    assert run("check", ROOT / "config/two_robots.yaml")[1]["ok"]
    config = write("two.yaml", "entities: {a: {box: 1 1 1, model: {bse: fixed}}, b: {sphere: 0}}")
    status, report = run("check", config)
    assert status == 1
    assert "entities.a.model.bse" in report["findings"][0]["place"]


@pytest.mark.parametrize("name", ["arm", "rover", "quadruped"])
def test_the_example_scenes_are_clean(run, name):
    assert run(
        "check", ROOT / f"assets/worlds/{name}.xml", "--config", ROOT / f"config/{name}.yaml"
    ) == (0, {"ok": True, "findings": []})


def test_one_run_reports_every_mistake_of_a_config(run, write):
    config = write(
        "a.yaml",
        "timstep: 1\ncone: round\ncam_config: {eey: {width: 9}}\nMujocoPlugins: [{type: gripper, joint: claw}, {type: laser}]",
    )
    status, report = run("check", write("zoo.xml", ZOO), "--config", config)
    places = {at["place"].removeprefix(f"{config}: "): at["mend"] for at in report["findings"]}
    assert status == 1 and set(places) == {
        "timstep",
        "cone",
        "cam_config.eey",
        "MujocoPlugins.gripper",
        "MujocoPlugins.laser",
    }
    assert places["cam_config.eey"] == "the model has eye"


@pytest.mark.parametrize(
    ("text", "status", "rule"),
    [
        (mjcf("<geom/>"), 1, "model"),
        (UNSTABLE, 1, "run"),
        (mjcf('<camera/><geom size="1"/>'), 0, "unnamed"),
        (mjcf('<geom size="1"/><body><freejoint/><geom size="1"/></body>'), 0, "overlap"),
        (CRATE.replace('izz=".01"', 'izz="5"'), 0, "import"),
    ],
    ids=["model", "run", "unnamed", "overlap", "import"],
)
def test_findings_in_a_model(run, write, text, status, rule):
    found, report = run("check", write("model.xml", text))
    assert (found, [finding["rule"] for finding in report["findings"]]) == (status, [rule])


def test_what_cannot_be_read_gives_status_2(run, write):
    for file in (
        "/no/such.xml",
        write("a.xml", "<mujoco"),
        write("a.sdf", "<sdf/>"),
        write("a.usda", "junk"),
    ):
        status, report = run("check", file)
        assert status == 2 and str(file) in report["unreadable"]


@pytest.mark.parametrize(
    "path", [fetch(), ROOT / "assets/worlds/quadruped.xml"], ids=["fetch", "quadruped"]
)
def test_the_stages_one_by_one_give_exactly_mj_forwards_qacc(path):
    model = mujoco.MjModel.from_xml_path(str(path))
    whole, staged = mujoco.MjData(model), mujoco.MjData(model)
    for data in (whole, staged):
        mujoco.mj_step(model, data, 300)
    mujoco.mj_forward(model, whole)
    for stage in STAGES.values():
        stage(model, staged)
    assert whole.nefc > 0
    np.testing.assert_array_equal(staged.qacc, whole.qacc)


def test_profile(run):
    status, report = run("profile", ROOT / "assets/worlds/rover.xml", "--fields", "--steps", 50)
    stages = [
        "position",
        "collision",
        "velocity",
        "actuation",
        "acceleration",
        "constraint",
        "sensors",
        "integration",
    ]
    assert (
        status == 0
        and list(report["stage_us"]) == stages
        and report["constraint_rows"] > report["contacts"] > 0
    )
    assert report["real_time_factor"] == pytest.approx(2000 / report["step_us"])
    expected = {
        "position": "xpos",
        "velocity": "qfrc_bias",
        "constraint": "qacc",
        "acceleration sensors": "cacc",
        "none": "qfrc_inverse",
    }
    assert all(field in report["fields"][stage] for stage, field in expected.items())


def test_doctor_reports_and_says_how_to_mend(capsys, monkeypatch):
    main(["doctor"])
    assert f"ok       MuJoCo                 {mujoco.__version__}" in (
        output := capsys.readouterr().out
    )
    assert "ok       cameras " in output
    assert "ok       OpenGL                 egl on " in output
    monkeypatch.setenv("DISPLAY", "nonsense")
    monkeypatch.setitem(sys.modules, "diagnostic_msgs.msg", None)
    assert main(["doctor"]) == 1
    output = capsys.readouterr().out
    assert "common-interfaces" in output and "cannot open the display 'nonsense'" in output
    monkeypatch.setitem(sys.modules, "rclpy.utilities", None)
    assert main(["doctor"]) == 1 and "-> source a ROS 2 installation" in capsys.readouterr().out
