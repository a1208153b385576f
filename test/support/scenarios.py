"""A scenario that takes milliseconds: a slider has to reach a target on its rail."""

import json
import subprocess
import sys

import yaml

HOSTILE = 'reach </title><img src=x onerror="document.title=1"> & \N{SNOWMAN}'
SLIDER = """
<mujoco>
  <option timestep="0.01" integrator="implicitfast"/>
  <visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>
  <worldbody>
    <camera name="top" pos="0 0 2" fovy="53.13"/>
    <body name="slider">
      <joint name="rail" type="slide" axis="1 0 0" range="-1 1"/>
      <geom name="slider" type="box" size="0.1 0.1 0.02" mass="1" rgba="1 0 0 1"/>
    </body>
    <body name="target" pos="0.5 0 -0.1">
      <geom name="target" size="0.03" contype="0" conaffinity="0" rgba="0 0 1 1"/>
    </body>
  </worldbody>
  <actuator><position name="push" joint="rail" kp="100" kv="20" ctrlrange="-0.9 0.9"/></actuator>
  <sensor><framepos name="goal" objtype="xbody" objname="target" noise="0.001"/></sensor>
</mujoco>
"""
REACH = {
    "modelfile": "slider.xml",
    "cam_config": {"top": {"width": 64, "height": 64, "quality": "fast"}},
    "randomize": [{"body": "target", "x": [0.2, 0.9]}, {"body": "slider", "mass": [0.8, 1.2]}],
    "scenario": {
        "instruction": "reach the target",
        "control_rate": 10,
        "timeout": 1.5,
        "action": {"joints": ["rail"]},
        "cameras": ["top"],
        "success": {"near": ["slider", "target", 0.104], "hold": 0.2},
        "failure": {"joint": ["rail", -1, -0.5]},
    },
}
# It goes no farther than 0.6. It has no `reset`, but counts, and draws from NumPy's generator.
POLICY = """
import numpy as np

class Policy:
    pixels = False

    def __init__(self):
        self.actions = 0

    def act(self, observation):
        self.actions += 1
        goal = observation["sensors"]["goal"][0] + np.random.normal(0, 0.001)
        return [min(goal, 0.6, 0.3 * self.actions)]
"""


def write_reach(folder, policy=POLICY, **scenario):
    folder.mkdir(exist_ok=True)
    (folder / "slider.xml").write_text(SLIDER)
    (folder / "policy.py").write_text(policy)
    config = {**REACH, "scenario": REACH["scenario"] | scenario}
    (folder / "reach.yaml").write_text(yaml.safe_dump(config))
    return folder / "reach.yaml"


def command(*arguments):
    return [sys.executable, "-m", "mujoco_ros", *map(str, arguments)]


def mujoco_ros(*arguments, cwd=None):
    return subprocess.run(command(*arguments), cwd=cwd, capture_output=True, text=True, timeout=170)


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


def courses(folder):
    """What must not depend on who played an episode: its result, and each of its actions."""
    return [
        (
            one["seed"],
            one["outcome"],
            one["time"],
            one["drawn"],
            (folder / one["actions"]).read_bytes(),
        )
        for one in results_in(folder)["episodes"]
        if one["outcome"] != "error"
    ]
