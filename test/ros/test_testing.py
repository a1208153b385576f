"""What people use to test their robots: the pytest fixture and `mujoco-ros wait`."""

import contextlib
import json
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from geometry_msgs.msg import Twist
from mujoco_ros_msgs.srv import GetBodyState, GetSimInfo, Reload, SetPause
from sensor_msgs.msg import JointState
from simulation_interfaces.srv import UnloadWorld
from support.models import ROOT
from support.robots import pendulum
from support.ros import stamp
from tf2_msgs.msg import TFMessage

from mujoco_ros import RequestError, StateError, cli, domains, testing

EXAMPLE = ROOT / "examples/test_rover.py"

# It runs as one of this suite's tests, and so in parallel with the others.
test_the_example = runpy.run_path(str(EXAMPLE))["test_the_rover_drives_as_fast_as_it_is_told"]


def test_the_plugin_imports_nothing_until_it_is_used_and_explains_a_failed_start(write, tmp_path):
    write("tests/robot.xml", "<mujoco><worldbody><gem/></worldbody></mujoco>")
    write(
        "tests/test_theirs.py",
        """
import json, pathlib, sys, pytest
def test_unrelated():
    pathlib.Path("modules.json").write_text(json.dumps(list(sys.modules)))
@pytest.mark.mujoco_server(modelfile="robot.xml")
def test_broken_model(mujoco_server): pass
@pytest.mark.mujoco_server(timstep=1)
def test_typo(mujoco_server): pass
""",
    )
    command = [sys.executable, "-m", "pytest", "--strict-markers", "--assert=plain"]
    command += ["--disable-plugin-autoload", "-p", "mujoco_ros.testing"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=150)
    modules = json.loads((tmp_path / "modules.json").read_text())
    heavy = {name for name in modules if name.startswith(("mujoco", "rclpy", "numpy"))}
    assert heavy == {"mujoco_ros", "mujoco_ros.errors", "mujoco_ros.testing"}
    assert "1 passed, 2 errors" in done.stdout, done.stdout
    assert "the server has ended with status 1" in done.stdout
    assert "gem" in done.stdout
    assert "timstep: no such argument; the nearest are timestep" in done.stdout


class TestOneServer:
    @pytest.fixture
    def mujoco_server_arguments(self, mujoco_server_arguments, write):
        return [f"modelfile:={write('arm.urdf', pendulum())}", *mujoco_server_arguments]

    @pytest.mark.mujoco_server("namespace:=left", timestep=0.001)
    def test_the_client_and_wait(self, mujoco_server, capsys, tmp_path):
        assert isinstance(mujoco_server, testing.ServerClient)
        assert mujoco_server.call(GetSimInfo, "get_sim_info").state.paused
        states = mujoco_server.subscribe(JointState, "/left/joint_states")
        seen = mujoco_server.step(2000, positions={"j": 1})
        assert seen.stamp.sec == 2
        assert mujoco_server.joint_positions() == {"j": pytest.approx(1, abs=1e-3)}
        mujoco_server.wait_until(lambda: states and stamp(states[-1]) == 2 * 10**9)
        assert states[-1].position == seen.joints.position
        with pytest.raises(RequestError, match=r"get_body_state: .*nothing"):
            mujoco_server.call(GetBodyState, "get_body_state", name="nothing")

        mujoco_server.timeout = 0.1
        with pytest.raises(StateError, match="nearest topics are /left/joint_states"):
            mujoco_server.subscribe(TFMessage, "/left/joint_states")
        with pytest.raises(StateError, match="nobody subscribes to /cmd_vel as Twist"):
            mujoco_server.publish("/cmd_vel", Twist())
        with pytest.raises(StateError, match="/left/mujoco_server/set_pause"):
            mujoco_server.call(SetPause, "/left/mujoco_server/pause")
        with pytest.raises(StateError, match=r"still \[\] after 0.1 s"):
            mujoco_server.wait_until(list)
        mujoco_server.timeout = 60

        assert cli.main(["wait", "--timeout", "0.1"]) == 2
        assert "name its node with --server" in capsys.readouterr().err
        wait = ["wait", "--server", "left/mujoco_server", "--timeout"]
        mujoco_server.call(UnloadWorld, "unload_world")
        assert cli.main([*wait, "1"]) == 2
        with ThreadPoolExecutor() as threads:
            waiting = threads.submit(cli.main, [*wait, "60"])
            mujoco_server.call(Reload, "reload", model=str(tmp_path / "arm.urdf"))
            assert waiting.result() == 0


@pytest.mark.parametrize("wrong", ["--timeout=nan", "--timeout=-1", "--server=my server"])
def test_wait_refuses_a_wrong_option(wrong, capsys):
    with pytest.raises(SystemExit):
        cli.main(["wait", wrong])
    assert wrong.partition("=")[2] in capsys.readouterr().err


def test_a_domain_is_neither_reserved_nor_in_use_nor_the_users_own(connect, monkeypatch, tmp_path):
    with_a_node = connect().domain
    monkeypatch.setattr(domains.tempfile, "tempdir", str(tmp_path))  # Where nothing is reserved.
    users_own = with_a_node % 99 + 1
    monkeypatch.setenv("ROS_DOMAIN_ID", str(users_own))
    given = []
    with contextlib.ExitStack() as held, pytest.raises(StateError, match="all in use"):
        while True:
            given.append(held.enter_context(domains.own_domain()))
    assert len(set(given)) == len(given) > 50
    assert {0, with_a_node, users_own}.isdisjoint(given)
