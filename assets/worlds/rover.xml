<!-- A two-wheeled base with a laser, an IMU and a camera, in a room of 6 m by 4 m. -->
<mujoco model="rover">
  <include file="../look.xml"/>
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0 0 0.2" extent="4"/>

  <default>
    <site group="4"/>
    <default class="wall">
      <geom type="box" rgba="0.88 0.85 0.78 1"/>
    </default>
    <default class="wheel">
      <joint axis="0 1 0" armature="0.005"/>
      <geom type="ellipsoid" size="0.08 0.02 0.08" mass="0.3" material="rubber" friction="1.2"/>
      <velocity kv="4" forcerange="-3 3"/>
    </default>
    <default class="caster">
      <geom size="0.025" mass="0.05" material="rubber" condim="1" priority="1"/>
    </default>
  </default>

  <worldbody>
    <camera name="overhead" pos="0 -3.6 4" xyaxes="1 0 0 0 0.74 0.67" fovy="55"/>
    <geom name="east_wall" class="wall" size="0.05 2.1 0.3" pos="3.05 0 0.3"/>
    <geom name="west_wall" class="wall" size="0.05 2.1 0.3" pos="-3.05 0 0.3"/>
    <geom name="north_wall" class="wall" size="3 0.05 0.3" pos="0 2.05 0.3"/>
    <geom name="south_wall" class="wall" size="3 0.05 0.3" pos="0 -2.05 0.3"/>
    <geom name="pillar" type="cylinder" size="0.25 0.3" pos="-1.5 0.8 0.3" rgba="0.86 0.22 0.18 1"/>

    <body name="base_link" pos="0 0 0.08">
      <freejoint name="base"/>
      <geom type="cylinder" size="0.16 0.04" pos="0 0 0.02" mass="4" material="shell"/>
      <geom type="cylinder" size="0.04 0.025" pos="0 0 0.085" mass="0.2" material="accent"/>
      <geom class="caster" pos="0.13 0 -0.0545"/>
      <geom class="caster" pos="-0.13 0 -0.0545"/>
      <site name="laser" pos="0 0 0.12"/>
      <site name="imu"/>
      <camera name="front" pos="0.165 0 0.04" xyaxes="0 -1 0 0 0 1" fovy="60"/>
      <body name="left_wheel" pos="0 0.185 0" childclass="wheel">
        <joint name="left_wheel"/>
        <geom/>
      </body>
      <body name="right_wheel" pos="0 -0.185 0" childclass="wheel">
        <joint name="right_wheel"/>
        <geom/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <velocity name="left_wheel" joint="left_wheel" class="wheel"/>
    <velocity name="right_wheel" joint="right_wheel" class="wheel"/>
  </actuator>

  <sensor>
    <accelerometer name="accelerometer" site="imu" noise="0.02"/>
    <gyro name="gyro" site="imu" noise="0.002"/>
    <framequat name="orientation" objtype="site" objname="imu" noise="0.001"/>
  </sensor>
</mujoco>
