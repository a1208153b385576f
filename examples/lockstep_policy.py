"""A policy in lockstep with the server: one call sends an action, steps, and observes.

./dev run config:=config/arm.yaml unpause:=false
./dev exec python examples/lockstep_policy.py
"""

import math
import time
from typing import Any

import rclpy
from mujoco_ros_msgs.msg import JointCommand
from mujoco_ros_msgs.srv import GetSimInfo, StepAndObserve

STEPS_PER_ACTION = 10  # 50 Hz at the arm's 2 ms timestep.


class Server:
    def __init__(self, node_name: str) -> None:
        self._node = rclpy.create_node(node_name)
        self._clients: dict[str, Any] = {}
        while not self._ask(GetSimInfo, "get_sim_info").state.model_valid:
            time.sleep(0.1)

    def call(self, kind: Any, service: str, /, **fields: Any) -> Any:
        response = self._ask(kind, service, **fields)
        if not response.success:
            raise RuntimeError(response.status_message)
        return response

    def _ask(self, kind: Any, service: str, /, **fields: Any) -> Any:
        if service not in self._clients:
            self._clients[service] = self._node.create_client(kind, f"/mujoco_server/{service}")
            if not self._clients[service].wait_for_service(30):
                raise SystemExit("the server is not running")
        future = self._clients[service].call_async(kind.Request(**fields))
        while not future.done():  # spin_until_future_complete gets slower with every call.
            rclpy.spin_once(self._node)
        return future.result()


def reach(server: Server, target: tuple[float, float]) -> float:
    """Brings the gripper above a point of the table. Returns the distance that remains."""
    command = JointCommand()
    for _ in range(200):
        seen = server.call(
            StepAndObserve, "step_and_observe", num_steps=STEPS_PER_ACTION, joints=command
        )
        x, y, _ = next(at.values for at in seen.sensors if at.name == "grasp_position")
        joints = dict(zip(seen.joints.name, seen.joints.position, strict=True))
        pan, elbow = command.position or (joints["shoulder_pan"], joints["elbow"])
        pan += 0.05 * (math.atan2(target[1], target[0]) - math.atan2(y, x))
        elbow -= 0.15 * (math.hypot(*target) - math.hypot(x, y))
        command = JointCommand(name=["shoulder_pan", "elbow"], position=[pan, elbow])
    return math.dist((x, y), target)


if __name__ == "__main__":
    rclpy.init()
    print(f"distance {reach(Server('policy'), (0.4, 0.2)):.4f} m")
