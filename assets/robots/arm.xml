<!-- The arm alone, for a world of your choice. -->
<mujoco model="arm">
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <asset>
    <material name="shell" rgba="0.93 0.93 0.95 1"/>
    <material name="accent" rgba="0.10 0.42 0.72 1"/>
    <material name="rubber" rgba="0.16 0.17 0.19 1"/>
  </asset>
  <include file="arm_parts.xml"/>
  <keyframe>
    <key name="ready" qpos="0 0.2 1.5 0 1.44 1.57 0.04 0.04" ctrl="0 0.2 1.5 0 1.44 1.57 0.04"/>
  </keyframe>
</mujoco>
