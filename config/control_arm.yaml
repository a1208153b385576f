# An arm under ros2_control. It needs that installed: see docs/robot-stacks.md.
modelfile: ../assets/robots/arm.urdf

MujocoPlugins:
  - type: ros2_control
    parameters: ros2_control/arm_controllers.yaml
    spawn: [joint_state_broadcaster, wrench_broadcaster, arm_controller, gripper_controller]
