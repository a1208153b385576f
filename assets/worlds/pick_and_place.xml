<!-- A table with a cube and a bin. A robot goes at 0 0 0.4, and faces along x. -->
<mujoco model="pick_and_place">
  <include file="floor.xml"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0.3 0 0.6" extent="1.2"/>

  <default>
    <default class="bin">
      <geom type="box" rgba="0.42 0.45 0.50 1"/>
    </default>
    <default class="leg">
      <geom type="box" size="0.025 0.025 0.18" rgba="0.16 0.17 0.19 1"/>
    </default>
  </default>

  <worldbody>
    <camera name="front" pos="1.12 -0.5 1.0" xyaxes="0.56 0.83 0 -0.31 0.21 0.93" fovy="45"/>

    <body name="table" pos="0.3 0 0">
      <geom name="table_top" type="box" size="0.5 0.45 0.02" pos="0 0 0.38" rgba="0.80 0.64 0.45 1"/>
      <geom class="leg" pos="0.44 0.39 0.18"/>
      <geom class="leg" pos="0.44 -0.39 0.18"/>
      <geom class="leg" pos="-0.44 0.39 0.18"/>
      <geom class="leg" pos="-0.44 -0.39 0.18"/>
    </body>

    <body name="bin" pos="0.42 0.22 0.4">
      <geom class="bin" size="0.07 0.07 0.003" pos="0 0 0.003"/>
      <geom class="bin" size="0.004 0.07 0.025" pos="0.066 0 0.025"/>
      <geom class="bin" size="0.004 0.07 0.025" pos="-0.066 0 0.025"/>
      <geom class="bin" size="0.07 0.004 0.025" pos="0 0.066 0.025"/>
      <geom class="bin" size="0.07 0.004 0.025" pos="0 -0.066 0.025"/>
    </body>

    <body name="cube" pos="0.45 -0.1 0.42">
      <freejoint name="cube"/>
      <!-- With a priority, its friction counts in every contact, and not the larger of the two. -->
      <geom name="cube" type="box" size="0.02 0.02 0.02" mass="0.1" rgba="0.86 0.22 0.18 1"
            priority="1" condim="4" friction="1 0.01 0.001" solref="0.005 1" solimp="0.98 0.999 0.001"/>
    </body>
  </worldbody>

  <!-- In place of perception, for the scripted policy. -->
  <sensor>
    <framepos name="cube_position" objtype="xbody" objname="cube"/>
    <framexaxis name="cube_axis" objtype="xbody" objname="cube"/>
    <framepos name="bin_position" objtype="xbody" objname="bin"/>
  </sensor>
</mujoco>
