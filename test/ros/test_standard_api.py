from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Vector3
from mujoco_ros_msgs import srv as own
from mujoco_ros_msgs.msg import SegmentationLabels
from sensor_msgs.msg import Image, JointState
from simulation_interfaces import action, msg, srv
from support.models import ROOT, UNSTABLE, ZOO, mjcf
from support.pictures import labels
from support.plugins import plugin
from support.ros import LATCHED, pixels, stamp
from support.urdf import CRATE, robot

from mujoco_ros.messages import set_pose, xyz
from mujoco_ros.ros.services.standard import entity_services, simulator_services

State, Result = msg.SimulationState, msg.Result
BOX = (ROOT / "assets/objects/box.xml").as_uri()
pytestmark = pytest.mark.skipif(
    not hasattr(srv.SpawnEntity.Request, "uri"), reason="written for simulation_interfaces 1.x"
)


def ask(client, name, code="RESULT_OK", /, **fields):
    response = client.call(getattr(srv, name.title().replace("_", "")), name, **fields)
    assert response.result.result == getattr(response, code, getattr(Result, code, None)), (
        response.result
    )
    assert code == "RESULT_OK" or response.result.error_message
    return response


def at(x, y, z, w=1.0, frame=""):
    pose = PoseStamped()
    pose.header.frame_id = frame
    set_pose(pose.pose, (x, y, z), (w, 0, 0, 0))
    return pose


def go(client, state, code="RESULT_OK"):
    ask(client, "set_simulation_state", code, state=State(state=state))
    return ask(client, "get_simulation_state").state.state


def names(client, code="RESULT_OK", **filters):
    return ask(client, "get_entities", code, filters=msg.EntityFilters(**filters)).entities


def test_run_states_stepping_and_their_errors(serve):
    client, feedback = serve(ZOO), []
    assert go(client, State.STATE_PAUSED, "ALREADY_IN_TARGET_STATE") == State.STATE_PAUSED
    ask(client, "step_simulation")
    ask(client, "step_simulation", steps=9)
    assert (
        client.outcome(
            client.goal(action.SimulateSteps, "simulate_steps", feedback, steps=5)
        ).result.result.result
        == Result.RESULT_OK
    )
    assert (
        client.now() == 30_000_000
        and all(each.completed_steps + each.remaining_steps == 5 for each in feedback)
        and feedback
    )
    assert go(client, State.STATE_PLAYING) == State.STATE_PLAYING
    ask(client, "step_simulation", "RESULT_OPERATION_FAILED")
    assert (
        client.outcome(
            client.goal(action.SimulateSteps, "simulate_steps", steps=5)
        ).result.result.result
        == Result.RESULT_OPERATION_FAILED
    )
    assert go(client, State.STATE_STOPPED) == State.STATE_STOPPED and client.now() == 0
    assert go(client, State.STATE_PAUSED, "INCORRECT_TRANSITION") == State.STATE_STOPPED
    assert [go(client, State.STATE_PLAYING), go(client, State.STATE_PAUSED)] == [
        State.STATE_PLAYING,
        State.STATE_PAUSED,
    ]
    ask(client, "load_world", resource_string=UNSTABLE)
    ask(client, "step_simulation", "RESULT_OPERATION_FAILED", steps=1000)
    go(client, State.STATE_PLAYING, "STATE_TRANSITION_ERROR")
    ask(client, "set_simulation_state", state=State(state=State.STATE_QUITTING))
    assert client.process.wait() == 0


@pytest.mark.parametrize("scope", [0, 1, 2, 4, 3, 255])
def test_each_reset_scope_resets_its_part_alone(serve, scope):
    client = serve(ZOO)
    ask(client, "spawn_entity", name="extra", uri=BOX, initial_pose=at(3, 3, 1))
    ask(client, "delete_entity", entity="bob")
    client.step(100)
    ask(client, "reset_simulation", scope=scope)
    bits = scope or 255
    assert (client.now() == 0) == bool(bits & 1)
    assert (ask(client, "get_entity_state", entity="box").state.pose.position.z == 0.4) == bool(
        bits & 2
    )
    assert ("extra" not in names(client)) == bool(bits & 4) and ("bob" in names(client)) == (
        bits == 255
    )


