import concurrent.futures
import functools

import numpy as np
import pytest
from support.memory import memory_in_use
from support.models import ZOO
from support.waiting import wait_until

from mujoco_ros import FrameError, FrameStatusCode, StateError, limits
from mujoco_ros.core.operations.status import get_status

TIGHT = {"render_budget": {"slots": 6}, "cam_config": {"eye": {"frequency": 100}}}


@pytest.fixture(params=["egl", "cpu"])
def make_env(make_env, request):
    """Every test here holds for both painters."""
    return functools.partial(make_env, render_backend=request.param)


def status(env):
    return env._server.call(get_status, "")


def code_of(call):
    with pytest.raises(FrameError) as failure:
        call()
    return failure.value.code


def hold_every_lease(env):
    held = []
    for _ in range(6):
        env.step(1)
        held.append(env.camera("eye").borrow_latest_rgb())
    return held


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "FRAME_WAIT_SECONDS", 0.2)


def test_nothing_is_rendered_without_a_consumer(make_env):
    env = make_env(ZOO, cam_config={"eye": {"stream_type": 7}})
    camera = env.camera("eye")
    camera.set_geom_group(1, False)
    camera.set_visual_flag("joint", True)
    env.step(500)
    first, again = camera.borrow_latest_depth(), camera.borrow_latest_depth()
    assert status(env).planes_drawn == [0, 1, 0] and np.shares_memory(first, again)
    assert camera.borrow_latest_rgb().capture_id == first.capture_id
    env.step(1)
    assert camera.borrow_latest_rgb().capture_id > first.capture_id


@pytest.mark.parametrize("event", ["reload", "resize", "shutdown"])
def test_a_borrowed_view_keeps_its_pixels(make_env, event):
    env = make_env(ZOO)
    camera = env.camera("eye")
    with camera.borrow_latest_rgb() as view:
        part, expected, generation = view[10:], view[10:].copy(), view.frame_generation
        with pytest.raises(ValueError):
            view[0, 0] = 1
        with pytest.raises(ValueError):
            view.setflags(write=True)
    del view
    camera.resize(32, 20) if event == "resize" else getattr(env, event)()
    if event != "shutdown":
        for _ in range(10):
            env.step(30)
            assert env.camera("eye").borrow_latest_rgb().frame_generation > generation
    np.testing.assert_array_equal(part, expected)
    if event == "resize":
        assert camera.copy_rgb().shape == (20, 32, 3) and camera.intrinsics[0, 2] == 15.5
    else:
        with pytest.raises(RuntimeError, match=r"replaced|shut down"):
            camera.copy_rgb()


def test_a_copy_is_the_callers_own(make_env):
    camera = make_env(ZOO).camera("eye")
    copy = camera.copy_rgb()
    copy[:] = 0
    assert type(copy) is np.ndarray and camera.copy_rgb().any()


def test_a_plane_that_is_left_out_fails_alone(make_env):
    camera = make_env(ZOO).camera("eye")
    code = code_of(camera.copy_depth)
    assert code is FrameStatusCode.kInvalidLayout and not code.is_context_integrity_failure
    assert camera.copy_rgb().any()


