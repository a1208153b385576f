# A wheeled base in a room: /cmd_vel in; /odom, /scan, /imu and TF out.
modelfile: ../assets/worlds/rover.xml
render_backend: fastest             # A GPU if there is one, else the CPU painter.

cam_config:
  front: {stream_type: [rgb, depth], width: 320, height: 240}
  overhead: {width: 640, height: 480, frequency: 10}

MujocoPlugins:
  - type: joint_states
  - type: diff_drive                # The wheels' radius and separation come from the model.
    left_wheel_names: [left_wheel]
    right_wheel_names: [right_wheel]
    footprint_frame_id: base_footprint   # Nav2's stock parameters name it.
  - type: laser
    site_attached: laser
    max_range: 12
  - type: sensors
    compound:
      imu: {type: imu, topic: imu, sensors: [accelerometer, gyro, orientation]}
  - type: ground_truth              # To judge odometry and localisation by.
    odometry: [base_link]
    bodies: [base_link]             # Sent as base_link_gt, since odom is the parent of base_link.
