<mujoco model="workshop">
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>
  <worldbody>
    <light pos="0 0 3"/>
    <geom name="floor" type="plane" size="5 5 1"/>
    <camera name="eye" pos="0 -3 1" xyaxes="1 0 0 0 0.2 1" resolution="32 24"/>
    <body name="chassis" pos="0 0 0.1">
      <freejoint name="base"/>
      <geom name="chassis" type="box" size="0.2 0.1 0.03" mass="3"/>
      <geom name="front_skid" size="0.03" pos="0.17 0 -0.068" condim="1" priority="1"/>
      <geom name="rear_skid" size="0.03" pos="-0.17 0 -0.068" condim="1" priority="1"/>
      <site name="imu"/>
      <site name="lidar" pos="0 0 0.1"/>
      <body name="left" pos="0 0.15 0">
        <joint name="left" axis="0 1 0" armature="0.01"/>
        <geom type="cylinder" size="0.1 0.02" zaxis="0 1 0" mass="0.3"/>
      </body>
      <body name="right" pos="0 -0.15 0">
        <joint name="right" axis="0 1 0" armature="0.01"/>
        <geom type="cylinder" size="0.1 0.02" zaxis="0 1 0" mass="0.3"/>
      </body>
    </body>
    <body name="arm" pos="2 0 1">
      <joint name="shoulder" axis="0 1 0" damping="1"/>
      <geom type="capsule" size="0.03" fromto="0 0 0 0.4 0 0" mass="1"/>
      <body name="finger" pos="0.5 0 0">
        <joint name="finger" type="slide" axis="0 1 0" range="0 0.04" damping="5"/>
        <geom size="0.02" mass="0.2"/>
      </body>
    </body>
    <body name="target" mocap="true" pos="0 -1 1">
      <geom size="0.05" contype="0" conaffinity="0"/>
    </body>
  </worldbody>
  <actuator>
    <velocity name="left" joint="left" kv="1"/>
    <velocity name="right" joint="right" kv="1"/>
    <position name="shoulder" joint="shoulder" kp="200" kv="10"/>
    <position name="finger" joint="finger" kp="100"/>
  </actuator>
  <sensor>
    <accelerometer name="accel" site="imu" noise="0.1"/>
    <gyro name="gyro" site="imu"/>
    <magnetometer name="compass" site="imu"/>
    <framepos name="where" objtype="site" objname="imu"/>
    <framequat name="attitude" objtype="site" objname="imu"/>
    <jointpos name="angle" joint="shoulder"/>
  </sensor>
  <keyframe>
    <key name="home"/>
  </keyframe>
</mujoco>
