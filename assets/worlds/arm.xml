<!-- A six-joint arm with a parallel gripper, on a table with three objects. -->
<mujoco model="arm">
  <include file="../look.xml"/>
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0.3 0 0.6" extent="1.2"/>

  <worldbody>
    <camera name="workspace_cam" pos="1.15 -0.75 1.05" xyaxes="0.66 0.75 0 -0.31 0.27 0.91" fovy="42"/>
    <site name="drop_zone" pos="0.4 0.2 0.5"/>

    <body name="table" pos="0.3 0 0">
      <geom name="table_top" type="box" size="0.5 0.4 0.02" pos="0 0 0.38" rgba="0.80 0.64 0.45 1"/>
      <geom type="box" size="0.025 0.025 0.18" pos="0.44 0.34 0.18" material="rubber"/>
      <geom type="box" size="0.025 0.025 0.18" pos="0.44 -0.34 0.18" material="rubber"/>
      <geom type="box" size="0.025 0.025 0.18" pos="-0.44 0.34 0.18" material="rubber"/>
      <geom type="box" size="0.025 0.025 0.18" pos="-0.44 -0.34 0.18" material="rubber"/>
    </body>
  </worldbody>

  <include file="../robots/arm_parts.xml"/>

  <worldbody>
    <body name="cube" pos="0.42 -0.15 0.42">
      <freejoint name="cube"/>
      <geom name="cube" type="box" size="0.02 0.02 0.02" mass="0.08" rgba="0.86 0.22 0.18 1"/>
    </body>
    <body name="can" pos="0.62 0.05 0.445">
      <freejoint name="can"/>
      <geom name="can" type="cylinder" size="0.028 0.045" mass="0.15" rgba="0.20 0.62 0.33 1"/>
    </body>
    <body name="ball" pos="0.6 -0.25 0.43">
      <freejoint name="ball"/>
      <geom name="ball" size="0.03" mass="0.05" condim="6" friction="1 0.005 0.002" rgba="0.96 0.76 0.15 1"/>
    </body>
  </worldbody>
</mujoco>
