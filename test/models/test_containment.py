"""Models that would crash, exhaust or hang the process that reads them."""

import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mujoco
import pytest
from support.reading import compiled

from mujoco_ros import ModelError, StateError, limits
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource

XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
RUNAWAY = XACRO.format(
    """<xacro:macro name="tree" params="n"><xacro:if value="${n}">
    <xacro:tree n="${n-1}"/><xacro:tree n="${n-1}"/></xacro:if></xacro:macro><xacro:tree n="40"/>"""
)
SELF_INCLUDING = '<mujoco><asset><model name="m" file="bad.xml"/></asset></mujoco>'
LOOSE_FLEX = '<mujoco><worldbody><flexcomp name="f" type="grid" count="3 3 1" spacing=".1 .1 .1" dim="2"/></worldbody></mujoco>'
ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))


def load(path, containment=None, **settings):
    return compiled(ModelSource(path), containment, **settings)


def chain(length):
    joints = (
        f'<link name="l{n + 1}"/><joint name="j{n}" type="fixed"><parent link="l{n}"/><child link="l{n + 1}"/></joint>'
        for n in range(length)
    )
    return f'<robot name="r"><link name="l0"/>{"".join(joints)}</robot>'


def wait_for(condition):
    while not (result := condition()):
        time.sleep(0.01)
    return result


def proc_file(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def readers_of(parent):
    """The ids of its child processes that read a model."""
    return [
        pid
        for pid in filter(str.isdigit, os.listdir("/proc"))
        if f"PPid:\t{parent}\n" in proc_file(pid, "status")
        and "children/main.py" in proc_file(pid, "cmdline")
    ]


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "LOAD_MEMORY_BYTES", 200 << 20)
    monkeypatch.setattr(limits, "XACRO_MEMORY_BYTES", 200 << 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SELF_INCLUDING, "crash.*name its own file"),
        ('<mujoco><include file="bad.xml"/></mujoco>', "already included"),
        (f"<mujoco><worldbody>{'<body>' * 9999}{'</body>' * 9999}</worldbody></mujoco>", "DEPTH"),
        ('<mujoco><size memory="900G"/></mujoco>', "more memory"),
        (
            '<mujoco><asset><texture name="t" type="2d" builtin="flat" width="20000" height="20000"/></asset></mujoco>',
            "more memory",
        ),
        (
            '<mujoco><asset><hfield name="h" nrow="20000" ncol="20000" size="1 1 1 1"/></asset></mujoco>',
            "more memory",
        ),
        (
            '<mujoco><worldbody><replicate count="999"><replicate count="999"><site/></replicate></replicate></worldbody></mujoco>',
            "makes 998001 copies",
        ),
        (chain(limits.URDF_CHAIN + 1), "nested too deep"),
        (f"<robot>{'<a>' * 9999}{'</a>' * 9999}</robot>", "nested more than"),
        ('<robot><mujoco><size memory="900G"/></mujoco><link name="a"/></robot>', "more memory"),
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]><robot name="&e10;"/>', "entity 'e1'"),
        (XACRO.format("""<xacro:if value="${'a' * 10**9}"/>"""), "more memory"),
        (XACRO.format('<xacro:include filename="bad.xml"/>'), "recursion"),
        (XACRO.format('<xacro:include filename="/dev/zero"/>'), "a pipe or a device"),
        ('<mujoco><asset><mesh file="/dev/zero"/></asset></mujoco>', "a pipe or a device"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_a_dangerous_model_is_refused_with_its_cause(write, little_memory, text, cause):
    with pytest.raises(ModelError, match=rf"bad\.xml: .*{cause}"):
        load(write("bad.xml", text))


def test_a_crashing_world_or_entity_is_refused_and_the_old_model_runs_on(make_env, write):
    bad = write("bad.xml", SELF_INCLUDING)
    with pytest.raises(ModelError, match=r"bad\.xml: .*crash"):
        load(write("good.xml", "<mujoco/>"), world=bad)
    env = make_env("<mujoco/>")
    with pytest.raises(ModelError, match=r"bad\.xml: .*crash"):
        env.spawn(str(bad), "entity")
    env.step(5)
    assert env.time_ns == 10_000_000


def test_a_large_arena_that_stays_unused_is_no_reason_to_refuse(write, little_memory):
    model, _ = load(write("a.xml", '<mujoco><size memory="1G"/></mujoco>'))
    assert model.narena == 1 << 30


@pytest.mark.parametrize("name", ["bad.mjb", "bad.mjz", "bad.zip"])
def test_a_damaged_binary_file_is_refused(write, tmp_path, name):
    mujoco.mj_saveModel(mujoco.MjModel.from_xml_string("<mujoco/>"), str(tmp_path / "good.mjb"))
    good = (tmp_path / "good.mjb").read_bytes()
    with pytest.raises(ModelError, match=name):
        load(write(name, good[:40] + b"\x7f" * (len(good) - 40)))


def test_a_file_past_the_limit_is_refused_unread(write):
    path = write("huge.xml", "<mujoco>")
    os.truncate(path, limits.MODEL_FILE_BYTES + 1)
    with pytest.raises(ModelError, match=f"larger than {limits.MODEL_FILE_BYTES} bytes"):
        load(path)


def test_abandoning_a_load_ends_its_child_and_refuses_further_work(write):
    containment = Containment()
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load, write("tree.xacro", RUNAWAY), containment)
        wait_for(lambda: readers_of(os.getpid()))
        containment.abandon()
        assert isinstance(loading.exception(), StateError)
    assert readers_of(os.getpid()) == []
    with pytest.raises(StateError):
        load(write("good.xml", "<mujoco/>"), containment)


def test_a_child_does_not_outlive_a_killed_parent(write):
    code = "import sys, mujoco_ros; mujoco_ros.MujocoEnv(sys.argv[1])"
    with subprocess.Popen([sys.executable, "-c", code, write("t.xacro", RUNAWAY)]) as parent:
        try:
            (child,) = wait_for(lambda: readers_of(parent.pid))
            wait_for(lambda: int(proc_file(child, "stat").split()[13]) > 30)  # Ticks of work.
        finally:
            parent.kill()
    assert wait_for(lambda: proc_file(child, "cmdline") == "")


def test_loads_keep_their_own_warnings_and_leave_the_users_alone(write):
    loose, plain = write("loose.xml", LOOSE_FLEX), write("plain.xml", "<mujoco/>")
    issued = []
    with warnings.catch_warnings(record=True) as seen, ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        loads = [pool.submit(load, path, world=plain) for path in [loose, plain] * 10]
        while not all(future.done() for future in loads):
            issued.append(f"own {len(issued)}")
            warnings.warn(issued[-1], stacklevel=1)
            time.sleep(0.001)
        assert warnings.filters == filters
    assert [str(warning.message) for warning in seen] == issued
    found = [future.result()[1].warnings for future in loads]
    assert [len(texts) for texts in found] == [1, 0] * 10
    assert "flex 'f' is not rigid" in found[0][0]
