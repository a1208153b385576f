<!-- A six-joint arm with a parallel gripper, on a table with three objects. -->
<mujoco model="arm">
  <include file="../look.xml"/>
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0.3 0 0.6" extent="1.2"/>

  <default>
    <site group="4"/>
    <default class="arm">
      <!-- Its parts touch the table and the objects, but not each other. -->
      <geom material="shell" contype="2" conaffinity="1" density="600"/>
      <joint axis="0 1 0" range="-3 3" armature="0.1" damping="1"/>
      <position kp="3000" kv="120" forcerange="-80 80" inheritrange="1"/>
      <default class="hub">
        <geom type="cylinder" material="accent" zaxis="0 1 0"/>
      </default>
      <default class="finger">
        <geom type="box" size="0.012 0.004 0.032" material="rubber" friction="1.5 0.02 0.001" condim="4" solref="0.006 1"/>
        <joint type="slide" range="0 0.04" armature="0.2" damping="10"/>
      </default>
    </default>
  </default>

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

    <body name="arm_base" pos="0 0 0.4" childclass="arm">
      <geom type="cylinder" size="0.075 0.02" pos="0 0 0.02" material="rubber"/>
      <body name="shoulder_link" pos="0 0 0.15">
        <joint name="shoulder_pan" axis="0 0 1"/>
        <geom type="cylinder" size="0.055 0.05" pos="0 0 -0.058"/>
        <body name="upper_arm">
          <joint name="shoulder_lift" range="-2 2"/>
          <geom class="hub" size="0.058 0.062"/>
          <geom type="capsule" size="0.04" fromto="0 0 0 0 0 0.35"/>
          <body name="elbow_link" pos="0 0 0.35">
            <joint name="elbow" range="-2.7 2.7"/>
            <geom class="hub" size="0.046 0.05"/>
            <body name="forearm">
              <joint name="forearm_roll" axis="0 0 1"/>
              <geom type="capsule" size="0.031" fromto="0 0 0 0 0 0.3"/>
              <body name="wrist_base" pos="0 0 0.3">
                <joint name="wrist_pitch" range="-2.2 2.2"/>
                <geom class="hub" size="0.036 0.04"/>
                <body name="hand" pos="0 0 0.05">
                  <joint name="wrist_roll" axis="0 0 1"/>
                  <geom type="cylinder" size="0.026 0.02"/>
                  <geom name="palm" type="box" size="0.022 0.052 0.014" pos="0 0 0.032"/>
                  <site name="flange"/>
                  <site name="grasp" pos="0 0 0.095"/>
                  <camera name="wrist" pos="-0.06 0 0.01" xyaxes="0 1 0 0.94 0 -0.34" fovy="70"/>
                  <body name="left_finger" pos="0 0.004 0.078">
                    <joint name="finger" class="finger" axis="0 1 0"/>
                    <geom name="left_pad" class="finger"/>
                  </body>
                  <body name="right_finger" pos="0 -0.004 0.078">
                    <joint name="finger_mirror" class="finger" axis="0 -1 0"/>
                    <geom name="right_pad" class="finger"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>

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

  <equality>
    <joint name="fingers" joint1="finger_mirror" joint2="finger" solref="0.005 1" solimp="0.98 0.995 0.001"/>
  </equality>

  <actuator>
    <position name="shoulder_pan" joint="shoulder_pan" class="arm"/>
    <position name="shoulder_lift" joint="shoulder_lift" class="arm"/>
    <position name="elbow" joint="elbow" class="arm"/>
    <position name="forearm_roll" joint="forearm_roll" class="arm" kp="600" kv="20" forcerange="-20 20"/>
    <position name="wrist_pitch" joint="wrist_pitch" class="arm" kp="600" kv="20" forcerange="-20 20"/>
    <position name="wrist_roll" joint="wrist_roll" class="arm" kp="600" kv="20" forcerange="-20 20"/>
    <position name="finger" joint="finger" class="arm" kp="1500" kv="60" forcerange="-40 40"/>
  </actuator>

  <sensor>
    <force name="flange_force" site="flange"/>
    <torque name="flange_torque" site="flange"/>
    <framepos name="grasp_position" objtype="site" objname="grasp"/>
  </sensor>
</mujoco>