def test_entities_filters_states_bounds_and_named_poses(serve):
    client = serve(ZOO)
    ask(
        client,
        "spawn_entity",
        name="rock7",
        resource_string=mjcf('<geom type="box" size="1 2 3"/>'),
        initial_pose=at(9, 0, 0),
    )
    assert names(client) == ["upper", "cart", "bob", "box", "target", "rock7"]
    assert names(client, filter="^bo[bx]$") == ["bob", "box"] and names(
        client, filter="[[:digit:]]"
    ) == ["rock7"]
    assert names(
        client, categories=[msg.EntityCategory(category=msg.EntityCategory.CATEGORY_ROBOT)]
    ) == ["upper", "cart", "bob"]
    assert names(client, bounds=msg.Bounds(type=3, points=[Vector3(x=7.0), Vector3(x=1.1)])) == [
        "rock7"
    ]
    assert names(
        client, bounds=msg.Bounds(type=1, points=[Vector3(x=2.0, y=0.1, z=1.0), Vector3(x=1.0)])
    ) == ["box"]
    names(client, "RESULT_OPERATION_FAILED", filter="(")
    ask(client, "spawn_entity", name="warehouse_storage_shelving_unit_left_1", uri=BOX)
    assert len(names(client, filter="^([a-z]+_?)+$")) == 5
    ask(client, "delete_entity", entity="warehouse_storage_shelving_unit_left_1")
    assert (
        ask(client, "get_entity_info", entity="rock7").info.category.category
        == msg.EntityCategory.CATEGORY_STATIC_OBJECT
    )
    assert list(map(xyz, ask(client, "get_entity_bounds", entity="rock7").bounds.points)) == [
        (1, 2, 3),
        (-1, -2, -3),
    ]
    (tip,) = ask(client, "get_named_poses").poses
    assert (tip.name, xyz(tip.pose.position)) == ("tip", (0.7, 0, 1.5))
    assert ask(client, "get_named_pose_bounds", name="tip").bounds.points[0].x == 0.005

    state = msg.EntityState(pose=at(0, 3, 5).pose)
    ask(client, "set_entity_state", entity="rock7", state=state)
    state.acceleration.linear.x = 1.0
    ask(client, "set_entity_state", "RESULT_OPERATION_FAILED", entity="rock7", state=state)
    state.twist.angular.z, state.pose.position.z = 2.0, 20.0
    ask(client, "set_entity_state", "RESULT_OPERATION_FAILED", entity="rock7", state=state)
    ask(client, "set_entity_state", entity="box", state=state)
    box, rock = ask(
        client, "get_entities_states", filters=msg.EntityFilters(filter="box|rock")
    ).states
    assert (box.pose, box.twist, rock.pose.position.z) == (state.pose, state.twist, 5)
    assert xyz(box.acceleration.linear) == pytest.approx((0, 0, -9.81))
    ask(
        client,
        "set_entity_state",
        "INVALID_POSE",
        entity="box",
        state=msg.EntityState(pose=at(0, 0, 0, w=0).pose),
    )
    for name in (
        "get_entity_state",
        "set_entity_state",
        "get_entity_bounds",
        "get_entity_info",
        "delete_entity",
    ):
        ask(client, name, "RESULT_NOT_FOUND", entity="lower")
    ask(client, "get_named_pose_bounds", "RESULT_NOT_FOUND", name="nowhere")
    ask(client, "reset_simulation", scope=2)
    assert ask(client, "get_entity_state", entity="rock7").state.pose.position.x == 9


