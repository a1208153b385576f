"""Hands out ROS domains, so that servers on one machine do not hear each other."""

import contextlib
import fcntl
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mujoco_ros.errors import StateError

# With these, discovery would leave this machine whatever its range.
TO_OTHER_MACHINES = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_DOMAINS = range(1, 100)  # 0 is everybody's default, and higher ones run into ephemeral ports.
# How DDS maps a domain to UDP ports.
_FIRST_PORT = 7400
_PORTS_PER_DOMAIN = 250


def _domains_with_nodes() -> set[int]:
    """Those in which some process of this machine has a UDP port."""
    rows = Path("/proc/net/udp").read_text().splitlines()[1:]
    ports = (int(row.split()[1].rpartition(":")[2], 16) for row in rows)
    return {(port - _FIRST_PORT) // _PORTS_PER_DOMAIN for port in ports}


@contextlib.contextmanager
def own_domain() -> Iterator[int]:
    """Reserves a ROS_DOMAIN_ID that has no nodes on this machine, and is not the user's own."""
    occupied = _domains_with_nodes()
    users_own = os.environ.get("ROS_DOMAIN_ID")
    free = [domain for domain in _DOMAINS if domain not in occupied and str(domain) != users_own]
    random.SystemRandom().shuffle(free)  # Tests often seed `random`, all alike.
    for domain in free:
        path = Path(tempfile.gettempdir(), f"mujoco_ros_test_domain_{domain}")
        with contextlib.ExitStack() as held:
            try:
                fcntl.flock(held.enter_context(path.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                continue
            yield domain
            return
    raise StateError(
        f"the ROS domains {_DOMAINS[0]} to {_DOMAINS[-1]} are all in use; run fewer servers at once"
    )
