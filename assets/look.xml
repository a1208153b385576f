<!-- The sky, the floor and the colours that the example scenes share. They are cheap to draw. -->
<mujoco>
  <visual>
    <headlight ambient="0.4 0.4 0.4" diffuse="0.35 0.35 0.35" specular="0 0 0"/>
    <map shadowclip="2"/>
    <quality shadowsize="2048" numslices="20" numstacks="10" numquads="2"/>
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.72 0.82 0.93" rgb2="0.95 0.96 0.97" width="32" height="192"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.70 0.72 0.75" rgb2="0.63 0.65 0.69" width="128" height="128"/>
    <material name="floor" texture="tiles" texrepeat="2 2" texuniform="true"/>
    <material name="shell" rgba="0.93 0.93 0.95 1"/>
    <material name="accent" rgba="0.10 0.42 0.72 1"/>
    <material name="rubber" rgba="0.16 0.17 0.19 1"/>
  </asset>
  <worldbody>
    <!-- It points at the origin: shadows are drawn only near its axis. -->
    <light directional="true" pos="1.2 -1.4 4" dir="-0.3 0.35 -1" diffuse="0.55 0.55 0.55"/>
    <geom name="floor" type="plane" size="5 5 1" material="floor"/>
  </worldbody>
</mujoco>
