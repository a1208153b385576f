"""Recordings of a server on ROS, and playing them back to ROS."""

import signal
import sys

import numpy as np
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Vector3Stamped
from mujoco_ros_msgs import srv
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import Image, JointState
from support.control import trajectory
from support.models import ZOO
from support.recordings import forge, replayed
from support.ros import pixels, stamp
from tf2_msgs.msg import TFMessage

from mujoco_ros.recording.replay import Replay

PLUGINS = ["joint_states", {"type": "joint_trajectory", "joints": ["shoulder"]}]
IMAGE = "/mujoco_server/cameras/eye/rgb/image_raw"


def read_bag(path):
    read = {}
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            read.setdefault(connection.topic, []).append(message)
    return read


def test_a_free_run_with_a_goal_replays_and_holds_its_topics(serve, tmp_path):
    file = tmp_path / "run.mcap"
    client = serve(
        ZOO,
        f"record:={file}",
        "record_topics:=joint_states,/tf*,/clock,~/cameras/*/rgb/image_raw,*/camera_info,/typo",
        MujocoPlugins=PLUGINS,
        cam_config={"eye": {"frequency": 2, "quality": "fast"}},
        render_backpressure_policy="wait_for_slot",
        realtime=4,
    )
    client.ok(srv.SetPause, "set_pause", paused=False)
    name = "/joint_trajectory/follow_joint_trajectory"
    goal = client.goal(FollowJointTrajectory, name, trajectory=trajectory(["shoulder"], [-0.5]))
    client.outcome(goal)
    client.ok(srv.SetPause, "set_pause", paused=True)
    last = client.step(0)
    assert client.process.stop() == 0
    assert "'/typo' matches no topic" in client.process.output
    inputs = []
    replay = replayed(file, on_input=inputs.append)
    assert replay.difference is None
    assert replay.world.data.qpos[0] == last.joints.position[0]
    (goal,) = [given for given in inputs if given["kind"] == "goal"]
    assert goal["payload"][1]["trajectory"]["points"][0]["positions"] == [-0.5]
    read = read_bag(file)
    assert len(read["/joint_states"]) >= replay.steps // 5
    assert len(read["/clock"]) >= replay.steps // 3
    assert read["/tf_static"][0].transforms[0].child_frame_id == "eye_link"
    assert read[IMAGE][0].data.shape == (48 * 64 * 3,)
    assert read["/mujoco_server/cameras/eye/rgb/camera_info"][0].k[8] == 1


def test_the_services_record_a_part_which_then_plays_to_ros(serve, connect, launch, tmp_path):
    file = tmp_path / "part.mcap"
    client = serve(ZOO, cam_config={"eye": {"quality": "fast"}})
    client.step(50)
    client.ok(
        srv.StartRecording, "start_recording", path=str(file), topics=["/tf_static", "*/accel"]
    )
    client.step(200)
    client.ok(srv.AdminRequest, "stop_recording")
    assert not client.call(srv.StartRecording, "start_recording", path=str(file)).success
    read = read_bag(file)
    (sensor,) = [topic for topic in read if topic.endswith("/accel")]
    assert len(read["/tf_static"]) == 1

    listener = connect()
    (tmp_path / "boom").mkdir()
    (tmp_path / "boom/__init__.py").write_text("raise SystemExit('the named module ran')")
    forged = forge(
        file, tmp_path / "forged.mcap", schema=lambda name: name.replace("tf2_msgs", "boom")
    )
    command = [sys.executable, "-m", "mujoco_ros", "replay", forged, "--publish", "--loop"]
    player = launch(listener, command)
    listener.until(lambda: "loaded" in player.output, 120)
    states = listener.subscribe(JointState, "/joint_states")
    images = listener.subscribe(Image, IMAGE)
    listener.subscribe(TFMessage, "/tf")
    listener.subscribe(Vector3Stamped, sensor)
    listener.until(lambda: stamp(images[-1]) > 0 and stamp(states[-1]) > 0)
    player.process.send_signal(signal.SIGINT)
    assert player.wait() == 0
    assert "the named module ran" not in player.output
    with Replay(file) as replay:
        replay.advance((stamp(images[-1]) - replay.time_ns) // 2_000_000)
        assert np.array_equal(pixels(images[-1]), replay.draw("eye"))
    with Replay(file) as replay:
        replay.advance((stamp(states[-1]) - replay.time_ns) // 2_000_000)
        assert list(states[-1].position) == replay.positions(states[-1].name).tolist()