def test_what_is_not_advertised_answers_feature_unsupported(serve):
    client, tags = serve(ZOO), msg.TagsFilter(tags=["red"])
    features = client.call(srv.GetSimulatorFeatures, "get_simulator_features").features
    absent = {
        name
        for name in dir(type(features))
        if name.isupper()
        and isinstance(getattr(features, name), int)
        and getattr(features, name) not in features.features
    }
    assert absent == {"ENTITY_TAGS", "ENTITY_BOUNDS_CONVEX", "ENTITY_INFO_SETTING", "WORLD_TAGS"}
    names(client, "RESULT_FEATURE_UNSUPPORTED", tags=tags)
    names(client, "RESULT_FEATURE_UNSUPPORTED", bounds=msg.Bounds(type=2, points=[Vector3()] * 3))
    ask(client, "set_entity_info", "RESULT_FEATURE_UNSUPPORTED", entity="box")
    ask(client, "get_available_worlds", "RESULT_FEATURE_UNSUPPORTED", filter=tags)
    ask(client, "reset_simulation", "RESULT_FEATURE_UNSUPPORTED", scope=8)


def broken_resources(write):
    mesh = '<geometry><mesh filename="{}"/></geometry>'.format
    return {
        "NO_RESOURCE": {},
        "RESULT_NOT_FOUND": {"uri": "file:///no/such.xml"},
        "UNSUPPORTED_FORMAT": {"resource_string": "<sdf/>"},
        "RESOURCE_PARSE_ERROR": {"resource_string": "<mujoco><worldbody>"},
        "MISSING_ASSETS": {
            "resource_string": mjcf(
                '<geom type="mesh" mesh="gone"/>', '<asset><mesh file="gone.stl"/></asset>'
            )
        },
        "UNSUPPORTED_ASSETS": {"resource_string": robot(mesh(write("part.step", "ISO-10303")))},
    }


def test_every_spawn_error_leaves_the_world_unchanged(serve, write):
    client = serve(ZOO)
    before = client.ok(own.SaveState, "save_state").state
    faults = broken_resources(write) | {
        "NAME_NOT_UNIQUE": {"uri": BOX, "name": "box"},
        "NAME_INVALID": {"uri": BOX, "name": "a\nb"},
        "NAMESPACE_INVALID": {"uri": BOX, "entity_namespace": "1 bad"},
        "INVALID_POSE": {"uri": BOX, "initial_pose": at(0, 0, 0, frame="nowhere")},
    }
    for code, fields in faults.items():
        ask(client, "spawn_entity", code, **{"name": "new", **fields})
    assert client.ok(own.SaveState, "save_state").state == before and client.now() == 0


def test_spawnables_several_at_once_and_a_robots_topics(serve):
    from geometry_msgs.msg import Vector3Stamped

    client = serve(ZOO)
    joints = client.subscribe(JointState, "/joint_states")
    offered = ask(client, "get_spawnables", sources=["/no/such", str(ROOT / "assets/worlds")])
    uris = {spawnable.description: spawnable.uri for spawnable in offered.spawnables}
    assert "/no/such" in offered.result.error_message
    requests = [
        msg.SpawnEntity(
            entity_resource=msg.Resource(uri=uris["box"]),
            allow_renaming=True,
            initial_pose=at(0, 0, 2, frame="cart"),
        ),
        msg.SpawnEntity(entity_resource=msg.Resource(uri=uris["box"])),
        msg.SpawnEntity(
            entity_resource=msg.Resource(uri=uris["rover"]),
            entity_namespace="fleet",
            initial_pose=at(3, 3, 0),
        ),
        msg.SpawnEntity(
            entity_resource=msg.Resource(resource_string=CRATE), initial_pose=at(-3, 3, 1)
        ),
    ]
    results = ask(
        client, "spawn_entities", "ENTITIES_SPAWN_FAILED", spawn_requests=requests
    ).results
    assert [(each.entity_name, each.result.result) for each in results] == [
        ("box_1", 1),
        ("", 101),
        ("rover", 1),
        ("crate", 1),
    ]
    assert xyz(ask(client, "get_entity_state", entity="box_1").state.pose.position) == (0, 1, 3)
    assert "fleet/rover/left_wheel" in client.at(joints, 1).name
    client.subscribe(Vector3Stamped, "fleet/rover/gyro")
    client.subscribe(Image, "cameras/fleet/rover/front/rgb/image_raw")
    ask(client, "delete_entity", entity="rover")
    client.until(lambda: not any("fleet" in topic for topic in client.topics()))


