<?xml version="1.0"?>
<!-- A base with two driven wheels, a ball caster and an IMU, for ros2_control. -->
<robot name="base">
  <material name="light"><color rgba="0.85 0.86 0.88 1"/></material>
  <material name="dark"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.15 1"/></material>

  <link name="base_link">
    <inertial><origin xyz="-0.06 0 0.02"/><mass value="6"/><inertia ixx="0.037" iyy="0.068" izz="0.099" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.06 0 0.02"/><geometry><box size="0.36 0.26 0.08"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="-0.06 0 0.02"/><geometry><box size="0.36 0.26 0.08"/></geometry></collision>
  </link>

  <link name="left_tyre">
    <inertial><origin xyz="0 0 0"/><mass value="0.4"/><inertia ixx="0.0004" iyy="0.0007" izz="0.0004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.03"/></geometry></collision>
  </link>
  <joint name="left_wheel" type="continuous">
    <parent link="base_link"/><child link="left_tyre"/><origin xyz="0 0.15 0"/><axis xyz="0 1 0"/>
    <limit effort="5" velocity="25"/>
  </joint>

  <link name="right_tyre">
    <inertial><origin xyz="0 0 0"/><mass value="0.4"/><inertia ixx="0.0004" iyy="0.0007" izz="0.0004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.03"/></geometry></collision>
  </link>
  <joint name="right_wheel" type="continuous">
    <parent link="base_link"/><child link="right_tyre"/><origin xyz="0 -0.15 0"/><axis xyz="0 1 0"/>
    <limit effort="5" velocity="25"/>
  </joint>

  <link name="caster">
    <inertial><origin xyz="0 0 0"/><mass value="0.1"/><inertia ixx="2.5e-05" iyy="2.5e-05" izz="2.5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry></collision>
  </link>
  <joint name="caster_mount" type="fixed">
    <parent link="base_link"/><child link="caster"/><origin xyz="-0.2 0 -0.035"/>
  </joint>

  <link name="imu_link"/>
  <joint name="imu_mount" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0.06"/>
  </joint>

  <ros2_control name="base" type="system">
    <!-- The server puts its own hardware in place of whichever is named here. -->
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <joint name="left_wheel">
      <command_interface name="velocity"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="right_wheel">
      <command_interface name="velocity"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <sensor name="imu">
      <param name="frame_id">imu_link</param>
      <state_interface name="orientation.x"/><state_interface name="orientation.y"/><state_interface name="orientation.z"/><state_interface name="orientation.w"/>
      <state_interface name="angular_velocity.x"/><state_interface name="angular_velocity.y"/><state_interface name="angular_velocity.z"/>
      <state_interface name="linear_acceleration.x"/><state_interface name="linear_acceleration.y"/><state_interface name="linear_acceleration.z"/>
    </sensor>
  </ros2_control>
</robot>
