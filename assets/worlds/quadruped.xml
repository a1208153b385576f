<!-- A four-legged robot with twelve torque motors. Without commands, it folds up. -->
<mujoco model="quadruped">
  <include file="../look.xml"/>
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0 0 0.2" extent="1"/>

  <default>
    <site group="4"/>
    <motor ctrlrange="-25 25"/>
    <default class="leg">
      <geom type="capsule" fromto="0 0 0 0 0 -0.2" material="shell" contype="2" conaffinity="1"/>
      <joint axis="0 1 0" range="-1.5 2.5" armature="0.02" damping="0.2"/>
      <default class="roll">
        <joint axis="1 0 0" range="-0.7 0.7"/>
      </default>
    </default>
    <default class="hip">
      <geom type="cylinder" size="0.042 0.025" zaxis="0 1 0" mass="0.5" material="accent" contype="2" conaffinity="1"/>
    </default>
    <default class="foot">
      <geom size="0.022" pos="0 0 -0.2" mass="0.05" material="rubber" contype="2" conaffinity="1"/>
    </default>
  </default>

  <worldbody>
    <camera name="follow" mode="targetbody" target="trunk" pos="0.9 -1 0.6" fovy="35"/>
    <body name="trunk" pos="0 0 0.33" childclass="leg">
      <freejoint name="trunk"/>
      <geom class="main" type="box" size="0.22 0.075 0.045" mass="6" material="shell" contype="2" conaffinity="1"/>
      <site name="imu"/>
      <body name="front_left_hip" pos="0.19 0.1 0">
        <joint name="front_left_roll" class="roll"/>
        <geom class="hip"/>
        <body name="front_left_thigh" pos="0 0.04 0">
          <joint name="front_left_hip"/>
          <geom size="0.022" mass="0.5"/>
          <body name="front_left_shin" pos="0 0 -0.2">
            <joint name="front_left_knee" range="-2.6 0"/>
            <geom size="0.013" mass="0.15"/>
            <geom name="front_left_foot" class="foot"/>
            <site name="front_left_foot" size="0.03" pos="0 0 -0.2"/>
          </body>
        </body>
      </body>
      <body name="front_right_hip" pos="0.19 -0.1 0">
        <joint name="front_right_roll" class="roll"/>
        <geom class="hip"/>
        <body name="front_right_thigh" pos="0 -0.04 0">
          <joint name="front_right_hip"/>
          <geom size="0.022" mass="0.5"/>
          <body name="front_right_shin" pos="0 0 -0.2">
            <joint name="front_right_knee" range="-2.6 0"/>
            <geom size="0.013" mass="0.15"/>
            <geom name="front_right_foot" class="foot"/>
            <site name="front_right_foot" size="0.03" pos="0 0 -0.2"/>
          </body>
        </body>
      </body>
      <body name="rear_left_hip" pos="-0.19 0.1 0">
        <joint name="rear_left_roll" class="roll"/>
        <geom class="hip"/>
        <body name="rear_left_thigh" pos="0 0.04 0">
          <joint name="rear_left_hip"/>
          <geom size="0.022" mass="0.5"/>
          <body name="rear_left_shin" pos="0 0 -0.2">
            <joint name="rear_left_knee" range="-2.6 0"/>
            <geom size="0.013" mass="0.15"/>
            <geom name="rear_left_foot" class="foot"/>
            <site name="rear_left_foot" size="0.03" pos="0 0 -0.2"/>
          </body>
        </body>
      </body>
      <body name="rear_right_hip" pos="-0.19 -0.1 0">
        <joint name="rear_right_roll" class="roll"/>
        <geom class="hip"/>
        <body name="rear_right_thigh" pos="0 -0.04 0">
          <joint name="rear_right_hip"/>
          <geom size="0.022" mass="0.5"/>
          <body name="rear_right_shin" pos="0 0 -0.2">
            <joint name="rear_right_knee" range="-2.6 0"/>
            <geom size="0.013" mass="0.15"/>
            <geom name="rear_right_foot" class="foot"/>
            <site name="rear_right_foot" size="0.03" pos="0 0 -0.2"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <motor name="front_left_roll" joint="front_left_roll"/>
    <motor name="front_left_hip" joint="front_left_hip"/>
    <motor name="front_left_knee" joint="front_left_knee"/>
    <motor name="front_right_roll" joint="front_right_roll"/>
    <motor name="front_right_hip" joint="front_right_hip"/>
    <motor name="front_right_knee" joint="front_right_knee"/>
    <motor name="rear_left_roll" joint="rear_left_roll"/>
    <motor name="rear_left_hip" joint="rear_left_hip"/>
    <motor name="rear_left_knee" joint="rear_left_knee"/>
    <motor name="rear_right_roll" joint="rear_right_roll"/>
    <motor name="rear_right_hip" joint="rear_right_hip"/>
    <motor name="rear_right_knee" joint="rear_right_knee"/>
  </actuator>

  <sensor>
    <accelerometer name="accelerometer" site="imu" noise="0.02"/>
    <gyro name="gyro" site="imu" noise="0.002"/>
    <framequat name="orientation" objtype="site" objname="imu"/>
    <touch name="front_left_touch" site="front_left_foot"/>
    <touch name="front_right_touch" site="front_right_foot"/>
    <touch name="rear_left_touch" site="rear_left_foot"/>
    <touch name="rear_right_touch" site="rear_right_foot"/>
  </sensor>

  <keyframe>
    <key name="stand" qpos="0 0 0.33 1 0 0 0  0 0.7 -1.4  0 0.7 -1.4  0 0.7 -1.4  0 0.7 -1.4"/>
  </keyframe>
</mujoco>
