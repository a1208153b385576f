import pytest
from support.scenarios import HOSTILE, mujoco_ros, write_reach


@pytest.fixture(scope="session")
def evaluated(tmp_path_factory):
    """The folder of one evaluation of eight seeds, by one worker. Tests only read it."""
    folder = tmp_path_factory.mktemp("reach")
    write_reach(folder, instruction=HOSTILE)
    out = folder / "it's <b>out"
    arguments = ["--policy", "policy.py:Policy", "--seeds", "0-7", "--workers", 1, "--videos", 2]
    done = mujoco_ros("eval", "reach.yaml", *arguments, "--out", out, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "episodes 8/8" in done.stderr
    return out
