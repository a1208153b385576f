import importlib.metadata
import importlib.util
from pathlib import Path

import mujoco
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
INTEGRATORS = [name[6:].lower() for name in mujoco.mjtIntegrator.__members__]


def package_file(package, relative):
    return Path(importlib.util.find_spec(package).origin).parent / relative


def stock_urdf(name):
    files = importlib.metadata.files("example-robot-data")
    return next(file.locate() for file in files if str(file).endswith(f"/{name}"))


def fetch():
    return package_file("gymnasium_robotics", "envs/assets/fetch/pick_and_place.xml")


def mjcf(body, rest=""):
    return f"<mujoco><worldbody>{body}</worldbody>{rest}</mujoco>"


# A servo arm, a motor-driven slider, a ball joint, a tumbling box and a mocap body.
ZOO = """
<mujoco>
  <compiler angle="radian"/>
  <visual><quality shadowsize="256"/></visual>
  <worldbody>
    <light pos="0 0 3"/>
    <camera name="eye" pos="0 -3 1" xyaxes="1 0 0 0 0.2 1" resolution="64 48"/>
    <geom name="floor" type="plane" size="5 5 1"/>
    <body name="upper" pos="0 0 1.5">
      <joint name="shoulder" axis="0 1 0" damping="1" armature="0.05"/>
      <geom name="upper" type="capsule" size="0.03" fromto="0 0 0 0.4 0 0" mass="1"/>
      <body name="lower" pos="0.4 0 0">
        <joint name="elbow" axis="0 1 0" damping="1" armature="0.05"/>
        <geom name="lower" type="capsule" size="0.03" fromto="0 0 0 0.3 0 0" mass="0.5"/>
        <site name="tip" pos="0.3 0 0"/>
      </body>
    </body>
    <body name="cart" pos="0 1 1">
      <joint name="rail" type="slide" axis="1 0 0"/>
      <geom name="cart" size="0.1" mass="2"/>
    </body>
    <body name="bob" pos="-1 0 1">
      <joint name="socket" type="ball"/>
      <geom size="0.05" pos="0.2 0 0"/>
    </body>
    <body name="box" pos="1.5 0 0.4" euler="0.3 0.4 0">
      <freejoint name="box"/>
      <geom name="box" type="box" size="0.1 0.1 0.1" mass="1" rgba="1 0 0 1"/>
    </body>
    <body name="target" mocap="true" pos="0 -1 1">
      <geom size="0.05" contype="0" conaffinity="0"/>
    </body>
  </worldbody>
  <equality>
    <weld name="grip" body1="target" body2="box" active="false"/>
    <connect name="pin" body1="box" anchor="0 0 0.1" active="false"/>
    <joint name="gear" joint1="elbow" joint2="shoulder" active="false"/>
  </equality>
  <actuator>
    <position name="shoulder" joint="shoulder" kp="1000" kv="20"/>
    <position name="elbow" joint="elbow" kp="500" kv="5"/>
    <motor name="push" joint="rail" gear="2" ctrlrange="-10 10"/>
  </actuator>
  <sensor>
    <accelerometer name="accel" site="tip" noise="0.1"/>
    <framepos name="tip" objtype="site" objname="tip"/>
  </sensor>
  <keyframe>
    <key name="bent" qpos="0.5 -1 0.25 1 0 0 0 1 1 1 1 0 0 0" ctrl="0.5 -1 0"/>
  </keyframe>
</mujoco>
"""

# A stiff spring that Euler integration cannot follow.
UNSTABLE = mjcf(
    '<body name="mass"><joint name="spring" type="slide" stiffness="1e7" springref="0.1"/>'
    '<geom size="0.01" mass="1"/></body>'
)


def plain(xml, **options):
    """A model and data for a plain mj_step loop."""
    model = mujoco.MjModel.from_xml_string(xml)
    if "integrator" in options:
        options["integrator"] = INTEGRATORS.index(options["integrator"])
    for name, value in options.items():
        setattr(model.opt, name, value)
    return model, mujoco.MjData(model)


def state_of(env):
    """The time, and all of the state and the model, for comparing bit for bit."""
    with env.locked() as (model, data):
        state = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION))
        mujoco.mj_getState(model, data, state, mujoco.mjtState.mjSTATE_INTEGRATION)
        buffer = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
        mujoco.mj_saveModel(model, None, buffer)
        return env.time_ns, env.options_epoch, state.tobytes(), hash(buffer.tobytes())


def qpos_of(env):
    with env.locked() as (_, data):
        return data.qpos.copy()
