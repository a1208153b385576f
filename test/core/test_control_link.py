"""Our side of `ros2_control`, with a tiny peer in place of the manager's process."""

import itertools
import math
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest
from support.models import mjcf, qpos_of
from support.peer import (
    SHOW,
    START,
    STATES,
    TICK,
    Peer,
    block,
    compile_peer,
    imu_block,
    sensor_block,
)
from support.recordings import assert_replays_to
from support.robots import pendulum, two_wheeler
from support.waiting import wait_until

from mujoco_ros import ConfigError, JointTarget, MujocoRosError, Plugin, StateError

PENDULUM = pendulum(extra=block("j"))
HINGE = '<body name="arm"><joint name="j" axis="0 1 0" damping="1"/><geom size=".05" pos=".3 0 0"/></body>'
ACTUATORS = {
    "position": '<position joint="j" kp="64" kv="2"/>',
    "velocity": '<velocity joint="j" kv="2"/>',
    "motor": '<motor joint="j" gear="4"/>',
}
HOOKS = []


class CountsSteps(Plugin):
    def before_step(self, model, data):
        HOOKS.append(self.context.episode_ns)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return compile_peer(tmp_path_factory.mktemp("peer"))


@pytest.fixture
def make_peer(program, tmp_path):
    numbers = itertools.count()
    return lambda rate=100: Peer(program, tmp_path / f"peer_{next(numbers)}", rate)


@pytest.fixture
def peer(make_peer):
    return make_peer()


@pytest.fixture
def arm(write):
    return write("arm.urdf", PENDULUM)


@pytest.fixture
def linked(make_env, arm, peer):
    return make_env(arm, MujocoPlugins=[peer.plugin(timeout=1)])


def angle(env, joint="j"):
    with env.locked() as (_, data):
        return data.joint(joint).qpos.item()


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("model", ["urdf", "delayed", *ACTUATORS])
@pytest.mark.parametrize(
    "command",
    [
        {"position": (0.125, 1 / 128)},
        {"velocity": (0, 1 / 64)},
        {"effort": (-2, 1 / 8)},
        {"position": (0, 1 / 128), "velocity": (0, 1 / 64), "effort": (1, 0)},
    ],
    ids="+".join,
)
def test_a_command_acts_as_the_same_command_from_python(make_env, arm, write, peer, model, command):
    lags = {"model.joints.j.delay": 0.014, "model.joints.j.interpolate": 0.01}
    settings = lags if model == "delayed" else {}
    if model in ACTUATORS:  # Its description lies beside it.
        arm = write("arm.xml", mjcf(HINGE, f"<actuator>{ACTUATORS[model]}</actuator>"))
    peer.tell(**command)
    env = make_env(arm, MujocoPlugins=[peer.plugin()], **settings)
    env.step(200)
    oracle = make_env(arm, MujocoPlugins=[], **settings)
    for tick in range(40):
        values = {part: value + tick * growth for part, (value, growth) in command.items()}
        oracle.step_and_observe(5, joints={"j": JointTarget(**values)})
    assert abs(angle(oracle)) > 0.01
    assert angle(env) == pytest.approx(angle(oracle), abs=1e-12)


def test_each_tick_gets_the_state_of_its_stamp(linked, peer):
    peer.tell(velocity=0.5)
    seen = [linked.step_and_observe(5) for _ in range(10)]
    linked.step(1)
    ticks = peer.requests(TICK)
    assert [tick["stamp"] for tick in ticks] == [n * 10**7 for n in range(11)]
    for tick, observation in zip(ticks[1:], seen, strict=True):
        assert tick["j/position"] == observation.position[0]
        assert tick["j/velocity"] == observation.velocity[0]
        assert tick["j/effort"] == observation.effort[0]


def test_python_is_not_on_the_path_of_a_tick(linked, peer, monkeypatch):
    peer.tell(position=(0, 0.001))
    linked.step(5)
    monkeypatch.setattr(JointTarget, "__new__", None)
    linked.step(500)
    monkeypatch.undo()
    assert angle(linked) == pytest.approx(0.1, abs=0.002)


def test_a_run_repeats_however_slow_the_peer_and_whoever_looks(make_env, arm, make_peer):
    ends = []
    for manner, strides in (("answer", [300]), ("dawdle", [7, 1, 92, 200])):
        peer = make_peer()
        peer.tell(manner, effort=(-45, 0.1))
        env = make_env(arm, MujocoPlugins=[peer.plugin()])
        for stride in strides:
            env.step_and_observe(stride)
            env.save_state()
        ends.append((angle(env), peer.requests(TICK)))
    assert ends[0] == ends[1]


