import os
import shutil
import subprocess
import sys
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from geometry_msgs.msg import (
    AccelStamped,
    PointStamped,
    PoseStamped,
    QuaternionStamped,
    TwistStamped,
    Vector3Stamped,
    WrenchStamped,
)
from mujoco_ros_msgs import msg, srv
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState, MagneticField
from support.models import ROOT, ZOO, mjcf, plain
from support.plugins import HOOKS, plugin
from support.ros import stamp
from support.tf import Tf

from mujoco_ros import Publisher
from mujoco_ros.messages import set_pose, xyz
from mujoco_ros.ros.endpoints.port_registry import interface
from mujoco_ros_plugins.sensors.single import single_output
from mujoco_ros_plugins.sensors.topic import SensorTopic

RESTING = mjcf(
    '<geom name="floor" type="plane" size="1 1 1"/><body name="puck" pos="0 0 0.1"><freejoint/>'
    '<geom name="puck" type="box" size="0.1 0.1 0.1" mass="2"/><site name="imu"/></body>'
    '<body name="weight" pos="1 0 1"><site name="hook"/><geom size="0.1" pos="0 0 -0.3" mass="1"/></body>',
    '<sensor><accelerometer name="a" site="imu" noise="0.02"/><gyro name="g" site="imu"/>'
    '<framequat name="q" objtype="site" objname="imu" noise="0.1"/>'
    '<force name="f" site="hook"/><torque name="t" site="hook"/></sensor>',
).replace('<site name="hook"/>', '<joint axis="0 1 0"/><site name="hook"/>')
FRAME = 'objtype="site" objname="tip"'
EVERY_SENSOR = {
    **dict.fromkeys(
        [
            "touch",
            "accelerometer",
            "velocimeter",
            "gyro",
            "force",
            "torque",
            "magnetometer",
            "rangefinder",
        ],
        'site="tip"',
    ),
    **dict.fromkeys(
        [
            "jointpos",
            "jointvel",
            "jointactuatorfrc",
            "jointlimitpos",
            "jointlimitvel",
            "jointlimitfrc",
        ],
        'joint="elbow"',
    ),
    **dict.fromkeys(
        [
            "tendonpos",
            "tendonvel",
            "tendonactuatorfrc",
            "tendonlimitpos",
            "tendonlimitvel",
            "tendonlimitfrc",
        ],
        'tendon="cord"',
    ),
    **dict.fromkeys(["actuatorpos", "actuatorvel", "actuatorfrc"], 'actuator="elbow"'),
    **dict.fromkeys(["ballquat", "ballangvel"], 'joint="socket"'),
    **{
        f"frame{what}": FRAME
        for what in [
            "pos",
            "quat",
            "xaxis",
            "yaxis",
            "zaxis",
            "linvel",
            "angvel",
            "linacc",
            "angacc",
        ]
    },
    **dict.fromkeys(["subtreecom", "subtreelinvel", "subtreeangmom"], 'body="upper"'),
    **dict.fromkeys(["distance", "normal", "fromto"], 'geom1="box" geom2="cart" cutoff="9"'),
    **dict.fromkeys(["e_potential", "e_kinetic", "clock"], ""),
    "camprojection": 'site="tip" camera="eye"',
    "insidesite": f'site="tip" {FRAME}',
    "contact": 'geom1="box" data="found force"',
    "tactile": 'geom="box" mesh="pad"',
    "user": 'dim="2"',
}
SENSOR_ZOO = ZOO[: ZOO.index("<sensor>")].replace(
    'name="elbow" axis', 'name="elbow" range="-2 2" axis'
) + (
    '<asset><mesh name="pad" builtin="sphere" params="0"/></asset><extension><plugin plugin="mujoco.sensor.touch_grid"/></extension>'
    '<tendon><fixed name="cord" range="-1 1"><joint joint="rail" coef="1"/></fixed></tendon><sensor>'
    + "".join(f'<{kind} name="{kind}" {attributes}/>' for kind, attributes in EVERY_SENSOR.items())
    + f'<plugin name="plugin" plugin="mujoco.sensor.touch_grid" {FRAME}><config key="size" value="2 2"/>'
    '<config key="fov" value="20 20"/><config key="gamma" value="0"/><config key="nchannel" value="1"/></plugin></sensor></mujoco>'
)


def numbers(message):
    if hasattr(message, "quaternion"):
        return [message.quaternion.w, *xyz(message.quaternion)]
    vector = getattr(message, "vector", None) or getattr(message, "point", None)
    return list(xyz(vector) if vector else getattr(message, "values", None) or [message.value])


