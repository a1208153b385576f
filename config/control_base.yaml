# A wheeled base under ros2_control. It needs that installed: see docs/robot-stacks.md.
modelfile: ../assets/robots/base.urdf

MujocoPlugins:
  - type: ros2_control
    parameters: ros2_control/base_controllers.yaml
    spawn: [joint_state_broadcaster, imu_broadcaster, base_controller]
