import os
import shutil
import subprocess
import sys

import pytest
from support.display import virtual_display
from support.models import ROOT, ZOO
from support.pictures import MAY_HAVE_GPU

from mujoco_ros import FrameError, FrameStatusCode

PROBE = """
import logging, sys, mujoco_ros
logging.basicConfig(level="INFO", stream=sys.stdout)
with mujoco_ros.MujocoEnv(sys.argv[1]) as env:
    try:
        print("red", env.camera("eye").copy_rgb()[..., 0].max() > 100)
    except mujoco_ros.FrameError as error:
        print(error.code.name, error)
    env.step(5)
    print("time", env.time_ns)
"""
USER = """
#include <cstdio>
#include "mujoco_ros_render_core/render_core.h"
int main() {
  using namespace mujoco_ros;
  std::puts(RenderCore({1, 1}, BackendOrder(BackendChoice::kAny)).backend().status.message.c_str());
}
"""


def probe(model, **variables):
    environment = {
        name: value for name, value in os.environ.items() if name != "MUJOCO_GL"
    } | variables
    return subprocess.check_output(
        [sys.executable, "-c", PROBE, model], env=environment, text=True, timeout=100
    )


def configure(source, build, *options):
    command = [
        "cmake",
        "-S",
        source,
        "-B",
        build,
        f"-DPython3_EXECUTABLE={sys.executable}",
        *options,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


@pytest.mark.skipif(MAY_HAVE_GPU, reason="with a GPU, EGL comes before GLFW")
def test_with_a_display_and_no_gpu_a_hidden_glfw_window_renders(write):
    with virtual_display() as display:
        output = probe(write("zoo.xml", ZOO), DISPLAY=display)
    assert "render with glfw" in output and "red True" in output


def test_a_dead_display_falls_back_to_egl(write):
    output = probe(write("zoo.xml", ZOO), DISPLAY=":4093")
    assert "render with egl" in output and "red True" in output


def test_without_a_driver_physics_goes_on(write):
    output = probe(write("zoo.xml", ZOO), __EGL_VENDOR_LIBRARY_FILENAMES="/none")
    assert "kBackendFailure" in output and "graphics context initialization failed" in output
    assert "time 10000000" in output


def test_without_a_driver_the_doctor_finds_the_cpu_painter():
    environment = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none", "DISPLAY": ""}
    script = "import sys, mujoco_ros.cli; sys.exit(mujoco_ros.cli.main(['doctor']))"
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, env=environment, text=True, timeout=200)
    assert "ok       cameras                cpu on " in output
    assert "absent   OpenGL " in output


@pytest.mark.parametrize("settings", [{"render_offscreen": False}, {"render_backend": "osmesa"}])
def test_a_disabled_backend_is_a_terminal_error_while_physics_runs(make_env, settings):
    env = make_env(ZOO, **settings)
    with pytest.raises(FrameError, match="render backend is disabled") as failure:
        env.camera("eye").copy_rgb()
    assert failure.value.code is FrameStatusCode.kBackendUnavailable
    env.step(5)


@pytest.mark.parametrize("backend", ["any", "cpu"])
def test_a_mujoco_error_on_the_render_thread_is_a_status(make_env, backend):
    env = make_env(ZOO.replace('shadowsize="256"', 'shadowsize="1000000"'), render_backend=backend)
    with pytest.raises(FrameError) as failure:
        env.camera("eye").copy_rgb()
    assert failure.value.code is FrameStatusCode.kTerminalError
    env.step(5)
    env.load_from_string(ZOO)
    assert env.camera("eye").copy_rgb().any()


@pytest.mark.parametrize(
    ("backend", "reason"),
    [("GLFW", "needs a display"), ("OSMESA", "needs WITH_GUI=OFF"), ("VULKAN", "use ANY")],
)
def test_impossible_build_options_fail_at_configure_time(tmp_path, backend, reason):
    result = configure(ROOT / "render_core", tmp_path, f"-DOFFSCREEN_BACKEND={backend}")
    assert result.returncode != 0 and reason in " ".join(result.stderr.split())


def test_the_library_installs_alone_and_a_disabled_build_says_so(tmp_path, write):
    prefix, options = tmp_path / "prefix", ["-GNinja"] * bool(shutil.which("ninja"))
    options.append("-DCPU_PAINTER_VECTORS=OFF")  # It builds sooner.
    write("user/main.cc", USER)
    write(
        "user/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(user CXX)\nfind_package(mujoco_ros_render_core REQUIRED)\n"
        "add_executable(user main.cc)\ntarget_link_libraries(user mujoco_ros::render_core)\n",
    )
    for source, build, option, target in (
        (ROOT / "render_core", tmp_path / "library", "-DOFFSCREEN_BACKEND=DISABLE", "install"),
        (tmp_path / "user", tmp_path / "program", f"-DCMAKE_PREFIX_PATH={prefix}", "user"),
    ):
        assert (
            configure(
                source, build, option, f"-DCMAKE_INSTALL_PREFIX={prefix}", *options
            ).returncode
            == 0
        )
        subprocess.run(["cmake", "--build", build, "--target", target], check=True, timeout=150)
    assert (
        subprocess.check_output(tmp_path / "program/user", text=True)
        == "render backend is disabled\n"
    )
