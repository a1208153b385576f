"""Scores a policy over seeded episodes. The scorer holds the hash; the policy does not.

    python -c "import secrets; print(secrets.token_hex())" > hash.txt
    ./dev run config:=examples/evaluation.yaml admin_hash_file:=hash.txt
    ./dev exec python examples/evaluation.py hash.txt

In a real evaluation, run the policy as another user, who cannot read that file.
"""

import math
import random
import sys
from pathlib import Path

import rclpy
from lockstep_policy import Server, reach
from mujoco_ros_msgs.srv import GetBodyState, ResetEpisode

EPISODES = 3


def main(admin_hash: str) -> None:
    rclpy.init()
    scorer, policy = Server("scorer"), Server("policy")
    successes = 0
    for seed in range(EPISODES):
        scorer.call(ResetEpisode, "reset_episode", seed=seed, admin_hash=admin_hash)
        angle = random.Random(seed).uniform(-0.6, 0.6)
        target = (0.45 * math.cos(angle), 0.45 * math.sin(angle))
        reach(policy, target)
        hand = scorer.call(GetBodyState, "get_body_state", name="hand", admin_hash=admin_hash)
        position = hand.state.pose.pose.position
        successes += math.dist((position.x, position.y), target) < 0.03
    print(f"{successes} of {EPISODES} episodes succeeded")
    try:
        policy.call(GetBodyState, "get_body_state", name="cube")
    except RuntimeError as refusal:
        print(f"The policy cannot peek: {refusal}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text().strip())
