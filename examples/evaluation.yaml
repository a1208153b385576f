# The arm in evaluation mode. Give the hash as admin_hash_file:=FILE.
config: package://mujoco_ros/config/arm.yaml
unpause: false
eval_mode: true
eval_allow_step: true     # The policy steps, and sees only what its sensors see.
