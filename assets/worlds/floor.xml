<!-- The world of a config that has `entities` and no `modelfile`: a lit floor without an end. -->
<mujoco model="floor">
  <visual>
    <global azimuth="140" elevation="-18"/>
    <headlight ambient="0.38 0.38 0.38" diffuse="0.3 0.3 0.3" specular="0.05 0.05 0.05"/>
    <map shadowclip="2"/>
    <quality shadowsize="2048"/>
    <rgba haze="0.9 0.93 0.97 1"/>
  </visual>
  <asset>
    <texture name="floor_sky" type="skybox" builtin="gradient" rgb1="0.42 0.62 0.9" rgb2="1 1 1" width="128" height="768"/>
    <texture name="floor_tiles" type="2d" builtin="checker" mark="edge" rgb1="0.74 0.78 0.84" rgb2="0.65 0.7 0.78"
             markrgb="0.86 0.89 0.93" width="256" height="256"/>
    <material name="floor_tiles" texture="floor_tiles" texrepeat="2 2" texuniform="true" specular="0"/>
  </asset>
  <worldbody>
    <light directional="true" dir="-0.7 -0.3 -1" diffuse="0.25 0.25 0.25" specular="0 0 0" castshadow="false"/>
    <light directional="true" pos="0 -2.2 4" dir="0 0.55 -1" diffuse="0.3 0.29 0.27" specular="0.15 0.15 0.15"/>
    <geom name="floor" type="plane" size="0 0 1" material="floor_tiles"/>
  </worldbody>
</mujoco>
