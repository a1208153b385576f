"""`mujoco-ros eval --ray`, and the files that it sends along."""

import shutil
import subprocess
import sys

import pytest
from support import ray_cluster
from support.models import ROOT, stock_urdf
from support.scenarios import command, courses, results_in, write_reach

from mujoco_ros import MujocoEnv
from mujoco_ros.episodes.job import Job
from mujoco_ros.episodes.parcel import Parcel

# The other node stops within its second episode, and the head waits for that.
ON_A_NODE = """
import os, pathlib, time
from policy import Policy

class OnANode(Policy):
    episodes = 0

    def reset(self):
        self.actions = 0
        OnANode.episodes += 1
        assert pathlib.Path("weights/layer.bin").read_text() == "1 2 3"
        assert not os.listdir({folder!r})
        print(node := os.environ["NODE"])
        while node == "head" and not os.path.exists({signal!r}):
            time.sleep(0.05)
        if node == "other" and self.episodes == 2:
            pathlib.Path({signal!r}).touch()
            time.sleep(600)
"""
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.mark.timeout(400)
def test_two_nodes_without_its_files_give_the_same_results_though_one_is_killed(
    evaluated, tmp_path, write
):
    if not shutil.which("unshare") or subprocess.run([*ray_cluster.ISOLATED, "true"]).returncode:
        pytest.skip("Ray runs only in a network namespace of its own, and none can be made here")
    folder, signal = tmp_path / "project", tmp_path / "kill"
    write_reach(folder)
    write("project/on_a_node.py", ON_A_NODE.format(folder=str(folder), signal=str(signal)))
    write("project/weights/layer.bin", "1 2 3")
    options = [
        "--seeds",
        "0-7",
        "--out",
        "out",
        "--videos",
        0,
        "--patience",
        200,
        "--include",
        "weights",
    ]
    evaluation = command(
        "eval",
        folder / "reach.yaml",
        "--policy",
        "on_a_node.py:OnANode",
        "--ray",
        ray_cluster.ADDRESS,
        *options,
    )
    cluster = [*ray_cluster.ISOLATED, sys.executable, ray_cluster.__file__, folder, signal]
    subprocess.run([*cluster, *evaluation], check=True, timeout=380)
    episodes = results_in(folder / "out")["episodes"]
    nodes = [(folder / "out" / episode["log"]).read_text().split()[-1] for episode in episodes]
    assert courses(folder / "out") == courses(evaluated)
    assert sorted(nodes) == ["head"] * 7 + ["other"]
    assert all((folder / "out" / episode["recording"]).stat().st_size for episode in episodes)


def unpacked(folder, config, scratch, monkeypatch, **settings):
    monkeypatch.chdir(folder)
    parcel = Parcel.of(Job(config, settings, "policy:Policy", "", 1.0, folder), [])
    job = parcel.unpack(scratch)
    monkeypatch.chdir(job.folder)
    monkeypatch.setenv("AMENT_PREFIX_PATH", job.variables["AMENT_PREFIX_PATH"])
    return parcel, job


def test_a_parcel_has_what_the_config_leads_to_and_no_more(tmp_path, write, monkeypatch):
    here = tmp_path / "here"
    write(
        "here/task/task.yaml",
        f"config: ../base.yaml\nentities: {{r: {{modelfile: '{here}/ws/robot/r.xacro'}}}}",
    )
    write("here/base.yaml", "modelfile: world/scene.xml\nadmin_hash_file: hash.txt")
    write(
        "here/world/scene.xml",
        '<mujoco><compiler meshdir="meshes"/><include file="parts/rock.xml"/></mujoco>',
    )
    write(
        "here/world/parts/rock.xml",
        f'<mujoco><asset><mesh file="a rock.obj"/><mesh file="{here}/far.obj"/></asset></mujoco>',
    )
    write("here/ws/robot/package.xml", "<package><name>robot</name></package>")
    write("here/ws/parts/package.xml", "<package><name>parts</name></package>")
    write(
        "here/ws/robot/r.xacro",
        '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro"><link name="base"><collision><geometry>'
        "<mesh filename=\"package://parts/${'hu' + 'll'}.obj\"/></geometry></collision></link></robot>",
    )
    for name in (
        "world/meshes/a rock.obj",
        "far.obj",
        "ws/parts/hull.obj",
        "unused.obj",
        "hash.txt",
    ):
        write(f"here/{name}", TETRAHEDRON)
    parcel, job = unpacked(here / "task", "task.yaml", tmp_path / "there", monkeypatch)
    shutil.rmtree(here)
    assert {"unused.obj", "hash.txt"}.isdisjoint(path.name for path in parcel.files)
    with MujocoEnv(config=job.config_argument) as env, env.locked() as (model, _):
        assert model.nmesh == 3


def test_a_parcel_takes_only_the_pandas_files_from_its_package(tmp_path, monkeypatch):
    config, urdf = "examples/pick_and_place_panda.yaml", str(stock_urdf("panda.urdf"))
    parcel, job = unpacked(ROOT, config, tmp_path, monkeypatch, modelfile=urdf)
    meshes = [path for path in parcel.files if path.suffix in (".dae", ".stl")]
    assert {path.parents[2].name for path in meshes} == {"panda_description"}
    assert len(meshes) == 19
    assert job.settings["modelfile"].startswith(str(tmp_path))
