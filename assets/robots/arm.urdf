<?xml version="1.0"?>
<!-- A six-axis arm with a force-torque sensor and a parallel gripper, for ros2_control. -->
<robot name="arm">
  <material name="light"><color rgba="0.85 0.86 0.88 1"/></material>
  <material name="dark"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.15 1"/></material>

  <link name="world"/>
  <link name="base_link">
    <inertial><origin xyz="0 0 0.04"/><mass value="3"/><inertia ixx="0.0064" iyy="0.0064" izz="0.0096" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.08" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.08" length="0.08"/></geometry></collision>
  </link>
  <joint name="mount" type="fixed">
    <parent link="world"/><child link="base_link"/><origin xyz="0 0 0"/>
  </joint>

  <link name="shoulder">
    <inertial><origin xyz="0 0 0.06"/><mass value="2"/><inertia ixx="0.0042" iyy="0.0042" izz="0.0036" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.06" length="0.12"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.06" length="0.12"/></geometry></collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/><child link="shoulder"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="120" velocity="3"/>
  </joint>

  <link name="upper_arm">
    <inertial><origin xyz="0 0 0.175"/><mass value="3"/><inertia ixx="0.032" iyy="0.032" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.175"/><geometry><cylinder radius="0.045" length="0.35"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.175"/><geometry><cylinder radius="0.045" length="0.35"/></geometry></collision>
  </link>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="120" velocity="3"/>
  </joint>

  <link name="forearm">
    <inertial><origin xyz="0 0 0.1"/><mass value="1.5"/><inertia ixx="0.0056" iyy="0.0056" izz="0.0012" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.04" length="0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.04" length="0.2"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.35"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="80" velocity="3"/>
  </joint>

  <link name="wrist_1">
    <inertial><origin xyz="0 0 0.06"/><mass value="0.8"/><inertia ixx="0.0012" iyy="0.0012" izz="0.00049" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.035" length="0.12"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.035" length="0.12"/></geometry></collision>
  </link>
  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/><child link="wrist_1"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="25" velocity="3"/>
  </joint>

  <link name="wrist_2">
    <inertial><origin xyz="0 0 0.035"/><mass value="0.5"/><inertia ixx="0.00032" iyy="0.00032" izz="0.00022" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.03" length="0.07"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.03" length="0.07"/></geometry></collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist_1"/><child link="wrist_2"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="25" velocity="3"/>
  </joint>

  <link name="flange">
    <inertial><origin xyz="0 0 0.01"/><mass value="0.2"/><inertia ixx="5.2e-05" iyy="5.2e-05" izz="9e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.03" length="0.02"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.03" length="0.02"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_2"/><child link="flange"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="25" velocity="3"/>
  </joint>

  <link name="hand">
    <inertial><origin xyz="0 0 0.02"/><mass value="0.5"/><inertia ixx="0.00057" iyy="0.00013" izz="0.00057" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.04 0.11 0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.04 0.11 0.04"/></geometry></collision>
  </link>
  <joint name="hand_mount" type="fixed">
    <parent link="flange"/><child link="hand"/><origin xyz="0 0 0.02"/>
  </joint>

  <link name="left_finger">
    <inertial><origin xyz="0 0.005 0.03"/><mass value="0.05"/><inertia ixx="1.5e-05" iyy="1.7e-05" izz="2e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <joint name="finger" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 0.04"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="40" velocity="0.2"/>
  </joint>

  <link name="right_finger">
    <inertial><origin xyz="0 -0.005 0.03"/><mass value="0.05"/><inertia ixx="1.5e-05" iyy="1.7e-05" izz="2e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 -0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <joint name="finger_mirror" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 0.04"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="40" velocity="0.2"/>
    <mimic joint="finger"/>
  </joint>

  <ros2_control name="arm" type="system">
    <!-- The server puts its own hardware in place of whichever is named here. -->
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <joint name="shoulder_pan">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="shoulder_lift">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"><param name="initial_value">0.4</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="elbow">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"><param name="initial_value">1.4</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="forearm_roll">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="wrist_pitch">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"><param name="initial_value">1.2</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="wrist_roll">
      <command_interface name="position"/><command_interface name="velocity"/><command_interface name="effort"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="finger">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.04</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="finger_mirror">
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <sensor name="wrist_wrench">
      <param name="frame_id">hand</param>
      <state_interface name="force.x"/><state_interface name="force.y"/><state_interface name="force.z"/>
      <state_interface name="torque.x"/><state_interface name="torque.y"/><state_interface name="torque.z"/>
    </sensor>
  </ros2_control>
</robot>
