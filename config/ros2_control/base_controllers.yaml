# As on hardware: nothing here is for the simulator.
controller_manager:
  ros__parameters:
    update_rate: 50
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    imu_broadcaster: {type: imu_sensor_broadcaster/IMUSensorBroadcaster}
    base_controller: {type: diff_drive_controller/DiffDriveController}

imu_broadcaster:
  ros__parameters:
    sensor_name: imu
    frame_id: imu_link

base_controller:
  ros__parameters:
    left_wheel_names: [left_wheel]
    right_wheel_names: [right_wheel]
    wheel_separation: 0.3
    wheel_radius: 0.06
    base_frame_id: base_link
