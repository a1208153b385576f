# A legged robot that stands under impedance control until a policy takes over on
# /mujoco_server/joint_command.
modelfile: ../assets/worlds/quadruped.xml
keyframe: stand
render_backend: fastest             # A GPU if there is one, else the CPU painter.

cam_config:
  follow: {width: 640, height: 480}

MujocoPlugins:
  - {type: joint_states, rate: 500}
  - {type: sensors, update_rate: 500}
  - type: contacts
  - type: ground_truth
    odometry: [trunk]
  - type: joint_control
    hold_initial_pose: true
    gains:
      front_left_roll: &leg {p: 60, d: 2}
      front_left_hip: *leg
      front_left_knee: *leg
      front_right_roll: *leg
      front_right_hip: *leg
      front_right_knee: *leg
      rear_left_roll: *leg
      rear_left_hip: *leg
      rear_left_knee: *leg
      rear_right_roll: *leg
      rear_right_hip: *leg
      rear_right_knee: *leg
