import itertools
import re
import shutil
import signal
import time

import mujoco
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PointStamped
from mujoco_ros_msgs import action, srv
from rcl_interfaces.msg import Log
from rclpy.utilities import get_rmw_implementation_identifier
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Int32
from std_srvs.srv import Empty
from support.models import INTEGRATORS, ROOT, UNSTABLE, ZOO, fetch, plain
from support.plugins import plugin
from support.ros import LATCHED, pixels, server_command, stamp

from mujoco_ros.messages import nanoseconds, xyz
from mujoco_ros.ros.transport import is_embedded


def times(clock):
    return [nanoseconds(message.clock) for message in clock]


def test_fetch_runs_unedited_with_a_changed_timestep_joint_states_and_three_planes(serve):
    client = serve(fetch(), cam_config={"external_camera_0": {"stream_type": 7}})
    assert client.set({"timestep": 0.001}).successful
    joints = client.subscribe(JointState, "/joint_states")
    camera = "cameras/external_camera_0"
    planes = [
        client.subscribe(Image, f"{camera}/{plane}/image_raw")
        for plane in ("rgb", "depth", "segmented")
    ]
    info = client.subscribe(CameraInfo, f"{camera}/rgb/camera_info")
    assert client.step_action(70)
    assert "robot0:elbow_flex_joint" in client.at(joints, 70_000_000).name
    images = [client.at(plane, 67_000_000) for plane in planes]
    assert [image.encoding for image in images] == ["rgb8", "32FC1", "rgb8"]
    assert all(
        pixels(image).shape[:2] == (480, 720) and len(np.unique(pixels(image))) > 5
        for image in images
    )
    assert client.at(info, 67_000_000).header.frame_id == "external_camera_0_optical_frame"


@pytest.mark.parametrize("subscribed", [False, True])
def test_1000_steps_equal_a_plain_loop_under_every_integrator(serve, subscribed):
    client = serve(ZOO)
    if subscribed:
        from geometry_msgs.msg import Vector3Stamped

        joints = client.subscribe(JointState, "/joint_states")
        client.subscribe(Vector3Stamped, "accel")
        client.subscribe(Image, "cameras/eye/rgb/image_raw")
    for integrator in INTEGRATORS:
        client.call(Empty, "reset")
        assert client.set({"integrator": integrator}).successful
        start = client.now()
        assert client.step_action(1000)
        model, data = plain(ZOO, integrator=integrator)
        for step in range(5, 1001, 5):
            mujoco.mj_step(model, data, 5)
            if subscribed and step % 100 == 0:
                mujoco.mj_forward(model, data)
                seen = client.at(joints, start + step * 2_000_000)
                assert [*seen.position, *seen.velocity, *seen.effort] == [
                    *data.qpos[:3],
                    *data.qvel[:3],
                    *data.qfrc_actuator[:3],
                ]
        assert client.now() == start + 1000 * 2_000_000
        assert list(client.step(0).joints.position) == data.qpos[:3].tolist()


def test_an_unbounded_run_has_sent_every_state_in_order_when_it_pauses(serve):
    client = serve(
        ZOO,
        realtime=-1,
        clock_rate=10,
        MujocoPlugins=[
            {"type": "joint_states", "rate": 10},
            {"type": "sensors", "update_rate": 10},
        ],
    )
    clock = client.subscribe(Clock, "/clock", 4000)
    joints = client.subscribe(JointState, "/joint_states", 4000)
    tips = client.subscribe(PointStamped, "tip", 4000)
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.until(lambda: len(joints) > 20)
    client.ok(srv.SetPause, "set_pause", paused=True)
    due = range(0, client.now() + 1, 10**8)
    assert client.at(joints, due[-1]) and client.at(tips, due[-1])
    client.until(lambda: times(clock)[-1] >= due[-1])
    assert list(map(stamp, joints)) == list(map(stamp, tips)) == list(due)
    assert times(clock) == sorted(times(clock)) and set(due) <= set(times(clock))
    model, data = plain(ZOO)
    for message, tip in zip(joints, tips, strict=True):
        mujoco.mj_forward(model, data)
        assert message.position.tolist() == data.qpos[:3].tolist()
        assert xyz(tip.point) == tuple(data.sensor("tip").data)
        mujoco.mj_step(model, data, 50)


def test_an_unbounded_run_sends_what_a_plugin_published_before_its_fault(serve):
    # The idle one keeps the topic up: DDS may drop the last messages of a publisher that has gone.
    plugins = [plugin("Countdown"), plugin("Countdown", name="idle", counts=False)]
    client = serve(ZOO, realtime=-1, MujocoPlugins=plugins)
    numbers = client.subscribe(Int32, "left", first=False)
    client.until(lambda: "counting" in client.process.output)
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.until(lambda: [number.data for number in numbers] == [3, 2, 1, 0])


