import contextlib
import shutil
import subprocess

import pytest


@contextlib.contextmanager
def virtual_display(*options):
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-noreset",  # Or it refuses connections for a moment whenever its last client leaves.
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1280x800x24",
        *options,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