def test_refusals_by_the_world_as_a_whole_have_their_codes(serve):
    client = serve(
        ZOO, MujocoPlugins=[{"type": "gripper", "joint": "rail"}], render_budget={"slots": 5}
    )
    ask(client, "delete_entity", "RESULT_OPERATION_FAILED", entity="cart")
    requests = [
        msg.SpawnEntity(name=name, entity_resource=msg.Resource(uri=uri))
        for name, uri in (("a", BOX), ("b", str(ROOT / "assets/worlds/rover.xml")))
    ]
    refused = ask(client, "spawn_entities", "ENTITIES_SPAWN_FAILED", spawn_requests=requests)
    assert ["slot capacity" in each.result.error_message for each in refused.results] == [True] * 2
    assert "a" not in names(client)


def test_the_default_reset_brings_back_an_entity_with_its_keyframe(serve):
    client = serve(ZOO, keyframe="bent")
    ask(client, "delete_entity", entity="cart")
    ask(client, "spawn_entity", name="cart", uri=BOX)
    ask(client, "reset_simulation")
    assert client.step(0).joints.position.tolist() == [0.5, -1, 0.25]


def test_worlds(serve, write, tmp_path):
    stall = tmp_path / "stall"
    client = serve(ZOO, unpause=True, MujocoPlugins=[plugin("Gatekeeper", while_exists=str(stall))])
    for code, fields in (
        broken_resources(write) | {"UNSUPPORTED_ELEMENTS": {"resource_string": mjcf("<ghost/>")}}
    ).items():
        ask(client, "load_world", code, **fields)
    assert ask(client, "get_current_world").world.name == "model_0" and not client.info().paused
    ask(client, "get_available_worlds", "RESULT_OPERATION_FAILED", additional_sources=["/no/such"])
    worlds = ask(
        client, "get_available_worlds", additional_sources=["/no/such"], continue_on_error=True
    ).worlds
    shipped = ["arm", "floor", "pick_and_place", "quadruped", "room", "rover"]
    assert [world.name for world in worlds] == shipped
    stall.touch()
    loading = client.send(srv.LoadWorld, "load_world", uri=worlds[-1].world_resource.uri)
    client.until(
        lambda: ask(client, "get_simulation_state").state.state == State.STATE_LOADING_WORLD
    )
    go(client, State.STATE_PLAYING, "RESULT_INCORRECT_STATE")
    stall.unlink()
    assert client.result(loading).world == worlds[-1] and names(client) == ["base_link"]
    assert (
        ask(client, "get_simulation_state").state.state == State.STATE_STOPPED and client.now() == 0
    )
    ask(client, "unload_world")
    assert go(client, State.STATE_PLAYING, "RESULT_INCORRECT_STATE") == State.STATE_NO_WORLD
    for name in ("unload_world", "get_current_world"):
        ask(client, name, "NO_WORLD_LOADED")
    ask(client, "load_world", resource_string=ZOO)
    ask(client, "step_simulation")


def test_missing_default_worlds_have_their_own_code(embedded, monkeypatch):
    monkeypatch.setattr(simulator_services, "_WORLDS", "/no/such")
    ask(embedded(ZOO)[1], "get_available_worlds", "DEFAULT_SOURCES_FAILED")


