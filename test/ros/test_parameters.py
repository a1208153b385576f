from mujoco_ros_msgs import srv
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from support.models import ZOO
from support.plugins import plugin
from support.ros import parameters, server_command


def test_options_are_transactions(serve):
    client = serve(ZOO)
    assert client.set(
        {"integrator": "implicitfast", "gravity": [0, 0, -1], "ls_iter": 7.0}
    ).successful
    assert client.get("integrator", "gravity", "ls_iterations", "options_epoch") == [
        3,
        "0 0 -1",
        7,
        2,
    ]
    refused = client.set({"density": 1.0, "cone": "round", "realtime": 2.0})
    assert not refused.successful and refused.reason.startswith("cone: must be one of pyramidal")
    assert client.get("density", "realtime", "options_epoch") == [0.0, 1.0, 2]
    results = client.set_each(
        {"density": 1, "timestep": -1.0, "tolerance": "1e-06", "options_epoch": 9}
    )
    assert [result.successful for result in results] == [True, False, True, False]
    assert client.get("density", "tolerance", "options_epoch") == [1.0, 1e-6, 4]


def test_the_option_services(serve):
    client, apply = serve(ZOO), (srv.ApplyRuntimeOptions, "apply_runtime_options")
    assert client.ok(*apply, options=parameters({"wind": "1 2 3"}), expected_epoch=1).epoch == 2
    assert (
        "expected_epoch"
        in client.call(
            *apply, options=parameters({"wind": "0 0 0"}), expected_epoch=1
        ).status_message
    )
    client.ok(srv.SetGravity, "set_gravity", gravity=[0.0, 1.0, 0.0])
    assert client.ok(srv.GetGravity, "get_gravity").gravity.tolist() == [0, 1, 0]
    now = client.ok(srv.GetRuntimeOptions, "get_runtime_options")
    assert (
        now.epoch == 3
        and {at.name: parameter_value_to_python(at.value) for at in now.options}["wind"] == "1 2 3"
    )


def test_setting_every_parameter_to_its_value_changes_nothing(serve):
    client = serve(ZOO, initial_joint_positions={"joint_map": {"elbow": 1, "socket": "1 0 0 0"}})
    before = client.get_all()
    assert before["cam_config.eye.width"] == 64 and before["MujocoPlugins.joint_states.rate"] == 100
    assert [result.reason for result in client.set_each(before) if not result.successful] == []
    assert client.set(before).successful and client.get_all() == before and client.now() == 0


def test_changes_by_any_route_are_announced_and_parameters_are_described(serve):
    client = serve(ZOO)
    events = client.subscribe(ParameterEvent, "/parameter_events", first=False)

    def announced():
        client.ok(srv.SetGravity, "set_gravity", gravity=[0.0, 0.0, -1.0 - len(events)])
        return any(
            at.name == "options_epoch" for event in events for at in event.changed_parameters
        )

    client.until(announced)
    names = ["solver", "num_steps", "cam_config.eye.near"]
    solver, steps, near = client.call(
        DescribeParameters, "describe_parameters", names=names
    ).descriptors
    assert (
        "newton" in solver.additional_constraints
        and steps.read_only
        and "clipping" in near.description
    )
    listed = client.call(ListParameters, "list_parameters", prefixes=["render_budget"]).result
    assert listed.names == ["render_budget.bytes", "render_budget.slots"]


def test_a_patch_during_a_slow_load_is_refused_at_once(serve, tmp_path):
    stall = tmp_path / "stall"
    client = serve(
        ZOO, timestep=0.004, MujocoPlugins=[plugin("Gatekeeper", while_exists=str(stall))]
    )
    stall.touch()
    loading = client.send(srv.Reload, "reload")
    client.until(lambda: client.info().loading_state.value == 1)
    assert (
        client.set({"timestep": 0.001}).reason
        == "Runtime Options unavailable during Loading Window"
    )
    assert client.get("timestep") == 0.004 and not client.step_action(1)
    assert "being loaded" in client.call(srv.ResetEpisode, "reset_episode").status_message
    assert not loading.done()
    stall.unlink()
    assert client.result(loading).success


def test_a_ros_parameter_file_and_inline_parameters(connect, launch, write):
    write("sub/zoo.xml", ZOO)
    file = write(
        "sub/params.yaml",
        "/**:\n  ros__parameters:\n    modelfile: zoo.xml\n    use_sim_time: true\n    iterations: 7\n"
        "    cam_config.eye.frequency: 5\n    MujocoPlugins:\n      names: [js]\n      js: {type: joint_states, rate: 20}\n",
    )
    client = connect()
    launch(client, server_command("--ros-args", "--params-file", file, "-p", "iterations:=9"))
    client.wait_for_model()
    assert client.get(
        "iterations", "cam_config.eye.frequency", "MujocoPlugins.js.rate", "use_sim_time"
    ) == [9, 5.0, 20.0, True]
    assert client.node.count_subscribers("/clock") == 0
