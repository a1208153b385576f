"""The C++ side of `step_and_observe` must read and write the messages that rclpy does."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from hypothesis import given
from hypothesis import strategies as st
from mujoco_ros_msgs import msg
from mujoco_ros_msgs.srv import StepAndObserve
from rclpy.node import Node

from mujoco_ros import JointTarget, Observation, Pose, RequestError
from mujoco_ros._lockstep import Endpoint
from mujoco_ros.core.operations.lockstep import Commands
from mujoco_ros.messages import set_pose
from mujoco_ros.ros.services.lockstep_service import fill_response, to_commands

NAME = st.text("abü/_ 𝄞", max_size=6)
NAMES = st.lists(NAME, max_size=3)
NUMBER = st.floats(allow_nan=False)
NUMBERS = st.lists(NUMBER, max_size=3)


@st.composite
def requests(draw):
    """Half of them have arrays of matching lengths."""
    names, bodies, tidy = draw(NAMES), draw(NAMES), draw(st.booleans())
    matching = st.just([]) | st.lists(NUMBER, min_size=len(names), max_size=len(names))
    arrays = {at: draw(matching if tidy else NUMBERS) for at in JointTarget._fields[:5]}
    poses = [PoseStamped() for _ in (bodies if tidy else draw(NAMES))]
    for stamped in poses:
        stamped.header.frame_id = draw(NAME)
        set_pose(stamped.pose, draw(st.tuples(*[NUMBER] * 3)), draw(st.tuples(*[NUMBER] * 4)))
    return {
        "num_steps": draw(st.integers(0, 2**32 - 1)),
        "joints": msg.JointCommand(name=names, **arrays),
        "actuators": msg.ActuatorCommand(name=draw(NAMES), ctrl=draw(NUMBERS)),
        "mocap": msg.MocapState(name=bodies, pose=poses),
        "cameras": draw(NAMES),
        "admin_hash": draw(NAME),
    }


ARRAYS = NUMBERS.map(np.array)
OBSERVATIONS = st.builds(
    Observation,
    st.integers(0, 2**31 * 10**9 - 1),
    NAMES.map(tuple),
    *[ARRAYS] * 3,
    st.dictionaries(NAME, ARRAYS, max_size=3),
)


@pytest.fixture
def ends(connect, cleanup):
    """A client, and an Endpoint on a node that nothing spins."""
    client = connect()
    node = Node("mujoco_server", context=client.node.context, start_parameter_services=False)
    cleanup.callback(node.destroy_node)
    return client, Endpoint(node.create_service(StepAndObserve, "~/lockstep", lambda *_: None))


def outcome(function):
    try:
        return repr(function())  # NaN equals itself here.
    except RequestError as error:
        return str(error)


def test_requests(ends):
    client, endpoint = ends

    @given(requests())
    def check(fields):
        future = client.send(StepAndObserve, "lockstep", **fields)
        request, steps, *commands, cameras, admin_hash = client.until(endpoint.take)
        assert [steps, list(cameras), admin_hash] == [
            fields[at] for at in ("num_steps", "cameras", "admin_hash")
        ]
        assert outcome(lambda: to_commands(*commands)) == outcome(
            lambda: Commands(
                JointTarget.from_message(fields["joints"]),
                tuple(fields["actuators"].name),
                tuple(fields["actuators"].ctrl),
                Pose.from_mocap_state(fields["mocap"]),
            )
        )
        refusal = StepAndObserve.Response(status_message=admin_hash)
        endpoint.send_message(request, refusal)
        assert client.result(future) == refusal and endpoint.take() is None

    check()


def test_responses_go_to_their_own_requests(ends):
    client, endpoint = ends

    @given(st.lists(OBSERVATIONS, min_size=1, max_size=3))
    def check(observations):
        futures = [client.send(StepAndObserve, "lockstep") for _ in observations]
        taken = [(client.until(endpoint.take)[0], seen) for seen in observations]
        for request, seen in reversed(taken):
            endpoint.send_observation(request, seen)
        for future, seen in zip(futures, observations, strict=True):
            fill_response(seen, plain := StepAndObserve.Response(success=True))
            assert client.result(future) == plain

    check()


def test_values_of_another_type_are_refused(ends):
    client, endpoint = ends
    client.send(StepAndObserve, "lockstep")
    request, good = client.until(endpoint.take)[0], np.zeros(2)
    for bad in (np.zeros(4)[::2], np.zeros(2, np.float32), [0.0, 0.0]):
        with pytest.raises(TypeError, match="float64"):
            endpoint.send_observation(request, Observation(0, ("a", "b"), good, bad, good, {}))
    with pytest.raises(TypeError, match="another type"):
        endpoint.send_message(request, StepAndObserve.Request())
