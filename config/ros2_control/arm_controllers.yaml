# As on hardware: nothing here is for the simulator.
controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    wrench_broadcaster: {type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster}
    arm_controller: {type: joint_trajectory_controller/JointTrajectoryController}
    gripper_controller: {type: parallel_gripper_action_controller/GripperActionController}
    position_controller: {type: forward_command_controller/ForwardCommandController}
    velocity_controller: {type: forward_command_controller/ForwardCommandController}
    effort_controller: {type: forward_command_controller/ForwardCommandController}

wrench_broadcaster:
  ros__parameters:
    sensor_name: wrist_wrench
    frame_id: hand

arm_controller:
  ros__parameters:
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]
    command_interfaces: [position]
    state_interfaces: [position, velocity]

gripper_controller:
  ros__parameters:
    joint: finger
    goal_tolerance: 0.001
    allow_stalling: true

position_controller:
  ros__parameters:
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]
    interface_name: position

velocity_controller:
  ros__parameters:
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]
    interface_name: velocity

effort_controller:
  ros__parameters:
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]
    interface_name: effort
