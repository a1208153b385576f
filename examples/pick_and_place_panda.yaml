# The same task for a Franka Panda. Name its URDF, as in modelfile:=panda.urdf.
config: package://mujoco_ros/config/pick_and_place.yaml
keyframe: ""
model:
  pose: -0.05 0 0.4                 # On the table.
  cameras:
    wrist: {body: panda_hand, pose: 0.06 0 0.02, look_at: 0 0 0.2, fovy: 70}
initial_joint_positions:
  joint_map: {panda_joint2: -0.2, panda_joint4: -2.4, panda_joint6: 2.2, panda_joint7: -0.785,
              panda_finger_joint1: 0.04}
scenario:
  action:
    end_effector: {frame: panda_hand_tcp, gripper: panda_finger_joint1}
