import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from mujoco_ros_msgs import msg, srv
from rcl_interfaces.msg import Log, ParameterEvent
from rclpy.parameter import Parameter
from support.models import ZOO
from support.plugins import plugin
from support.ros import LATCHED, server_command

from mujoco_ros import Access
from mujoco_ros.core.operations import parameters

HASHES = ["123e5", "007-s3cret"]
EVERY_PLUGIN = [
    *["joint_states", "joint_control", "sensors", "mocap", "contacts"],
    {"type": "ground_truth", "odometry": ["box"]},
    {"type": "joint_trajectory", "joints": ["elbow"]},
    {"type": "gripper", "joint": "rail"},
    {"type": "laser", "site_attached": "tip"},
]


def closed_requests(client):
    state = client.ok(srv.SaveState, "save_state", admin_hash=HASHES[0]).state
    noise = [msg.SensorNoiseModel(sensor_name="accel", std=[0.0], set_flag=1)]
    return {
        "set_pause": (srv.SetPause, {"paused": True}),
        "set_rt_factor": (srv.SetFloat, {"value": 2.0}),
        "admin/load_initial_joint_states": (srv.AdminRequest, {}),
        "reset_episode": (srv.ResetEpisode, {}),
        "step_and_observe": (srv.StepAndObserve, {"num_steps": 1}),
        "save_state": (srv.SaveState, {}),
        "restore_state": (srv.RestoreState, {"state": state}),
        "apply_runtime_options": (
            srv.ApplyRuntimeOptions,
            {"options": [Parameter("density", value=1.0).to_parameter_msg()]},
        ),
        "set_gravity": (srv.SetGravity, {}),
        "set_body_state": (
            srv.SetBodyState,
            {"state": msg.BodyState(name="box"), "set_pose": True},
        ),
        "get_body_state": (srv.GetBodyState, {"name": "box"}),
        "set_geom_properties": (
            srv.SetGeomProperties,
            {"properties": msg.GeomProperties(name="box"), "set_friction": True},
        ),
        "get_geom_properties": (srv.GetGeomProperties, {"geom_name": "box"}),
        "set_eq_constraint_parameters": (srv.SetEqualityConstraintParameters, {}),
        "get_eq_constraint_parameters": (srv.GetEqualityConstraintParameters, {"names": ["pin"]}),
        "apply_wrench": (srv.ApplyWrench, {"body": "box", "duration": 1.0}),
        "register_noise_models": (srv.RegisterSensorNoiseModels, {"noise_models": noise}),
        "reload": (srv.Reload, {}),
        "admin/shutdown": (srv.AdminRequest, {}),
    }


def graph(client, expected):
    """The names of the node's services, actions, subscriptions and publishers, as DDS has them."""
    node, where = client.node, ("mujoco_server", "/")
    queries = (
        node.get_service_names_and_types_by_node,
        node.get_subscriber_names_and_types_by_node,
        node.get_publisher_names_and_types_by_node,
    )

    def names():
        return {name.partition("/_action/")[0] for query in queries for name, _ in query(*where)}

    client.topics()
    client.until(lambda: expected <= names())
    return names()


@pytest.mark.parametrize("eval_mode", [False, True])
def test_every_way_in_has_a_declared_class(embedded, eval_mode):
    plugins = [*EVERY_PLUGIN, *[plugin("Talker")] * eval_mode]
    env, client = embedded(ZOO, eval_mode=eval_mode, admin_hash=HASHES, MujocoPlugins=plugins)
    declared = env._server.ros_side.endpoints.declared()
    assert graph(client, set(declared) - {"/mujoco_server/get_type_description"}) <= set(declared)
    assert all(isinstance(access, Access) for access in declared.values())
    # Every parameter write is this one operation.
    assert (
        parameters.set_parameters.access
        is declared["/mujoco_server/set_parameters"]
        is Access.CHANGE
    )
    if eval_mode:
        offered = client.node.get_service_names_and_types()
        types = {
            name.split("/", 2)[-1].partition("/_action")[0]: kinds[0] for name, kinds in offered
        }
        closed = {
            name.removeprefix("/mujoco_server/")
            for name, access in declared.items()
            if access is not Access.OPEN
        }
        standard = {name for name in closed if "simulation_interfaces" in types.get(name, "")}
        assert closed - standard == {
            *closed_requests(client),
            "step",
            "set_parameters",
            "set_parameters_atomically",
            "start_recording",
            "stop_recording",
            "get_outcome",
        }
        assert "/mujoco_server/declared" in declared
        assert not [
            name
            for name in declared
            if any(word in name for word in ("_GT", "ground_truth", "contacts", "undeclared"))
        ]
        assert "/tf" not in declared


