import contextlib
import os

import pytest
from hypothesis import HealthCheck, settings

# Tests never open windows on the developer's screen, and compare with mujoco.Renderer on EGL.
for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)
os.environ["MUJOCO_GL"] = "egl"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"

settings.register_profile(
    "default",
    deadline=None,
    database=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("default")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def make_env(write):
    """Takes MJCF text or a path, and settings as keywords."""
    from mujoco_ros import MujocoEnv  # After the environment is set.

    with contextlib.ExitStack() as stack:

        def make_env(model=None, runtime_options=None, **config):
            path = write("model.xml", model) if isinstance(model, str) else model
            return stack.enter_context(
                MujocoEnv(path, config=config, runtime_options=runtime_options)
            )

        yield make_env