def test_every_sensor_type_gets_a_fitting_message_and_a_frame_that_tf_knows(serve):
    model, data = plain(SENSOR_ZOO)
    assert set(model.sensor_type) == {int(kind) for kind in mujoco.mjtSensor.__members__.values()}
    client = serve(
        SENSOR_ZOO, MujocoPlugins=["ground_truth", "mujoco_ros_sensors/MujocoRosSensorsPlugin"]
    )
    client.step(300)
    mujoco.mj_step(model, data, 300)
    mujoco.mj_forward(model, data)
    tf, frames = Tf(client), {}
    client.until(lambda: "/mujoco_server/plugin_GT" in client.topics())
    types = {
        topic.rpartition("/")[2]: kinds[0]
        for topic, kinds in client.node.get_topic_names_and_types()
    }
    for name in [*EVERY_SENSOR, "plugin"]:
        message = client.subscribe(interface(types[name]), name)[0]
        expected = data.sensor(name).data.tolist()
        assert numbers(message) == (
            [np.inf] if (name, expected) == ("rangefinder", [-1]) else expected
        ), name
        frames[name] = message.header.frame_id
        tf.in_world(frames[name], stamp(message))
    assert [frames[name] for name in ("gyro", "framepos", "ballangvel", "subtreecom")] == [
        "tip",
        "world",
        "bob",
        "world",
    ]
    assert [
        types[name].rpartition("/")[2] for name in ("touch", "gyro", "framepos", "ballquat", "user")
    ] == [*("ScalarStamped", "Vector3Stamped", "PointStamped", "QuaternionStamped", "ArrayStamped")]


class Decoder(Publisher):
    """Keeps what a subscriber would decode."""

    subscribed = True

    def __init__(self, kind):
        self.message = interface(kind)
        self.decoded, self.sent_as = [], set()

    def serialize(self, message):
        return serialize_message(message)

    def publish(self, message):
        self.sent_as.add(type(message))
        sent = message if isinstance(message, bytes) else self.serialize(message)
        self.decoded.append(deserialize_message(sent, self.message))


@pytest.mark.parametrize("noise", [False, True])
def test_the_prepared_bytes_of_every_sensor_type_decode_to_the_plain_message(make_env, noise):
    pairs = {}

    def load(context, model, data):
        for name in context.names.ids("sensor"):
            context.set_sensor_noise({name: ([0.1], [0.2])})
            output = single_output(model, context.names, name)
            pairs[name] = Decoder(output.kind), Decoder(output.kind)
            for way, decoder in zip(
                (output, replace(output, flatten=())), pairs[name], strict=True
            ):
                SensorTopic(context, way, decoder, noise).start(10, context.sensor_stage([name]))

    make_env(SENSOR_ZOO, MujocoPlugins=[plugin("Calls", load=load)]).step(600)
    assert set(pairs) == {*EVERY_SENSOR, "plugin"}
    for name, (prepared, ordinary) in pairs.items():
        assert (prepared.sent_as, ordinary.sent_as) == ({bytes}, {ordinary.message}), name
        assert len(prepared.decoded) == 13, name  # With that of the initial state.
        assert prepared.decoded == ordinary.decoded, name


def test_a_resting_imu_a_hanging_mass_and_their_contacts(serve):
    client = serve(RESTING, MujocoPlugins=["sensors", "contacts"])
    client.step(1000)
    truth, noisy = (client.subscribe(Imu, f"imu/imu{suffix}")[0] for suffix in ("_GT", ""))
    assert (
        xyz(truth.linear_acceleration) == pytest.approx((0, 0, 9.81), abs=1e-6)
        and truth.header.frame_id == "imu"
    )
    assert noisy.linear_acceleration_covariance[::4] == pytest.approx([0.0004] * 3)
    assert noisy.linear_acceleration != truth.linear_acceleration
    turn = numbers(client.subscribe(QuaternionStamped, "q")[0])
    assert (
        np.linalg.norm(turn) == pytest.approx(1) and turn[0] < 1 and turn[0] == noisy.orientation.w
    )
    assert xyz(client.subscribe(WrenchStamped, "hook/wrench")[0].wrench.force) == pytest.approx(
        (0, 0, 9.81)
    )
    contacts = client.subscribe(msg.Contacts, "contacts")[0].contacts
    assert {(at.geom1, at.body1, at.geom2, at.body2, xyz(at.normal)) for at in contacts} == {
        ("floor", "world", "puck", "puck", (0, 0, 1))
    }
    assert sum(at.force.z for at in contacts) == pytest.approx(2 * 9.81) and contacts[0].depth > 0


COMPASS = mjcf(
    '<body><geom size="0.1"/><site name="compass" euler="0 0 90"/></body>',
    '<option magnetic="2e-5 0 -4e-5"/>'
    '<sensor><magnetometer name="mag" site="compass" noise="1e-6"/></sensor>',
)
FIELD_AT_COMPASS = pytest.approx((0, -2e-5, -4e-5), abs=1e-12)