def test_fast_dds_takes_the_servers_profile(serve):
    if "fastrtps" not in get_rmw_implementation_identifier():
        pytest.skip("the middleware is not Fast DDS")
    if shutil.disk_usage("/dev/shm").free < 512 << 20:
        pytest.skip("/dev/shm has too little room for the profile")
    process = serve(ZOO).process
    segments = [at.size for at in process.process.memory_maps() if at.path.startswith("/dev/shm/")]
    assert max(segments) >= 16 << 20 and "XMLPARSER" not in process.output


def test_the_clock_never_goes_back_unasked_and_the_arm_holds_its_pose(serve):
    client = serve(ZOO, initial_joint_positions={"joint_map": {"shoulder": -0.4}})
    clock, joints = client.subscribe(Clock, "/clock"), client.subscribe(JointState, "/joint_states")
    for kind, name in (
        (Empty, "reset"),
        (srv.Reload, "reload"),
        (Empty, "load_initial_joint_states"),
        (srv.ResetEpisode, "reset_episode"),
    ):
        before = client.now()
        client.call(kind, name)
        assert client.at(joints, before + 1).position[0] == -0.4
        assert client.step(501).joints.position[0] == pytest.approx(-0.4, abs=0.01)
        client.until(lambda: times(clock)[-1] == before + 1 + 501 * 2_000_000)  # noqa: B023
    assert times(clock) == sorted(times(clock)) and client.info().load_count == 2
    client.ok(srv.ResetEpisode, "reset_episode", keyframe="bent", rewind_clock=True)
    client.until(lambda: times(clock)[-1] == 0)
    count = len(clock)
    client.until(lambda: len(clock) >= count + 2)  # It goes on while paused.


def test_pause_speed_and_the_step_action(serve):
    client, feedback = serve(ZOO), []
    assert client.outcome(client.goal(action.Step, "step", feedback, num_steps=300)).result.success
    assert not client.call(srv.SetFloat, "set_rt_factor", value=0.0).success
    client.ok(srv.SetFloat, "set_rt_factor", value=0.5)
    client.ok(srv.SetPause, "set_pause", paused=False)
    assert client.get("running", "realtime") == [True, 0.5] and not client.step_action(1)
    client.until(lambda: client.info().rt_measured > 0)
    assert client.set({"running": False}).successful and client.info().paused
    assert feedback[-1].steps_left == 0
    assert client.call(srv.GetStateUint, "get_loading_request_state").state.value == 0
    client.call(Empty, "shutdown")
    assert client.process.wait() == 0


def test_a_step_goal_can_be_canceled(serve):
    client = serve(
        ZOO, render_backpressure_policy="wait_for_slot", cam_config={"eye": {"frequency": 500}}
    )
    client.subscribe(CameraInfo, "cameras/eye/rgb/camera_info", 1)
    goal = client.goal(action.Step, "step", num_steps=65535)
    client.until(lambda: client.info().pending_sim_steps)
    client.result(goal.cancel_goal_async())
    assert (
        client.outcome(goal).status == GoalStatus.STATUS_CANCELED
        and client.info().pending_sim_steps == 0
    )


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("<mujoco><oops/></mujoco>", {}, "oops"),
        (ZOO, {"timstep": 1}, "config_0.yaml: timstep: no such setting"),
        (ZOO, {"initial_joint_positions": {"joint_map": {"box": 1}}}, "box: needs 7 numbers"),
        (
            ZOO.replace('name="accel"', 'name="a b"').replace(
                'framepos name="tip"', 'framepos name="a-b"'
            ),
            {},
            "sensor 'a b' and sensor 'a-b'",
        ),
    ],
    ids=["model", "config", "joint", "collision"],
)
def test_a_bad_start_gives_one_message_and_a_failing_status(serve, model, settings, message):
    process = serve(model, wait=False, render_offscreen=False, **settings).process
    assert process.wait() == 1
    assert message in process.output and len(process.output.splitlines()) == 1


