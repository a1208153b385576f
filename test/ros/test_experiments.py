import math
import sys

import mujoco
import numpy as np
import pytest
from geometry_msgs.msg import Vector3, Wrench
from hypothesis import given, settings
from hypothesis import strategies as st
from mujoco_ros_msgs import msg, srv
from rclpy.qos import QoSProfile
from support.models import ROOT, ZOO, plain

from mujoco_ros.messages import nanoseconds, set_pose, set_xyz, xyz


def observed(reply):
    images = [bytes(image.data) for at in reply.frames for image in (at.rgb, at.depth, at.segment)]
    return reply.joints.position, reply.joints.effort, reply.sensors, images


def test_two_servers_agree_in_lockstep_and_with_a_plain_loop(serve, launch):
    quiet, loaded = (serve(ZOO, cam_config={"eye": {"stream_type": 7}}) for _ in range(2))
    actions = np.random.default_rng(0).uniform(-1, 1, (200, 3)).tolist()

    def run(client):
        for shoulder, elbow, push in actions:
            reply = client.step(
                5,
                joints=msg.JointCommand(name=["elbow", "shoulder"], position=[elbow, shoulder]),
                actuators=msg.ActuatorCommand(name=["push"], ctrl=[push]),
                cameras=["eye"],
            )
            assert (
                reply.frames[0].depth.header.stamp
                == reply.frames[0].info.header.stamp
                == reply.stamp
            )
            yield observed(reply)

    first = list(run(quiet))
    hogs = [launch(loaded, [sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    assert list(run(loaded)) == first
    for hog in hogs:
        hog.stop()
    assert len({tuple(seen[3]) for seen in first}) > 150
    model, data = plain(ZOO)
    for ctrl, seen in zip(actions, first, strict=True):
        data.ctrl = ctrl
        mujoco.mj_step(model, data, 5)
        assert list(seen[0]) == data.qpos[:3].tolist()


def test_a_state_is_restored_here_and_in_another_server(serve):
    first, second = serve(ZOO, seed=4), serve(ZOO)
    first.step(77, joints=msg.JointCommand(name=["elbow"], position=[1.0], kp=[20.0], kd=[0.3]))
    state = first.ok(srv.SaveState, "save_state").state
    expected = observed(first.step(500, cameras=["eye"]))
    for client in (first, second):
        assert (
            "damaged"
            in client.call(srv.RestoreState, "restore_state", state=state[:-1]).status_message
        )
        before = client.now()
        client.ok(srv.RestoreState, "restore_state", state=state)
        reply = client.step(500, cameras=["eye"])
        assert observed(reply) == expected and nanoseconds(reply.stamp) == before + 1 + 10**9
        assert reply.frames[0].depth.height == 0


def test_bodies_geoms_constraints_wrenches_and_plugin_stats(serve):
    client, state = serve(ZOO), msg.BodyState(name="box", mass=2.5)
    set_pose(state.pose.pose, (3, 0, 1), (0.5, 0.5, 0.5, 0.5))
    set_xyz(state.twist.twist.angular, (0.1, 0.2, 0.3))
    client.ok(
        srv.SetBodyState,
        "set_body_state",
        state=state,
        set_pose=True,
        set_twist=True,
        set_mass=True,
    )
    found = client.ok(srv.GetBodyState, "get_body_state", name="box").state
    assert (found.pose.pose, found.mass, found.pose.header.frame_id) == (
        state.pose.pose,
        2.5,
        "world",
    )
    assert xyz(found.twist.twist.angular) == pytest.approx((0.1, 0.2, 0.3))

    geom = client.ok(srv.GetGeomProperties, "get_geom_properties", geom_name="box").properties
    geom.size_0 = geom.size_1 = geom.size_2 = 0.25
    client.ok(
        srv.SetGeomProperties, "set_geom_properties", properties=geom, set_size=True, set_type=True
    )
    client.ok(
        srv.ApplyWrench,
        "apply_wrench",
        body="cart",
        wrench=Wrench(force=Vector3(x=2.0)),
        duration=0.5,
    )
    assert client.step(1000).joints.velocity[2] == pytest.approx(0.5)
    assert client.ok(
        srv.GetBodyState, "get_body_state", name="box"
    ).state.pose.pose.position.z == pytest.approx(0.25, abs=0.002)

    get = (srv.GetEqualityConstraintParameters, "get_eq_constraint_parameters")
    gear, pin = client.ok(*get, names=["gear", "pin"]).parameters
    gear.active, gear.polycoef, pin.anchor.z = True, [0.0, 2.0, 0.0, 0.0, 0.0], 0.2
    client.ok(
        srv.SetEqualityConstraintParameters, "set_eq_constraint_parameters", parameters=[gear, pin]
    )
    assert client.ok(*get, names=["gear", "pin"]).parameters == [gear, pin]
    stats = client.call(srv.GetPluginStats, "get_plugin_stats").stats
    assert [at.plugin_type for at in stats] == ["joint_states", "joint_control", "sensors"]


NOT_FINITE = st.sampled_from([math.nan, math.inf, -math.inf])
UNKNOWN = st.text("xyzé/. ", max_size=20)


@st.composite
def bad_requests(draw):
    """A service, a request with one fault, and a word that the refusal must hold."""
    name, number, mass = draw(UNKNOWN), draw(NOT_FINITE), draw(st.floats(-1e6, 0, width=32))
    ragged = draw(st.lists(st.floats(-1, 1), min_size=2, max_size=4))
    body = msg.BodyState(name="box", mass=mass)
    geom = msg.GeomProperties(name="box", body_mass=mass, size_0=number, friction_roll=number)
    set_body, set_geom = (
        (srv.SetBodyState, "set_body_state"),
        (srv.SetGeomProperties, "set_geom_properties"),
    )
    step, wrench = (srv.StepAndObserve, "step_and_observe"), (srv.ApplyWrench, "apply_wrench")
    moved, turned = msg.BodyState(name="box"), msg.BodyState(name="box")
    setattr(moved.pose.pose.position, draw(st.sampled_from("xyz")), number)
    moved.twist.twist.angular.y, turned.pose.pose.orientation.w = number, 0.0
    solver = msg.SolverParameters(
        dmin=0.9, dmax=0.9, midpoint=0.5, power=2.0, timeconst=0.02, dampratio=1.0
    )
    gear = msg.EqualityConstraintParameters(
        name="gear",
        type=msg.EqualityConstraintType(value=2),
        solver_parameters=solver,
        polycoef=ragged,
    )
    choices = [
        (srv.GetBodyState, "get_body_state", {"name": name}, "no such body"),
        (srv.GetGeomProperties, "get_geom_properties", {"geom_name": name}, "no such geom"),
        (
            srv.GetEqualityConstraintParameters,
            "get_eq_constraint_parameters",
            {"names": ["pin", name]},
            "no such equality",
        ),
        (
            srv.SetEqualityConstraintParameters,
            "set_eq_constraint_parameters",
            {"parameters": [gear]},
            "polycoef needs 5",
        ),
        (srv.ResetEpisode, "reset_episode", {"keyframe": name + "x"}, "no such keyframe"),
        (srv.ResetEpisode, "reset_episode", {"seed": draw(st.integers(-(2**63), -2))}, "seed"),
        (srv.RestoreState, "restore_state", {"state": draw(st.binary())}, "not a saved state"),
        (
            srv.SetGravity,
            "set_gravity",
            {"gravity": [0.0, number, 0.0]},
            "gravity: must be 3 finite",
        ),
        (*set_body, {"state": msg.BodyState(name=name)}, "no such body"),
        (*set_body, {"state": body, "set_mass": True, "set_pose": True}, "mass must be above 0"),
        (*set_body, {"state": moved, "set_pose": True}, "position must be finite"),
        (*set_body, {"state": moved, "set_twist": True}, "twist must be finite"),
        (*set_body, {"state": turned, "set_pose": True}, "quaternion is zero"),
        (*set_geom, {"properties": geom, "set_mass": True}, "mass must be above 0"),
        (*set_geom, {"properties": geom, "set_size": True}, "size must be finite"),
        (*set_geom, {"properties": geom, "set_friction": True}, "friction must be finite"),
        (*set_geom, {"properties": geom, "set_type": True}, "type changes among"),
        (*wrench, {"body": name, "duration": 1.0}, "no such body"),
        (*wrench, {"body": "box", "duration": draw(st.sampled_from([number, mass]))}, "duration"),
        (
            *wrench,
            {"body": "box", "duration": 1.0, "wrench": Wrench(torque=Vector3(z=number))},
            "torque must be finite",
        ),
        (
            *step,
            {"num_steps": 1, "joints": msg.JointCommand(name=[name], position=[0.0])},
            "no such joint",
        ),
        (*step, {"num_steps": 1, "joints": msg.JointCommand(name=["elbow"], kd=ragged)}, "kd has"),
        (
            *step,
            {"num_steps": 1, "actuators": msg.ActuatorCommand(name=["push"], ctrl=[number])},
            "ctrl must be finite",
        ),
        (*step, {"num_steps": 1, "mocap": msg.MocapState(name=["target"])}, "0 poses for 1 names"),
        (*step, {"num_steps": 1, "cameras": [name]}, "no such camera"),
    ]
    return draw(st.sampled_from(choices))


def test_bad_requests_are_refused_with_their_cause_and_change_nothing(serve):
    client = serve(ZOO)
    before = client.ok(srv.SaveState, "save_state").state

    @settings(max_examples=300)
    @given(bad_requests())
    def check(bad):
        kind, name, fields, cause = bad
        response = client.call(kind, name, **fields)
        assert not response.success and cause in response.status_message

    check()
    assert client.ok(srv.SaveState, "save_state").state == before and client.now() == 0


def test_the_lockstep_example_reaches_its_target(serve, launch):
    client = serve(config=str(ROOT / "config/arm.yaml"))
    example = launch(client, [sys.executable, ROOT / "examples/lockstep_policy.py"])
    assert example.wait() == 0 and float(example.output.split("distance")[-1].split()[0]) < 0.01


def test_the_evaluation_example_scores_its_policy(serve, launch, write):
    hashes = write("hashes", "only-the-scorer-knows\n")
    client = serve(
        None, f"admin_hash_file:={hashes}", config=str(ROOT / "examples/evaluation.yaml")
    )
    scorer = launch(client, [sys.executable, ROOT / "examples/evaluation.py", hashes])
    assert scorer.wait() == 0
    assert (
        "3 of 3 episodes succeeded" in scorer.output
        and "closed in evaluation mode" in scorer.output
    )


def test_requests_that_are_sent_without_waiting_are_all_answered(serve):
    client = serve(ZOO)
    deep = client.node.create_client(
        srv.StepAndObserve, client.name("step_and_observe"), qos_profile=QoSProfile(depth=100)
    )
    client.until(deep.service_is_ready)
    client.result(deep.call_async(srv.StepAndObserve.Request()))
    futures = [deep.call_async(srv.StepAndObserve.Request(num_steps=1)) for _ in range(60)]
    assert [nanoseconds(client.result(at).stamp) // 2_000_000 for at in futures] == list(
        range(1, 61)
    )
