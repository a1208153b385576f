import pytest
from support.models import ZOO, state_of
from support.plugins import CALLS, plugin
from support.waiting import wait_until

from mujoco_ros import PluginError

TRIGGERS = {
    "on_reset": lambda env: env.reset(),
    "before_step": lambda env: env.step(5),
    "after_step": lambda env: env.step(5),
    "on_model_changed": lambda env: env.set_body_state("box", mass=2),
    "save_state": lambda env: env.save_state(),
    "restore_state": lambda env: env.restore_state(env.save_state()),
}


@pytest.fixture(autouse=True)
def forget_calls():
    CALLS.clear()


def test_what_a_hook_reads_and_does_is_the_same_for_any_observer(make_env):
    left, watched = (make_env(ZOO, MujocoPlugins=[plugin("Feedback")]) for _ in range(2))
    left.step_and_observe(50, joints={"rail": 0.5})
    watched.step_and_observe(0, joints={"rail": 0.5})
    for _ in range(50):
        state_of(watched)
        watched.step(1)
    assert state_of(watched) == state_of(left)


def test_hooks_run_in_order(make_env):
    env = make_env(ZOO, MujocoPlugins=[plugin("Recorder", name="a"), plugin("Recorder", name="b")])
    env.step(1)
    env.reset()
    stats = env.get_plugin_stats()
    env.shutdown()
    hooks = ["edit_spec", "on_load", "before_step", "after_step", "on_reset"]
    assert [
        *((name, hook) for hook in hooks for name in "ab"),
        ("b", "close"),
        ("a", "close"),
    ] == CALLS
    assert all(min(at.load, at.reset, at.before_step, at.after_step) > 0 for at in stats)


@pytest.mark.parametrize("hook", ["edit_spec", "on_load"])
def test_a_plugin_that_fails_to_load_fails_the_load(make_env, hook):
    env = make_env(ZOO, MujocoPlugins=[plugin("Recorder", name="bad")])
    env.set_parameters({"MujocoPlugins.bad.fail_in": hook})
    before = state_of(env)
    with pytest.raises(PluginError, match=f"plugin 'bad' failed in {hook}: KeyError"):
        env.reload()
    assert state_of(env) == before and CALLS[-1] == ("bad", "close")
    env.step(1)
    assert CALLS[-1] == ("bad", "after_step")


@pytest.mark.parametrize("hook", TRIGGERS)
def test_a_plugin_that_raises_later_is_named_and_switched_off(make_env, caplog, hook):
    plugins = [plugin("Recorder", name="bad", fail_in=hook), plugin("Recorder", name="good")]
    env = make_env(ZOO, MujocoPlugins=plugins)
    if hook.endswith("_step") or hook == "save_state":
        with pytest.raises(PluginError, match="plugin 'bad'"):
            TRIGGERS[hook](env)
    else:
        env.unpause()
        TRIGGERS[hook](env)
    wait_until(lambda: not env.is_running and "Traceback" in caplog.text)
    assert f"plugin 'bad' raised KeyError('on purpose') in {hook}" in caplog.text
    CALLS.clear()
    env.step(1)
    assert CALLS == [("good", "before_step"), ("good", "after_step")]
    assert [bool(at.fault) for at in env.get_plugin_stats()] == [True, False]


def test_a_plugin_that_raises_in_close_holds_nothing_up(make_env, caplog):
    env = make_env(ZOO, MujocoPlugins=[plugin("Recorder", name="bad", fail_in="close")])
    env.reload()
    env.step(1)
    assert "plugin 'bad' raised in close" in caplog.text


def test_a_step_inside_a_callback_raises_instead_of_hanging(make_env):
    env = make_env(
        ZOO, MujocoPlugins=[plugin("Calls", load=lambda c, *_: c.every(0, lambda: env.step()))]
    )
    with pytest.raises(PluginError, match="wait for itself"):
        env.step(1)


def test_the_context_submits_commands_and_gives_cameras(make_env):
    contexts, stamps = [], []

    def load(context, model, data):
        contexts.append(context)
        camera = context.camera("eye")
        camera.enable_frames(2)
        context.every(100, lambda: stamps.append(camera.borrow_latest_rgb().stamp_ns))

    env = make_env(ZOO, MujocoPlugins=[plugin("Calls", load=load)])
    env.step(10)
    assert stamps == [10_000_000, 20_000_000] and contexts[0].node is None
    contexts[0].submit(lambda model, data: data.joint("rail").qpos.fill(0.5)).result(5)
    assert env.step_and_observe(0).position[2] == 0.5 and env.time_ns == 20_000_001


def test_plugin_settings_are_checked_when_set(make_env):
    env = make_env(ZOO, MujocoPlugins=[plugin("Recorder", name="wind", strength="2")])
    with pytest.raises(ValueError, match=r"MujocoPlugins\.wind\.strength: needs a number"):
        env.set_parameters({"MujocoPlugins.wind.strength": "gale"})