@pytest.mark.skipif(not is_embedded(), reason="a sourced ROS may have that middleware")
def test_another_middleware_than_the_embedded_one_is_refused(serve):
    process = serve(ZOO, wait=False, variables={"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}).process
    assert process.wait() == 1 and "has Fast DDS only" in process.output


def test_a_bad_reload_leaves_the_old_model_running(serve, write):
    client = serve(ZOO, unpause=True)
    response = client.call(srv.Reload, "reload", model="<mujoco><oops/></mujoco>")
    assert not response.success and "oops" in response.status_message
    write("config_0.yaml", "initial_joint_positions.joint_map.elbow: 1 2")
    assert "elbow: needs 1 number" in client.call(srv.Reload, "reload").status_message
    now = client.now()
    client.until(lambda: client.now() > now)
    assert client.info().load_count == 1 and "Traceback" not in client.process.output


def test_without_a_model_it_waits_for_one_and_a_topic_may_change_its_type(serve):
    from geometry_msgs.msg import PointStamped, QuaternionStamped

    client = serve(wait=False)
    client.until(lambda: "waiting for `reload`" in client.process.output)
    assert not client.info().model_valid and "Loading Window" in client.set({"density": 1.0}).reason
    client.ok(srv.Reload, "reload", model=ZOO)
    client.node.destroy_subscription(client.subscribe(PointStamped, "tip").subscription)
    client.ok(srv.Reload, "reload", model=ZOO.replace("framepos", "framequat"))
    assert client.subscribe(QuaternionStamped, "tip")[0].quaternion.w == 1


@pytest.mark.parametrize(
    ("doing", "number"),
    list(
        itertools.product(
            ["running", "paused", "rendering", "loading"], [signal.SIGINT, signal.SIGTERM]
        )
    ),
)
def test_a_signal_ends_it_promptly_with_status_0(serve, write, doing, number):
    stall = (
        [plugin("Gatekeeper", while_exists=str(write("stall", "")))] if doing == "loading" else []
    )
    cameras = {"eye": {"width": 1280, "height": 720, "frequency": 100}}
    client = serve(
        ZOO,
        wait=not stall,
        unpause=doing != "paused",
        realtime=-1,
        MujocoPlugins=stall,
        cam_config=cameras,
    )
    assert bool(client.info().loading_state.value) == (doing == "loading")
    if doing == "rendering":
        client.subscribe(Image, "cameras/eye/rgb/image_raw", 1)
    client.process.process.send_signal(number)
    assert client.process.wait(2) == 0 and "Traceback" not in client.process.output


def test_paused_it_uses_under_two_percent_of_a_core(serve):
    client = serve(ZOO)
    clock, process = client.subscribe(Clock, "/clock"), client.process.process
    client.until(lambda: len(clock) >= 2)
    start, used = time.monotonic(), sum(process.cpu_times()[:2])
    client.until(lambda: len(clock) >= 6)
    assert (sum(process.cpu_times()[:2]) - used) / (time.monotonic() - start) < 0.02


def test_num_steps_ends_it_after_exactly_that_many(serve):
    client = serve(ZOO, "num_steps:=123", "clock_rate:=0")
    clock = client.subscribe(Clock, "/clock")
    client.ok(srv.SetPause, "set_pause", paused=False)
    assert client.process.wait() == 0
    client.until(lambda: times(clock)[-1] == 246_000_000)
    assert sorted(set(times(clock))) == list(range(0, 246_000_001, 2_000_000))


def test_divergence_pauses_reports_and_publishes_no_nan(serve):
    client = serve(UNSTABLE, MujocoPlugins=[{"type": "joint_states", "rate": 0}])
    joints = client.subscribe(JointState, "/joint_states")
    assert not client.step_action(1000)
    assert "joint 'spring'" in client.diagnostics("physics")["message"]
    assert len(joints) > 1 and all(
        np.isfinite([*m.position, *m.velocity, *m.effort]).all() for m in joints
    )
    client.call(Empty, "reset")
    assert client.step_action(1)


def test_the_demo_moves_with_its_cameras_in_a_namespace(connect, launch):
    client = connect(server="/robot/mujoco_server")
    launch(client, server_command("namespace:=robot", "clock_rate:=-1"))
    joints = client.subscribe(JointState, "/robot/joint_states")
    for camera in ("workspace_cam", "wrist"):
        assert pixels(client.subscribe(Image, f"cameras/{camera}/rgb/image_raw", 1)[0]).std() > 10
    client.until(lambda: abs(joints[-1].position[1] - joints[0].position[1]) > 0.05)
    assert stamp(joints[-1]) > stamp(joints[0]) and "/clock" not in client.topics()


def test_two_environments_serve_ros_from_one_process(embedded):
    (first, first_client), (second, second_client) = embedded(ZOO), embedded(ZOO)
    first.step(3)
    second_client.step(5)
    assert (first_client.now(), second.time_ns) == (6_000_000, 10_000_000)


def test_every_service_is_in_the_manual(embedded):
    declared = embedded(ZOO)[0]._server.ros_side.endpoints.declared()
    own = {
        name.removeprefix("/mujoco_server/")
        for name in declared
        if name.startswith("/mujoco_server/")
    }
    own = {
        name
        for name in own
        if not re.search("^cameras/|_parameter_types|^[a-z]+_parameters|type_desc", name)
    }
    text = (ROOT / "docs/services.md").read_text()
    assert len(own) > 40 and [name for name in own if f"`{name}`" not in text] == []


@pytest.mark.parametrize(("threshold", "skipped"), [("info", 0), ("warn", 2)])
def test_a_plugins_log_reaches_rosout_with_its_levels(serve, threshold, skipped):
    crier = plugin("Crier", name="crier")
    client = serve(ZOO, "--ros-args", "--log-level", threshold, wait=False, MujocoPlugins=[crier])
    heard = client.subscribe(Log, "/rosout", LATCHED)
    client.until(lambda: any("50%" in at.msg for at in heard))
    levels = [(20, 20), (25, 20), (30, 30), (40, 40), (50, 40)][skipped:]
    assert [(at.name, at.msg, at.level, at.function) for at in heard if "%" in at.msg] == [
        ("mujoco_server", f"crier: {given}%s of 100%", shown, "on_load") for given, shown in levels
    ]