def test_a_magnetometer_gives_a_magnetic_field_beside_its_vector(serve):
    client = serve(COMPASS, MujocoPlugins=["sensors"])
    vector = client.subscribe(Vector3Stamped, "mag")[0]
    noisy = client.subscribe(MagneticField, "mag/magnetic_field")[0]
    truth = client.subscribe(MagneticField, "mag/magnetic_field_GT")[0]
    assert xyz(truth.magnetic_field) == FIELD_AT_COMPASS
    assert not truth.magnetic_field_covariance.any()
    assert xyz(noisy.magnetic_field) == xyz(vector.vector)
    assert xyz(noisy.magnetic_field) != FIELD_AT_COMPASS
    np.testing.assert_allclose(noisy.magnetic_field_covariance, 1e-12 * np.eye(3).ravel())
    assert noisy.header.frame_id == "compass"


@pytest.mark.parametrize("taken", ["mag/magnetic_field", "mag/magnetic_field_GT"])
def test_a_magnetic_field_gives_way_to_a_sensor_that_has_its_topic(serve, taken):
    model = COMPASS.replace("</sensor>", f'<gyro name="{taken}" site="compass"/></sensor>')
    client = serve(model, MujocoPlugins=["sensors"])
    assert xyz(client.subscribe(Vector3Stamped, taken)[0].vector) == (0, 0, 0)
    assert xyz(client.subscribe(Vector3Stamped, "mag_GT")[0].vector) == FIELD_AT_COMPASS
    assert "its MagneticField is left out" in client.process.output


def test_a_compound_moves_the_magnetic_field_to_another_topic(serve):
    compound = {"field": {"type": "magnetic_field", "sensors": ["mag"], "topic": "imu/mag"}}
    client = serve(COMPASS, MujocoPlugins=[{"type": "sensors", "compound": compound}])
    assert xyz(client.subscribe(MagneticField, "/imu/mag_GT")[0].magnetic_field) == FIELD_AT_COMPASS
    assert "/mujoco_server/mag/magnetic_field" not in client.topics()


def test_a_sensor_tf_the_joint_state_and_compounds_agree_at_one_stamp(serve):
    parts = {
        "pose": ["framequat", "framepos"],
        "twist": ["framelinvel", "frameangvel"],
        "accel": ["framelinacc", "frameangacc"],
    }
    parts["odometry"] = ["framepos", "framequat", "framelinvel", "gyro"]
    compound = {kind: {"type": kind, "sensors": sensors} for kind, sensors in parts.items()}
    plugins = [
        "joint_states",
        {"type": "ground_truth", "sites": ["tip"]},
        {"type": "sensors", "compound": compound},
    ]
    client = serve(SENSOR_ZOO, MujocoPlugins=plugins)
    topics = {
        "framepos": PointStamped,
        "/joint_states": JointState,
        "pose": PoseStamped,
        "twist": TwistStamped,
    }
    topics |= {"accel": AccelStamped, "odometry": Odometry, "velocimeter": Vector3Stamped}
    tf, inboxes = Tf(client), [client.subscribe(kind, topic) for topic, kind in topics.items()]
    client.step(50, joints=msg.JointCommand(name=["shoulder", "elbow"], position=[1.0, -1.0]))
    for time_ns in range(10**7, 10**8, 10**7):
        point, joints, pose, twist, accel, odometry, local = (
            client.at(inbox, time_ns) for inbox in inboxes
        )
        angles = np.cumsum(joints.position[:2])
        expected = [[0.4, 0.3] @ np.cos(angles), 0, 1.5 - [0.4, 0.3] @ np.sin(angles)]
        for found in (
            xyz(point.point),
            tf.in_world("tip", time_ns)[:3, 3],
            xyz(pose.pose.position),
        ):
            np.testing.assert_allclose(found, expected, atol=1e-9)
        assert (
            twist.twist.angular.y == pytest.approx(sum(joints.velocity[:2]))
            and abs(accel.accel.linear.z) > 0
        )
        assert (
            xyz(odometry.twist.twist.linear) == pytest.approx(xyz(local.vector))
            and odometry.child_frame_id == "tip"
        )


