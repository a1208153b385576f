"""What a load puts on ROS: only once it is active, in order, and no longer than it lasts."""

import gc
import threading
import weakref

import pytest
from mujoco_ros_msgs import msg, srv
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Int32
from support.models import ZOO, mjcf
from support.plugins import plugin
from support.ros import LATCHED
from tf2_msgs.msg import TFMessage

from mujoco_ros import PluginError
from mujoco_ros.messages import nanoseconds

PARCEL = mjcf('<body><freejoint/><geom size="0.1"/></body>')
CROWD = mjcf("<body>" + "<body/>" * 10 + "</body>")
AIMING = ZOO.replace(
    "<light", '<camera name="aim" mode="targetbody" target="box" pos="0 2 2"/><light'
)


def test_a_refused_load_or_spawn_publishes_nothing(embedded):
    env, client = embedded(ZOO, MujocoPlugins=[plugin("Announcer")])
    heard = client.subscribe(Int32, "bodies", LATCHED)
    for refused in (env.load_from_string, lambda xml: env.spawn(xml, "crowd")):
        with pytest.raises(PluginError):
            refused(CROWD)
    env.spawn(PARCEL, "parcel")
    client.until(lambda: len(heard) > 1)
    assert [message.data for message in heard] == [7, 8]


def test_no_image_is_sent_before_the_clock_of_its_stamp(serve):
    camera = {"eye": {"frequency": 5, "quality": "fast", "width": 8, "height": 8}}
    client = serve(ZOO, realtime=-1, clock_rate=5, cam_config=camera)
    clocks, images = {}, {}

    def note(sent, time):
        return lambda message, info: sent.setdefault(
            nanoseconds(time(message)), info["source_timestamp"]
        )

    client.node.create_subscription(Clock, "/clock", note(clocks, lambda one: one.clock), 5000)
    topic = client.name("cameras/eye/rgb/image_raw")
    client.node.create_subscription(Image, topic, note(images, lambda one: one.header.stamp), 5000)
    client.until(lambda: clocks and images)
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.until(lambda: len(images.keys() & clocks.keys()) > 200)
    assert [
        time for time in images.keys() & clocks.keys() if time and images[time] < clocks[time]
    ] == []


def test_endpoints_timers_threads_and_models_do_not_pile_up(embedded, monkeypatch):
    plugins = [plugin("NodeUser"), "joint_states", "joint_control", "sensors", "ground_truth"]
    plugins += [
        {"type": "joint_trajectory", "joints": ["elbow"]},
        {"type": "gripper", "joint": "rail"},
    ]
    env, client = embedded(AIMING, MujocoPlugins=plugins)
    node, models = env._server.ros_side.node, []
    client.subscribe(Image, "cameras/eye/rgb/image_raw")
    client.subscribe(JointState, "/joint_states")
    client.subscribe(TFMessage, "/tf")

    def counts():
        kinds = (node.publishers, node.subscriptions, node.services, node.timers, node.waitables)
        return [len(list(kind)) for kind in kinds], threading.active_count()

    before = client.until(lambda: "loader" not in str(threading.enumerate()) and counts())
    monkeypatch.setattr(gc, "collect", lambda: 0)
    gc.disable()
    try:
        for _ in range(3):
            for change in (env.reload, lambda: env.spawn(PARCEL, "new"), lambda: env.delete("new")):
                with env.locked() as (model, data):
                    models.append(weakref.ref(model))
                del model, data
                change()
                env.step(40)
        assert client.until(lambda: counts() == before, 10)
        assert client.until(lambda: not any(model() for model in models), 10)
    finally:
        gc.enable()
    assert "/mujoco_server/once" in [publisher.topic_name for publisher in node.publishers]


def test_a_camera_that_aims_at_an_object_has_no_tf_in_evaluation_mode(serve):
    client = serve(AIMING)
    assert client.until(lambda: "/tf" in client.topics())
    client = serve(AIMING, eval_mode=True, admin_hash="secret")
    client.until(lambda: "/mujoco_server/cameras/aim/rgb/image_raw" in client.topics())
    assert "/tf" not in client.topics()


def test_the_log_says_how_to_resume_and_warns_of_a_second_clock(serve):
    client = serve(ZOO)
    client.until(lambda: "ros2 service call /mujoco_server/set_pause" in client.process.output)
    assert "publishers" not in client.process.output
    client.node.create_publisher(Clock, "/clock", 1)
    assert client.until(
        lambda: "/clock has 2 publishers (/client, /mujoco_server)" in client.process.output
    )


def test_a_reply_says_when_nothing_was_set(serve):
    reply = serve(ZOO).ok(srv.SetBodyState, "set_body_state", state=msg.BodyState(name="box"))
    assert "nothing was set" in reply.status_message
