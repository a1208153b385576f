import mujoco
import pytest
from mujoco_ros_msgs import srv
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from std_srvs.srv import Empty
from support.mjcf_features import FILES, MODELS
from support.models import ROOT
from support.ros import LATCHED, pixels
from support.urdf import robot

from mujoco_ros.model.usd.loader import has_decoder


@pytest.mark.parametrize("feature", MODELS)
def test_each_part_of_mjcf_loads_steps_resets_publishes_and_renders(embedded, write, feature):
    for name, content in FILES.items():
        write(name, content)
    keyframe = "start" if "keyframe" in feature else ""
    env, client = embedded(
        MODELS[feature],
        keyframe=keyframe,
        MujocoPlugins=["joint_states", "joint_control", "sensors"],
    )
    joints, images = (
        client.subscribe(JointState, "/joint_states"),
        client.subscribe(Image, "cameras/eye/rgb/image_raw"),
    )
    model = mujoco.MjModel.from_xml_path(str(write("model.xml", MODELS[feature])))
    data = mujoco.MjData(model)
    if keyframe:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_step(model, data, 200)
    for _ in range(2):
        client.step(200)
        seen = client.at(joints, env.time_ns)
        assert list(seen.position) == [data.joint(name).qpos[0] for name in seen.name]
        with env.locked() as (_, live):
            assert live.qpos.tobytes() == data.qpos.tobytes()
        client.call(Empty, "reset")
        assert (pixels(client.at(images, env.time_ns)) == pixels(images[0])).all() and pixels(
            images[0]
        ).std() > 5
    env.restore_state(env.save_state())
    env.spawn('<mujoco><worldbody><geom size="0.1" pos="2 2 2"/></worldbody></mujoco>', "extra")
    env.delete("extra")
    env.step(200)
    with env.locked() as (_, live):
        assert live.qpos.tobytes() == data.qpos.tobytes()


def test_a_urdf_comes_from_robot_description(serve):
    client = serve(wait=False, **{"model.topic": "robot_description"})
    assert not client.info().model_valid
    publisher = client.node.create_publisher(String, "/robot_description", LATCHED)
    publisher.publish(String(data=robot()))
    assert client.subscribe(JointState, "/joint_states")[0].name == ["lift", "follow"]
    publisher.publish(String(data=robot().replace('"follow"', '"grip"')))
    client.until(lambda: client.info().load_count == 2)
    client.ok(srv.Reload, "reload")
    assert client.step(1).joints.name == ["lift", "grip"]


@pytest.mark.skipif(not has_decoder(), reason="this MuJoCo has no USD decoder")
def test_usd_is_served_with_a_ros_parameter(serve):
    client = serve(ROOT / "test/models/usd/valid_float.usda", "--ros-args", "-p", "iterations:=9")
    assert client.step(10).joints.name == ["shoulder"] and client.get("iterations") == 9