def test_noise_has_its_deviation_and_repeats_whoever_else_subscribes(serve):
    settings = {
        "type": "sensors",
        "sensors": {"g": {"std": [0.1, 0.2, 0.3], "mean": 1, "update_rate": 0}},
    }
    client = serve(RESTING, MujocoPlugins=[settings])
    gyro = client.subscribe(Vector3Stamped, "g", 10_000)

    def episode(seed, steps):
        client.ok(srv.ResetEpisode, "reset_episode", seed=seed)
        start = client.now()
        for _ in range(steps // 50):
            client.step(50)
            client.until(lambda: stamp(gyro[-1]) == client.now())
        return np.array([xyz(message.vector) for message in gyro if stamp(message) > start])

    first = episode(1, 3000)
    np.testing.assert_allclose(
        [first.std(axis=0), first.mean(axis=0)], [[0.1, 0.2, 0.3], [1, 1, 1]], rtol=0.05
    )
    client.subscribe(Imu, "imu/imu", 1)
    assert (episode(1, 100) == first[:100]).all() and (episode(2, 100) != first[:100]).all()
    register = (srv.RegisterSensorNoiseModels, "register_noise_models")
    assert not client.call(
        *register, noise_models=[msg.SensorNoiseModel(sensor_name="g", std=[-1.0], set_flag=1)]
    ).success
    client.ok(
        *register, noise_models=[msg.SensorNoiseModel(sensor_name="g", std=[0.0, 0.0], set_flag=5)]
    )
    assert (episode(1, 100).std(axis=0) > 1e-6).tolist() == [False, True, False]


def test_mocap_by_topic_and_by_service(serve):
    client, move = (
        serve(ZOO, MujocoPlugins=["mujoco_ros_mocap/MocapPlugin"]),
        msg.MocapState(name=["target"], pose=[PoseStamped()]),
    )

    def position():
        return xyz(
            client.ok(srv.GetBodyState, "get_body_state", name="target").state.pose.pose.position
        )

    client.deliver(client.publisher(msg.MocapState, "mocap_poses"), move)
    assert position() == (0, 0, 0)
    set_pose(move.pose[0].pose, (1, 2, 3), (1, 0, 0, 0))
    client.ok(srv.SetMocapState, "set_mocap_state", mocap_state=move)
    move.name = ["box"]
    assert not client.call(srv.SetMocapState, "set_mocap_state", mocap_state=move).success
    assert position() == (1, 2, 3) and client.now() == 2


def test_a_plugin_that_raises_in_each_hook_in_turn_is_named_and_contained(serve):
    client = serve(ZOO, MujocoPlugins=[plugin("Recorder", name="bad"), "joint_states"])
    joints = client.subscribe(JointState, "/joint_states")
    for hook in HOOKS:
        assert client.set({"MujocoPlugins.bad.fail_in": hook}).successful
        reloaded = client.call(srv.Reload, "reload")
        assert reloaded.success == (hook not in ("edit_spec", "on_load"))
        client.call(srv.ResetEpisode, "reset_episode")
        client.step_action(1)
        client.ok(
            srv.SetBodyState,
            "set_body_state",
            state=msg.BodyState(name="box", mass=2.0),
            set_mass=True,
        )
        client.call(
            srv.RestoreState, "restore_state", state=client.call(srv.SaveState, "save_state").state
        )
        client.call(srv.Reload, "reload")
        named = [
            line
            for line in [reloaded.status_message, *client.process.output.splitlines()]
            if "plugin 'bad'" in line
        ]
        assert any(f"in {hook}" in line for line in named), hook
    client.step(5)
    client.at(joints, client.now())


def test_100_reloads_leave_no_publisher_behind(serve):
    client = serve(
        ZOO,
        MujocoPlugins=[
            "joint_states",
            "sensors",
            plugin("Talker"),
            {"type": "gripper", "joint": "rail"},
        ],
    )
    joints = client.subscribe(JointState, "/joint_states")
    client.until(lambda: {"/mujoco_server/raw", "/diagnostics"} <= client.topics())
    before = client.topics()
    for number in range(99, -1, -1):
        client.ok(
            srv.Reload, "reload", model=ZOO.replace('name="accel"', f'name="accel{number or ""}"')
        )
    client.until(
        lambda: (
            client.topics() == before and client.node.count_publishers("/mujoco_server/raw") == 1
        )
    )
    assert {client.node.count_publishers(topic) for topic in before - {"/parameter_events"}} == {1}
    client.until(lambda: [stamp(message) for message in joints] == list(range(101)))


def test_the_example_plugin_installs_and_loads_through_its_entry_point(serve, tmp_path):
    source = shutil.copytree(ROOT / "examples/wind_plugin", tmp_path / "source")
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        source,
    ]
    subprocess.run(install, check=True, timeout=120)
    path = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), os.environ.get("PYTHONPATH", "")])
    }
    client = serve(
        ZOO, variables=path, MujocoPlugins=[{"type": "wind", "body": "cart", "strength": 4}]
    )
    wind = client.subscribe(Vector3Stamped, "wind")
    assert (
        client.step(250).joints.velocity[2] == pytest.approx(1)
        and client.at(wind, client.now()).vector.x == 4
    )