def test_step_hooks_run_once_for_a_step_that_waits(make_env, arm, peer):
    HOOKS.clear()
    peer.tell("dawdle")
    make_env(arm, MujocoPlugins=[peer.plugin(), {"type": f"{__name__}:CountsSteps"}]).step(50)
    assert [n * 2_000_000 for n in range(50)] == HOOKS


def test_a_joint_follows_each_switch_and_holds_when_it_is_let_go(linked, peer):
    peer.tell(position=0.5)
    linked.step(500)
    assert angle(linked) == pytest.approx(0.5, abs=1e-4)
    peer.tell(velocity=-0.5)
    linked.step(500)
    assert angle(linked) == pytest.approx(0, abs=0.01)
    peer.tell(effort=0)
    linked.step(50)
    fallen = angle(linked)
    assert fallen > 0.03
    peer.tell()
    linked.step(500)
    assert angle(linked) == pytest.approx(fallen, abs=1e-4)


def test_a_command_outlasts_an_edit_and_a_spawn_between_ticks(make_env, arm, make_peer):
    peer = make_peer(rate=2)
    peer.tell(velocity=(0.1, 0.4))
    env = make_env(arm, MujocoPlugins=[peer.plugin()])
    env.step(260)
    env.set_gravity((0, 0, -9))
    env.spawn({"sphere": 0.1, "model": {"pose": "5 0 0"}}, "ball")
    env.step(240)
    assert angle(env) == pytest.approx(0.3, abs=0.005)
    assert len(peer.requests(START)) == 1


def test_an_infinite_command_is_ignored_with_a_warning(linked, peer, caplog):
    peer.tell(position=math.inf)
    linked.step(50)
    assert angle(linked) == pytest.approx(0, abs=1e-4)
    assert "/controller_manager: a command was ignored: joint 'j': position must" in caplog.text


def test_a_reset_a_rewind_and_a_restored_state_start_it_afresh(linked, peer):
    peer.tell(position=(0, 0.01))
    linked.step(100)
    first, state = angle(linked), linked.save_state()
    for rewind in (False, True):
        linked.reset(rewind_clock=rewind)
        assert peer.requests(START)[-1]["j/position"] == 0
        assert peer.requests(START)[-1]["stamp"] == linked.time_ns
        linked.step(100)
        assert angle(linked) == first
    linked.reset()
    linked.restore_state(state)
    assert [start["j/position"] for start in peer.requests(START)] == [0, 0, 0, 0, first]


def test_a_reset_returns_only_when_a_slow_start_is_over(make_env, arm, peer):
    """Or the goal that a client sends next would find its controller inactive."""
    env, released = make_env(arm, MujocoPlugins=[peer.plugin(timeout=60)]), threading.Event()
    peer.tell("hang")
    threading.Timer(4, lambda: (released.set(), peer.tell())).start()
    env.reset()
    assert released.is_set()


def test_it_hears_of_a_state_that_no_step_led_to(linked, peer):
    with linked.locked() as (_, data):
        data.qpos[0] = 2.001  # Just beyond its limit.
    wait_until(lambda: [show for show in peer.requests(SHOW) if show["j/position"] == 2])
    assert peer.requests(TICK) == []


def test_a_rate_above_that_of_the_steps_lowers_the_timestep(make_env, arm, make_peer, caplog):
    peer = make_peer(rate=1000)
    env = make_env(arm, MujocoPlugins=[peer.plugin()])
    env.step(10)
    assert env.runtime_options.timestep == 0.001
    assert len(peer.requests(TICK)) == 10
    assert "the timestep is lowered from 0.002 s to 0.001 s" in caplog.text


def test_a_hang_pauses_while_the_server_answers_and_no_tick_is_lost(linked, peer):
    linked.step(5)
    peer.tell("hang")
    linked.unpause()
    assert angle(linked) == pytest.approx(0, abs=1e-4)
    wait_until(lambda: not linked.is_running)
    with pytest.raises(StateError, match=r"/controller_manager .* has not answered for 1 s"):
        linked.step(5)
    assert linked.time_ns == 10**7
    peer.tell()
    linked.step(10)
    assert [tick["stamp"] for tick in peer.requests(TICK)] == [0, 1e7, 2e7]


def test_a_crash_pauses_and_a_reload_recovers(linked, peer):
    peer.tell("crash")
    with pytest.raises(StateError, match="/controller_manager has ended with status 3"):
        linked.step(5)
    assert linked.time_ns == 0
    peer.tell(position=0.2)
    linked.reload()
    linked.step(500)
    assert angle(linked) == pytest.approx(0.2, abs=1e-4)


