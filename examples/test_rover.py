"""Run it with `pytest`, or beside any number of others with `pytest -n auto`."""

import pytest
from geometry_msgs.msg import Twist, Vector3
from mujoco_ros_msgs.srv import GetBodyState


@pytest.mark.mujoco_server(config="package://mujoco_ros/config/rover.yaml")
def test_the_rover_drives_as_fast_as_it_is_told(mujoco_server):
    mujoco_server.publish("/cmd_vel", Twist(linear=Vector3(x=0.2)))
    mujoco_server.step(200)
    base = mujoco_server.call(GetBodyState, "get_body_state", name="base_link").state
    assert base.twist.twist.linear.x == pytest.approx(0.2, abs=0.02)