def test_a_box_falls_into_view_while_the_arm_follows_a_trajectory(serve):
    from control_msgs.action import FollowJointTrajectory
    from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

    client = serve(
        config=str(ROOT / "config/arm.yaml"),
        cam_config={"workspace_cam": {"width": 320, "height": 240}},
    )
    joints, table = (
        client.subscribe(JointState, "/joint_states"),
        client.subscribe(SegmentationLabels, "segmentation_labels", LATCHED),
    )
    point = JointTrajectoryPoint(positions=[0.5, *joints[0].position[1:6]], velocities=[0.0] * 6)
    point.time_from_start.sec = 2
    path = JointTrajectory(joint_names=joints[0].name[:6], points=[point])
    goal = client.goal(
        FollowJointTrajectory, "/arm_controller/follow_joint_trajectory", trajectory=path
    )
    client.until(lambda: client.step(50).joints.velocity[0] > 0.2)
    ask(client, "spawn_entity", name="parcel", uri=BOX, initial_pose=at(0.7, -0.1, 0.7))
    picture = labels(pixels(client.step(300, cameras=["workspace_cam"]).frames[0].segment))
    client.until(lambda: "parcel" in table[-1].body)
    assert (picture == table[-1].id[table[-1].body.index("parcel")]).sum() > 50
    assert ask(client, "get_entity_state", entity="parcel").state.pose.position.z == pytest.approx(
        0.425, abs=0.002
    )
    ask(client, "delete_entity", entity="parcel")
    client.step(700)
    assert client.outcome(goal).result.error_code == 0
    client.until(lambda: "parcel" not in table[-1].body and joints[-1].position[0] > 0.499)
    assert np.diff([stamp(message) for message in joints]).max() <= 10**7 + 1
    assert np.abs(np.diff([message.position for message in joints], axis=0)).max() < 0.007
    assert np.abs(np.diff([message.velocity[0] for message in joints])).max() < 0.05


def test_200_rounds_of_spawn_and_delete_leave_the_state_and_the_memory_as_they_were(serve):
    client = serve(ZOO)
    before = client.ok(own.SaveState, "save_state").state

    def memory_after(rounds):
        for _ in range(rounds):
            ask(client, "spawn_entity", name="thing", uri=BOX, initial_pose=at(4, 4, 1))
            ask(client, "delete_entity", entity="thing")
        memory = client.process.process.memory_info()
        return memory.rss - memory.shared

    settled = memory_after(20)
    assert memory_after(200) - settled < 5 << 20
    client.ok(own.RestoreState, "restore_state", state=before)  # Another model would refuse it.


def test_evaluation_mode_leaves_only_features_and_run_state(serve):
    client = serve(ZOO, eval_mode=True, admin_hash="x", eval_allow_step=True)
    assert client.call(srv.GetSimulatorFeatures, "get_simulator_features").features.features
    assert go(client, State.STATE_QUITTING, "RESULT_OPERATION_FAILED") == State.STATE_PAUSED
    kinds = [name for name in dir(srv) if name[0].isupper() and "_" not in name]
    for kind in set(kinds) - {"GetSimulatorFeatures", "GetSimulationState", "SetEntityInfo"}:
        name = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in kind)[1:]
        assert (
            "evaluation mode" in ask(client, name, "RESULT_OPERATION_FAILED").result.error_message
        )
    assert (
        "evaluation mode"
        in client.outcome(
            client.goal(action.SimulateSteps, "simulate_steps", steps=1)
        ).result.result.error_message
    )


def test_the_fields_of_release_2_are_understood():
    resource = msg.Resource(uri=BOX)
    assert entity_services.to_source(
        SimpleNamespace(world_resource=resource), "world_resource"
    ).path.is_file()
    request = SimpleNamespace(entity="box", state=msg.EntityState(), set_pose=False, set_twist=True)
    assert entity_services.to_state_change(request) == ("box", None, (0,) * 6, False)
    spawnable = simulator_services.to_spawnable(
        lambda **_: SimpleNamespace(entity_resource=resource), Path("/a.xml")
    )
    assert spawnable.entity_resource.uri == "file:///a.xml"
