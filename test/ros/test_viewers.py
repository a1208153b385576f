import contextlib
import os
import shutil
import socket
import subprocess
import threading

import mujoco
import numpy as np
import psutil
import pytest
from mujoco_ros_msgs import srv
from PIL import ImageGrab
from sensor_msgs.msg import Image
from simulation_interfaces.srv import SpawnEntity
from support.browser import Browser
from support.display import virtual_display
from support.models import ZOO, mjcf
from support.ros import pixels

from mujoco_ros import ConfigError
from mujoco_ros.config.settings import Settings
from mujoco_ros.viewer import link

# The default view looks straight at the ball, which floats.
BALL = mjcf(
    '<camera name="eye" pos="0 0 3" resolution="32 32"/><body name="ball"><freejoint/><geom size="1" rgba="1 0 0 1"/></body>',
    '<option gravity="0 0 0"/><visual><quality offsamples="0" shadowsize="0"/></visual>',
)
has_web = mujoco.mj_version() >= 4_001_000


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fills_the_middle(picture, channel):
    middle = picture[picture.shape[0] // 2, picture.shape[1] // 2].astype(int)
    return middle[channel] > 60 + max(value for at, value in enumerate(middle) if at != channel)


def speed(client):
    twist = client.ok(
        srv.GetBodyState, "get_body_state", name="ball", admin_hash="x"
    ).state.twist.twist
    return abs(twist.linear.x) + abs(twist.linear.y) + abs(twist.linear.z)


def spawn_a_blue_shell(client):
    shell = mjcf('<geom size="1.1" rgba="0 0 1 1" contype="0" conaffinity="0"/>')
    client.call(SpawnEntity, "spawn_entity", name="shell", resource_string=shell)


class Screen:
    def __init__(self, display):
        self.display = display

    def do(self, *commands):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.run(
            ["xdotool", *map(str, commands)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=20,
        ).stdout

    def picture(self):
        return np.array(ImageGrab.grab(xdisplay=self.display))


@pytest.fixture
def window(serve, cleanup):
    if not shutil.which("xdotool"):
        pytest.skip("xdotool is not installed")
    screen = Screen(cleanup.enter_context(virtual_display()))

    def window(**settings):
        client = serve(
            BALL,
            "viewer:=window",
            "render_backend:=egl",
            variables={"DISPLAY": screen.display},
            **settings,
        )
        handle = client.until(
            lambda: screen.do("search", "--onlyvisible", "--name", "MuJoCo").split(), 60
        )[0]
        screen.do(
            "windowmove",
            handle,
            0,
            0,
            "windowsize",
            handle,
            1280,
            800,
            "mousemove",
            640,
            400,
            "windowfocus",
            handle,
        )
        client.until(lambda: fills_the_middle(screen.picture(), 0), 60)
        return client, screen

    return window


def test_the_window_shows_follows_and_controls_the_simulation_beside_egl_cameras(window):
    client, screen = window()
    assert pixels(client.subscribe(Image, "cameras/eye/rgb/image_raw", 1)[0])[16, 16, 0] > 100
    screen.do("key", "space")
    client.until(lambda: not client.info().paused)
    select = "click --repeat 2 --delay 60 1 sleep 0.5"
    drag = "keydown ctrl mousedown 3 sleep 0.3 mousemove 680 400 sleep 0.5 mouseup 3 keyup ctrl"
    gesture = f"{select} {drag} mousemove 640 400".split()
    client.until(lambda: screen.do(*gesture) or speed(client) > 0, 60)
    screen.do("key", "BackSpace")
    client.until(lambda: speed(client) == 0)
    client.ok(srv.Reload, "reload", model=BALL.replace("1 0 0 1", "0 1 0 1"))
    client.until(lambda: fills_the_middle(screen.picture(), 1))
    spawn_a_blue_shell(client)
    client.until(lambda: fills_the_middle(screen.picture(), 2))
    screen.do("key", "ctrl+q")
    assert client.process.wait(20) == 0


def test_evaluation_mode_refuses_the_windows_input(window):
    client, screen = window(eval_mode=True, admin_hash="x")
    screen.do("key", "space")
    client.until(lambda: "viewer: set_pause: closed in evaluation mode" in client.process.output)
    assert client.info().paused


@pytest.mark.skipif(not has_web, reason="the web viewer needs MuJoCo 4.1")
def test_the_page_shows_follows_and_controls_the_simulation_on_loopback(serve, tmp_path):
    port = free_port()
    client = serve(BALL, "viewer:=web", f"viewer_port:={port}")
    client.until(lambda: f"http://localhost:{port}" in client.process.output, 60)
    (viewer,) = client.process.process.children()
    listening = client.until(
        lambda: [at.laddr for at in viewer.net_connections() if at.status == psutil.CONN_LISTEN]
    )
    assert {address.ip for address in listening} <= {"127.0.0.1", "::1"}
    with contextlib.closing(Browser(f"http://localhost:{port}", tmp_path)) as browser:
        client.until(lambda: fills_the_middle(browser.picture(), 0), 100)
        client.until(lambda: not client.info().paused or browser.press_space(), 60)
        client.ok(srv.Reload, "reload", model=BALL.replace("1 0 0 1", "0 1 0 1"))
        client.until(lambda: fills_the_middle(browser.picture(), 1), 60)
        spawn_a_blue_shell(client)
        client.until(lambda: fills_the_middle(browser.picture(), 2), 60)
    assert client.process.stop() == 0 and not viewer.is_running()


def test_edits_in_the_viewers_copy_become_commands(make_env):
    from mujoco_ros.viewer.mirror import Mirror

    env = make_env(ZOO)
    snapshot = env._server.door.call(link.take_snapshot.input(), caller=link._Shown())
    mirror = Mirror(snapshot.model)
    mirror.show(snapshot)
    assert mirror.inputs() == []
    (
        mirror.model.opt.iterations,
        mirror.data.mocap_pos[0],
        mirror.data.body("cart").xfrc_applied[0],
    ) = 7, 2, 4
    assert env.runtime_options.iterations == 100
    for _ in range(2):  # A pull replaces the one before it.
        for verb, arguments in mirror.inputs():
            env._server.call(link._OPERATIONS[verb], "", *arguments)
    assert env.runtime_options.iterations == 7 and env.get_body_state("target").pose.position == (
        2,
        2,
        2,
    )
    assert env.step_and_observe(500).velocity[2] == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("display", "message"), [({}, "there is no display"), ({"DISPLAY": ":4093"}, "could not start")]
)
def test_a_window_without_a_display_stops_the_start(serve, display, message):
    process = serve(BALL, "viewer:=window", wait=False, variables=display).process
    assert process.wait() == 1 and message in process.output and "Traceback" not in process.output


def test_a_viewer_that_is_closed_before_its_server_has_not_failed(make_env, caplog):
    server, failures, others = make_env(ZOO)._server, [], set(threading.enumerate())
    viewer = link.ViewerLink(server, "web", failures.append)
    (thread,) = [one for one in set(threading.enumerate()) - others if one.name == "viewer"]
    viewer.close()
    thread.join(60)
    assert failures == []
    assert "crashed" not in caplog.text


def test_the_other_reasons_for_no_viewer(monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ConfigError, match="in use" if has_web else "4.1"),
    ):
        link.choose(Settings(viewer="web", viewer_port=taken.getsockname()[1]))
    monkeypatch.setenv("DISPLAY", ":0")
    assert [link.choose(Settings()), link.choose(Settings(viewer="web", headless=True))] == [
        "window",
        "none",
    ]
    monkeypatch.setattr(link.render, "WITH_GUI", False)
    monkeypatch.setattr(mujoco, "mj_version", lambda: 3_014_000)
    assert link.choose(Settings()) == "none"
    for viewer, reason in (("window", "WITH_GUI=OFF"), ("web", "needs MuJoCo 4.1")):
        with pytest.raises(ConfigError, match=reason):
            link.choose(Settings(viewer=viewer))
