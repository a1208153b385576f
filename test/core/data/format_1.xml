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