def test_history_follows_the_cameras_frequency_and_is_never_short_in_silence(make_env):
    env = make_env(
        ZOO, render_backpressure_policy="wait_for_slot", cam_config={"eye": {"frequency": 50}}
    )
    camera = env.camera("eye")
    camera.enable_frames(4)
    assert code_of(lambda: camera.history("rgb", 2)) is FrameStatusCode.kNoFrame
    env.step(105)
    camera.copy_rgb()
    assert [frame.stamp_ns // 10**6 for frame in camera.history("rgb", 4)] == [140, 160, 180, 200]
    assert code_of(lambda: camera.history("rgb", 5)) is FrameStatusCode.kNoFrame
    assert status(env).drops == {"eye": 0}


def test_budgets_are_checked_at_load_and_at_each_change(make_env):
    with pytest.raises(
        FrameError,
        match=r"^configured frame slot capacity 4 exceeds RenderCore frame boundary budget 3; .*render_budget.slots$",
    ):
        make_env(ZOO, render_budget={"slots": 3})
    env = make_env(ZOO, render_budget={"bytes": 50_000})
    camera = env.camera("eye")
    for too_much in (lambda: camera.resize(100, 100), lambda: camera.enable_frames(5)):
        with pytest.raises(
            FrameError,
            match=r"byte capacity \d+ exceeds RenderCore frame boundary byte budget 50000",
        ):
            too_much()
    assert camera.copy_rgb().shape == (48, 64, 3)


def test_held_leases_exhaust_slots_and_generations_until_released(make_env, impatient):
    env = make_env(ZOO, **TIGHT)
    camera, held = env.camera("eye"), hold_every_lease(env)
    env.step(1)
    assert code_of(camera.copy_rgb) is FrameStatusCode.kFrameSlotsExhausted
    assert (
        code_of(lambda: env.step_and_observe(1, cameras=["eye"]))
        is FrameStatusCode.kFrameSlotsExhausted
    )
    held.pop()
    assert camera.copy_rgb().any()
    for change in (env.reload, lambda: camera.resize(8, 8)):
        assert code_of(change) is FrameStatusCode.kGenerationCapacityExhausted
    held.clear()
    camera.resize(8, 8)
    env.reload()
    assert env.camera("eye").copy_rgb().shape == (8, 8, 3)


def test_under_drop_physics_goes_on_and_drops_are_counted(make_env):
    env = make_env(ZOO, **TIGHT)
    held = hold_every_lease(env)
    env.camera("eye").enable_frames()
    env.step(100)
    assert status(env).drops == {"eye": 20} and len(held) == 6


def test_a_blocked_step_fails_instead_of_hanging(make_env, impatient):
    env = make_env(ZOO, render_backpressure_policy="wait_for_slot", **TIGHT)
    held = hold_every_lease(env)
    env.camera("eye").enable_frames()
    assert code_of(lambda: env.step(100)) is FrameStatusCode.kFrameSlotsExhausted
    held.clear()
    env.step(100)
    assert status(env).drops == {"eye": 0}


@pytest.mark.parametrize("ending", ["release", "drop", "cancel", "reset", "reload", "shutdown"])
def test_what_ends_a_wait(make_env, monkeypatch, ending):
    monkeypatch.setattr(limits, "FRAME_WAIT_SECONDS", 100)
    env = make_env(ZOO, render_backpressure_policy="wait_for_slot", **TIGHT)
    held, server = hold_every_lease(env), env._server
    env.camera("eye").enable_frames()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        stepping = pool.submit(env.step, 100)
        wait_until(lambda: status(env).info.pending_steps)
        assert not stepping.done() and env.runtime_options
        if ending == "release":
            held.clear()
        elif ending == "drop":
            env.render_backpressure_policy = "drop"
        elif ending == "cancel":
            server.door.withdraw(server.loop.requests[0].future, StateError("canceled"))
        elif ending == "reload":
            assert code_of(env.reload) is FrameStatusCode.kGenerationCapacityExhausted
            assert not stepping.done()  # A refusal ends nobody's work.
            held.clear()
        else:
            getattr(env, ending)()
        finishes = ending in ("release", "drop", "reload")
        assert isinstance(stepping.exception(10), type(None) if finishes else StateError)


def test_the_policy_takes_exactly_two_values(make_env):
    env = make_env(ZOO)
    for wrong in ("Drop", "wait", "", 1):
        with pytest.raises(ValueError, match="render_backpressure_policy"):
            env.render_backpressure_policy = wrong
    assert env.render_backpressure_policy == "drop"


def test_it_survives_100_reloads_without_growing(make_env):
    env = make_env(ZOO)

    def memory_after(reloads):
        for _ in range(reloads):
            env.reload()
            assert env.camera("eye").copy_rgb().any()
        return memory_in_use()

    settled = memory_after(15)
    assert memory_after(100) - settled < 10 << 20
