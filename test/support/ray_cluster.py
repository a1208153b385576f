"""Runs a command against two Ray nodes that cannot see its folder, and kills one on a signal.

    ray_cluster.py FOLDER SIGNAL_FILE COMMAND...

It must be started under ISOLATED: Ray then has nothing but loopback, and ends with this process.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

OWN_PROCESSES = ["--pid", "--fork", "--kill-child", "--mount-proc"]
ISOLATED = ["unshare", "--map-root-user", "--net", "--uts", *OWN_PROCESSES]
ADDRESS = "127.0.0.1:6379"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
VARIABLES = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_health_check_period_ms": "500",
    "RAY_TMPDIR": "/dev/shm",
}


def start_node(name, hidden, isolation, *options):
    hiding = ["sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', hidden]
    ray = [Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats"]
    sizes = ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=80000000"]
    node = subprocess.Popen(
        ["unshare", "--mount", *isolation, *hiding, *ray, *sizes, *options],
        env=os.environ | {"NODE": name, "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        cwd="/",
    )
    assert any(b"Ray runtime started" in line for line in node.stdout), f"{name} did not start"
    return node


def main(folder, signal_file, *command):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray must not reach a network"
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
    socket.sethostname("localhost")  # Without a route, Ray takes its address from this name.
    subprocess.run(["mount", "-t", "tmpfs", "none", "/dev/shm"], check=True)
    os.environ.update(VARIABLES)
    head = start_node("head", folder, [], "--head", "--include-dashboard=false")
    other = start_node(
        "other", folder, OWN_PROCESSES, f"--address={ADDRESS}", "--node-ip-address=127.0.0.2"
    )
    driver = subprocess.Popen(command, cwd=folder)
    while driver.poll() is None and not os.path.exists(signal_file):
        time.sleep(0.05)
    other.kill()
    status = driver.wait()
    head.kill()
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
