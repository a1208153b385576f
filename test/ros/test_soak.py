import subprocess
import sys

from support.models import ROOT


def test_a_short_round_breaks_no_rule():
    command = [sys.executable, ROOT / "test/soak.py", "--operations=2000", "--over-ros=0.2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=170)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" operations, ") == 20
    assert done.stdout.count("replayed bit for bit") == 2
