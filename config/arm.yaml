# The arm, waiting for MoveIt or for commands of your own.
modelfile: ../assets/worlds/arm.xml        # Paths start from this file.

# Any Runtime Option can stand here too, such as `timestep: 0.001`.
realtime: 1.0                       # -1 runs as fast as it can.
render_backend: fastest             # A GPU if there is one, else the CPU painter.

initial_joint_positions:            # The servos take these as their first targets.
  joint_map:
    shoulder_pan: -0.343
    shoulder_lift: 0.523
    elbow: 1.49
    forearm_roll: 0
    wrist_pitch: 1.129
    wrist_roll: -0.343
    finger: 0.04
    finger_mirror: 0.04

cam_config:                         # A plane is drawn only while someone subscribes to it.
  workspace_cam:
    stream_type: [rgb, depth, segmentation]
    width: 640
    height: 480
    frequency: 15
  wrist:
    stream_type: [rgb, depth]
    width: 320
    height: 240
    frequency: 15

MujocoPlugins:                      # Called in this order.
  - type: joint_states
  - type: joint_control
  - type: sensors
  - type: ground_truth              # TF for every body, so no robot_state_publisher is needed.
  - type: joint_trajectory
    name: arm_controller            # /arm_controller/follow_joint_trajectory
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]
  - type: gripper
    name: gripper_controller        # /gripper_controller/gripper_cmd
    joint: finger