def test_a_failed_start_refuses_the_load_and_leaves_no_process(make_env, arm, peer):
    peer.tell("fail")
    with pytest.raises(StateError, match="ros2_control: /controller_manager failed: it was told"):
        make_env(arm, MujocoPlugins=[peer.plugin()])
    assert is_gone(peer.pid)


def test_a_reload_and_a_shutdown_leave_no_process_and_no_memory(linked, peer):
    first = peer.pid
    linked.reload()
    assert is_gone(first)
    assert not is_gone(peer.pid)
    linked.shutdown()
    assert is_gone(peer.pid)
    assert "mujoco_ros_exchange" not in Path("/proc/self/maps").read_text()


def test_even_a_hung_peer_ends_when_the_server_is_killed(arm, peer):
    config = {"MujocoPlugins": [peer.plugin()]}
    script = (
        f"import mujoco_ros, sys\nenv = mujoco_ros.MujocoEnv({str(arm)!r}, config={config!r})\n"
        "print(flush=True); input(); env.unpause(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server:
        server.stdout.readline()
        peer.tell("hang")
        server.stdin.write(b"\n")
        server.stdout.readline()
        server.send_signal(signal.SIGKILL)
    wait_until(lambda: is_gone(peer.pid))


def test_each_entity_has_its_own_and_takes_it_along(make_env, arm, make_peer):
    peers = {"left": make_peer(100), "right": make_peer(250), "late": make_peer(50)}
    sections = {}
    for y, (name, peer) in enumerate(peers.items()):
        peer.tell(position=0.1 * (y + 1))
        sections[name] = {"modelfile": str(arm), "namespace": name, "model": {"pose": f"0 {y} 0"}}
        sections[name]["MujocoPlugins"] = [peer.plugin()]
    late = sections.pop("late")
    env = make_env(entities=sections)
    env.step(250)
    env.delete("left")
    env.spawn(late, "late")
    env.step(250)
    assert is_gone(peers["left"].pid)
    assert angle(env, "right/j") == pytest.approx(0.2, abs=1e-4)
    assert angle(env, "late/j") == pytest.approx(0.3, abs=1e-4)
    assert [len(peer.requests(TICK)) for peer in peers.values()] == [50, 250, 25]
    peers["late"].tell("crash")
    with pytest.raises(StateError, match="/late/controller_manager has ended"):
        env.step(50)


def test_sensors_are_placed_by_the_description_and_read_as_on_hardware(
    make_env, write, peer, caplog
):
    wrench = sensor_block("wrench", force="xyz", torque="xyz")
    tag = '<gazebo reference="j"><sensor name="wrench" type="force_torque"/></gazebo>'
    sensors = imu_block("imu", "arm") + wrench + imu_block("nowhere")
    robot = write("arm.urdf", pendulum(extra=block("j", more=sensors) + tag))
    peer.tell(position=0.5)
    make_env(robot, MujocoPlugins=[peer.plugin()]).step(1000)
    last = peer.requests(TICK)[-1]
    up = np.array([-math.sin(0.5), 0, math.cos(0.5)])
    assert last["imu/orientation.w"] == pytest.approx(math.cos(0.25), abs=1e-5)
    assert last["imu/orientation.y"] == pytest.approx(math.sin(0.25), abs=1e-5)
    assert [last[f"imu/linear_acceleration.{x}"] for x in "xyz"] == pytest.approx(9.81 * up, 1e-3)
    assert [last[f"wrench/force.{x}"] for x in "xyz"] == pytest.approx(-98.1 * up, 1e-3)
    assert "hold their initial or last written value: nowhere/*" in caplog.text
    assert "left out: <ros2_control> sensors" not in caplog.text


def test_a_sensor_has_the_noise_that_every_reader_gets(make_env, write, peer):
    write("arm.urdf", pendulum(extra=block("j", more=imu_block("imu"))))
    sensors = '<gyro name="imu_gyro" site="s" noise=".1"/>'
    sensors += '<framequat name="imu_quat" objtype="site" objname="s" noise=".1"/>'
    body = HINGE.replace("<geom", '<site name="s"/><geom')
    model = write("arm.xml", mjcf(body, f"<sensor>{sensors}</sensor>"))
    env = make_env(model, MujocoPlugins=[peer.plugin()])
    env.reset()
    seen = env.step_and_observe(15).sensors
    env.step(1)
    last = peer.requests(TICK)[-1]
    assert [last[f"imu/angular_velocity.{x}"] for x in "xyz"] == list(seen["imu_gyro"])
    assert [last[f"imu/orientation.{x}"] for x in "wxyz"] == list(seen["imu_quat"])
    assert seen["imu_gyro"][0] != 0


def test_an_mjcf_starts_at_the_initial_value_unless_it_is_placed(make_env, write, peer):
    initial = (
        '<state_interface name="position"><param name="initial_value">0.7</param></state_interface>'
    )
    urdf = write("other.urdf", pendulum(extra=block("j", interfaces=initial)))
    model, plugins = mjcf(HINGE), [peer.plugin(description=str(urdf))]
    env = make_env(model, MujocoPlugins=plugins)
    assert angle(env) == 0.7
    env.reset()
    assert angle(env) == 0.7
    placed = {"joint_map": {"j": 0.2}}
    assert angle(make_env(model, MujocoPlugins=plugins, initial_joint_positions=placed)) == 0.2


def test_evaluation_mode_gives_no_force_without_an_actuator_and_no_ground_truth(
    make_env, write, peer, caplog
):
    door = HINGE.replace('"j"', '"door"').replace('"arm"', '"door" pos="0 1 0"')
    elbow = '<body><joint name="elbow"/><geom size=".1"/></body></body>'
    actuator = '<actuator><motor joint="elbow"/></actuator>'
    model = write("arm.xml", mjcf(HINGE.replace("</body>", elbow) + door, actuator))
    settings = {"eval_mode": True, "admin_hash": "key", "MujocoPlugins": [peer.plugin()]}
    write("arm.urdf", PENDULUM)
    peer.tell(effort=-100)
    make_env(model, **settings).step(100, admin_hash="key")
    assert peer.requests(TICK)[-1]["j/position"] > 0
    assert "no actuator could carry out that command" in caplog.text
    write("arm.urdf", pendulum(extra=block("door", interfaces=STATES)))
    with pytest.raises(ConfigError, match="joint 'door', which is no part of a robot"):
        make_env(model, **settings)


def test_a_drive_controller_lets_the_robot_float(make_env, write, peer):
    robot = write(
        "base.urdf", two_wheeler().replace("</robot>", block("left", "right") + "</robot>")
    )
    file = write("c.yaml", "drive:\n  ros__parameters:\n    left_wheel_names: [left]\n")
    with make_env(robot, MujocoPlugins=[peer.plugin(parameters=str(file))]).locked() as (model, _):
        assert model.nv == 8


@pytest.mark.parametrize(
    ("urdf", "settings", "message"),
    [
        (pendulum(), {}, "has no <ros2_control> block"),
        (pendulum(extra=block("jj")), {}, "<ros2_control>: no such joint 'jj'; the model has j"),
        (PENDULUM, {"parameters": "/nowhere.yaml"}, "parameters: no such file: /nowhere.yaml"),
        (PENDULUM, {"parameters": __file__}, "parameters: cannot read"),
        (PENDULUM, {"spawn": ["a", "a"]}, "'a' is named twice"),
        (PENDULUM, {"remappings": ["a=b"]}, "not of the form old:=new"),
        (PENDULUM, {"executable": __file__}, "is no file that can be run"),
        (PENDULUM, {"executable": ""}, "sudo apt install ros-.ROS_DISTRO-ros2-control"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and "<robot" not in value else "",
)
def test_a_mistake_is_refused_with_its_mend(
    make_env, write, peer, monkeypatch, urdf, settings, message
):
    monkeypatch.setenv("AMENT_PREFIX_PATH", "")
    with pytest.raises(MujocoRosError, match=message):
        make_env(write("arm.urdf", urdf), MujocoPlugins=[peer.plugin(**settings)])


@pytest.mark.parametrize(
    "file", ["gz_ros2_control-system", "libign_ros2_control-system.so", "libgazebo_ros2_control.so"]
)
def test_without_the_stack_a_tag_is_left_out_and_says_what_to_install(
    make_env, write, monkeypatch, caplog, file
):
    monkeypatch.setenv("AMENT_PREFIX_PATH", "")
    write("package.xml", "<package><name>maker</name></package>")
    write("c.yaml", "controller_manager:\n  ros__parameters: {update_rate: 50}\n")
    parameters = "<parameters>$(find maker)/c.yaml</parameters>"
    tag = f'<gazebo><plugin filename="{file}">{parameters}</plugin></gazebo>'
    make_env(write("arm.urdf", pendulum(extra=block("j") + tag))).step(1)
    assert "built without ros2_control" in caplog.text


@pytest.mark.parametrize("part", ["position", "velocity", "effort"])
def test_its_commands_replay_without_it(linked, peer, tmp_path, part):
    linked.start_recording(tmp_path / "run.mcap")
    peer.tell(**{part: (0.1, 0.01)})
    linked.step(203)
    linked.reset()
    linked.step(101)
    qpos = qpos_of(linked)
    linked.shutdown()
    assert assert_replays_to(tmp_path / "run.mcap", qpos).steps == 304
