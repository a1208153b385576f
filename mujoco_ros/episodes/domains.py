"""Finds a ROS domain that nothing else on this machine uses."""

import contextlib
import itertools
import os
import socket
from collections.abc import Iterator

from mujoco_ros.errors import StateError

# Those whose ports lie outside Linux's ephemeral ones, the least popular first.
_DOMAINS = (*range(215, 233), *range(101, 0, -1))
_FIRST_PORT, _PORTS_PER_DOMAIN, _UNICAST_OFFSET = 7400, 250, 10  # As RTPS assigns them.
_PARTICIPANTS = 4
# Discovery stays on this machine, whatever the user's shell says.
_OUTWARD = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


def _is_silent(domain: int) -> bool:
    """Whether none of the first participants' discovery ports is taken."""
    first = _FIRST_PORT + _PORTS_PER_DOMAIN * domain + _UNICAST_OFFSET
    try:
        for port in itertools.islice(itertools.count(first, 2), _PARTICIPANTS):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


@contextlib.contextmanager
def own_domain(avoided: str) -> Iterator[dict[str, str]]:
    """The environment variables that select it. Other workers keep off it while the block lasts,
    and it is never the `avoided` one, where the user's robot may be."""
    for domain in _DOMAINS:
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0mujoco_ros_domain_{domain}")  # It ends with the process.
            except OSError:
                continue
            if str(domain) != avoided and _is_silent(domain):
                yield {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
                return
    raise StateError("every ROS domain of this machine is in use; lower --workers")


def stay_on_this_machine() -> None:
    for name in _OUTWARD:
        os.environ.pop(name, None)
