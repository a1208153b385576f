# An arm and a rover in one world. Each reuses its own config, and has its topics in its namespace:
# /arm/joint_states, /arm/arm_controller/follow_joint_trajectory, /rover/cmd_vel, /rover/scan, ...
render_backend: fastest             # A GPU if there is one, else the CPU painter.
entities:
  arm:
    config: arm.yaml
    namespace: arm
    model: {pose: 0 0 -0.4}         # Its file has it on a table, which is left out.
  rover:
    config: rover.yaml
    namespace: rover
    model: {pose: 1.2 0.6 0 0 0 3.14}
  parcel: {box: 0.12 0.08 0.06, mass: 0.2, rgba: 0.8 0.6 0.3 1, model: {pose: 0.6 -0.4 0}}
