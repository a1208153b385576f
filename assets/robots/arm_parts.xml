<!-- A six-joint arm with a parallel gripper, at the height of a table. For other files to include. -->
<mujoco>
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
