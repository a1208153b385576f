# The demo: the arm carries the cube across the table and back, for ever.
config: arm.yaml                    # Read first: the model, the start pose and the cameras.

MujocoPlugins:                      # A list replaces the one before it.
  - type: joint_states
  - type: sensors
  - type: ground_truth
  - type: mujoco_ros_plugins.demo:Tour      # Any plugin can be named as module:Class.
    name: tour
    seconds: 1.2
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll, finger]
    poses:
      - [-0.343, 0.523, 1.49, 0, 1.129, -0.343, 0.04]         # above the cube
      - [-0.343, 0.797, 1.634, 0, 0.71, -0.343, 0.04]         # down
      - [-0.343, 0.797, 1.634, 0, 0.71, -0.343, 0]            # close
      - [-0.343, 0.523, 1.49, 0, 1.129, -0.343, 0]            # lift
      - [0.464, 0.526, 1.484, 0, 1.131, 0.464, 0]             # across
      - [0.464, 0.798, 1.629, 0, 0.715, 0.464, 0]             # down
      - [0.464, 0.798, 1.629, 0, 0.715, 0.464, 0.04]          # open
      - [0.464, 0.526, 1.484, 0, 1.131, 0.464, 0.04]          # up
      - [0.464, 0.526, 1.484, 0, 1.131, -1.107, 0.04]         # a quarter turn re-centres the cube
      - [0.464, 0.8, 1.629, 0, 0.713, -1.107, 0.04]           # and back again
      - [0.464, 0.8, 1.629, 0, 0.713, -1.107, 0]
      - [0.464, 0.526, 1.484, 0, 1.131, -1.107, 0]
      - [-0.343, 0.523, 1.49, 0, 1.129, -1.914, 0]
      - [-0.343, 0.795, 1.634, 0, 0.712, -1.914, 0]
      - [-0.343, 0.795, 1.634, 0, 0.712, -1.914, 0.04]
      - [-0.343, 0.523, 1.49, 0, 1.129, -1.914, 0.04]