def test_closed_operations_need_a_hash_and_the_hash_never_shows(serve):
    client = serve(
        ZOO,
        eval_mode=True,
        admin_hash=HASHES,
        MujocoPlugins=EVERY_PLUGIN,
        seed=5,
        initial_joint_positions={"joint_map": {"rail": 1}},
    )
    heard = [
        client.subscribe(Log, "/rosout", LATCHED),
        client.subscribe(DiagnosticArray, "/diagnostics"),
    ]
    heard.append(client.subscribe(ParameterEvent, "/parameter_events", first=False))
    requests = closed_requests(client)
    for name, (kind, fields) in requests.items():
        for wrong in ("", "12300000.0", "007"):
            assert not client.call(kind, name, admin_hash=wrong, **fields).success, name
    assert not client.call(
        srv.SetPause, "set_pause", paused=False
    ).success and not client.step_action(1)
    shown = client.get_all()
    assert not any(
        result.successful
        for result in client.set_each(shown | {"running": True, "seed": 5, "eval_mode": False})
    )
    move = msg.MocapState(name=["target"], pose=[PoseStamped()])
    client.deliver(client.publisher(msg.MocapState, "mocap_poses"), move)
    assert not client.call(srv.SetMocapState, "set_mocap_state", mocap_state=move).success
    assert (
        client.ok(srv.SaveState, "save_state", admin_hash=HASHES[1]).state
        == requests["restore_state"][1]["state"]
    )
    assert client.info().paused and client.get("realtime") == 1.0

    assert not [
        name
        for name in shown
        if name.startswith(("seed", "config", "admin_hash", "initial_joint", "MujocoPlugins"))
    ]
    assert client.get("admin_hash", "seed") == [None, None]
    client.ok(srv.GetGravity, "get_gravity")
    client.ok(srv.GetRuntimeOptions, "get_runtime_options")
    for name, (kind, fields) in requests.items():
        for right in HASHES[name == "admin/shutdown" :]:
            client.ok(kind, name, admin_hash=right, **fields)
    assert client.process.wait() == 0
    everything = repr([shown, heard]) + client.process.output
    assert "123e5" not in everything and "s3cret" not in everything and all(heard)


def test_a_policy_may_be_allowed_to_step_and_to_move_its_mocap_body(serve):
    client = serve(
        ZOO,
        eval_mode=True,
        admin_hash="x",
        eval_allow_step=True,
        eval_mocap_bodies=["target"],
        MujocoPlugins=["mocap"],
    )
    assert client.step_action(1)
    move = msg.MocapState(name=["target"], pose=[PoseStamped()])
    client.ok(srv.SetMocapState, "set_mocap_state", mocap_state=move)
    assert [reading.name for reading in client.step(1, mocap=move).sensors] == ["accel", "tip"]
    assert not client.call(srv.ResetEpisode, "reset_episode").success


def test_a_hash_that_ros_has_turned_into_a_number_stops_the_start(connect, launch, write):
    arguments = [
        f"modelfile:={write('zoo.xml', ZOO)}",
        "eval_mode:=true",
        "--ros-args",
        "-p",
        "admin_hash:=123e5",
    ]
    process = launch(connect(), server_command(*arguments))
    assert (
        process.wait() == 1 and "put it in quotes" in process.output and "123" not in process.output
    )
