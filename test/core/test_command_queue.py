import threading

import pytest

from mujoco_ros.sim.commands import CommandQueue


@pytest.mark.parametrize("timeout", [0.0, 1e-9, 1e-6])
def test_a_short_wait_after_a_command_ends(timeout):
    commands, served = CommandQueue(), []

    def serve():
        for number in range(2000):
            commands.post(lambda number=number: served.append(number))
            commands.drain(None)
            commands.drain(timeout)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    thread.join(60)
    assert served == list(range(2000))
