# Every setting of release 0.1.0, and every setting of its built-in plugins.
config: earlier.yaml
modelfile: scene.xml
model:
  topic: ""
  world: world.xml
  base: floating
  pose: 0.1 0 0 1 0 0 0
  scale: 1.0
  skip_planes: false
  self_collision: false
  gain_scale: 1.5
  package_paths: [.]
  xacro_args: {prefix: left_}
  cameras:
    nose: {body: chassis, pose: 0.2 0 0.1, fovy: 60}
keyframe: home
unpause: false
running: false
realtime: 2
num_steps: 1000000
clock_rate: 100
seed: 7
viewer: none
viewer_port: 8123
headless: true
render_offscreen: true
render_backend: any
render_backpressure_policy: wait_for_slot
render_budget: {slots: 100, bytes: 100000000}
cam_config:
  eye:
    stream_type: [rgb, depth, segmentation]
    frequency: 10
    width: 40
    height: 30
    use_segid: false
    topic: eye
    name_rgb: colour
    name_depth: range
    name_segment: labels
    near: 0.05
    far: 20
    quality: fast
    frame_id: eye_frame
    publish_tf: true
    qos: sensor_data
initial_joint_positions: {joint_map: {shoulder: 0.3}}
initial_joint_velocities: {joint_map: {left: 0.5}}
eval_mode: false
admin_hash: [first, second]
admin_hash_file: hashes.txt
eval_allow_step: true
eval_mocap_bodies: [target]

integrator: implicit
cone: elliptic
jacobian: dense
solver: newton
timestep: 1e-3
impratio: 2
iterations: 60
ls_iter: 30
ccd_iterations: 40
sdf_initpoints: 20
noslip_iterations: 1
sdf_iterations: 5
tolerance: 1e-9
ls_tolerance: 0.02
noslip_tolerance: 1e-5
ccd_tolerance: 1e-5
density: 1.2
viscosity: 2e-5
margin: 0.001
gravity: 0 0 -9.8
wind: "0.1, 0, 0"
magnetic: [0, -0.4, 0]
solimp: 0.9 0.96 0.001 0.5 2
solref: 0.01 1
friction: 1 1 0.005 0.0001 0.0001
constraint_disabled: false
equality_disabled: true
frictionloss_disabled: true
limit_disabled: false
contact_disabled: false
passive_disabled: false
gravity_disabled: false
clampctrl_disabled: true
warmstart_disabled: true
filterparent_disabled: false
actuation_disabled: false
refsafe_disabled: true
sensor_disabled: false
midphase_disabled: true
eulerdamp_disabled: true
override_contacts: false
energy: true
fwd_inv: true
inv_discrete: false
multiccd: false
island: false

MujocoPlugins:
  - {type: joint_states, namespace: "", topic: states, rate: 50, joints: [shoulder, finger], effort: false}
  - type: joint_control
    namespace: ""
    gains: {shoulder: {p: 100, d: 5}}
    joints: [shoulder]
    hold_initial_pose: true
    command_interfaces: {shoulder: [position, velocity]}
    joint_commands_topic: commands
    joint_states_topic: feedback
    rate: 200
  - type: joint_trajectory
    name: arm
    namespace: ""
    gains: {shoulder: {p: 100, d: 5}}
    joints: [shoulder]
    allow_partial_joints_goal: true
    constraints: {goal_time: 2, stopped_velocity_tolerance: 0.1, shoulder: {trajectory: 0.5, goal: 0.1}}
    update_rate: 250
    action_monitor_rate: 10
  - type: gripper
    namespace: hand
    gains: {finger: {p: 50, d: 1}}
    joint: finger
    max_effort: 5
    goal_tolerance: 0.001
    allow_stalling: false
    stall_velocity_threshold: 0.002
    stall_timeout: 1
    action_monitor_rate: 10
  - type: diff_drive
    namespace: ""
    gains: {left: {p: 0, d: 1}}
    left_wheel_names: [left]
    right_wheel_names: [right]
    wheel_separation: 0.3
    wheel_radius: 0.1
    wheel_separation_multiplier: 1.1
    stamped: true
    cmd_vel_topic: drive
    cmd_vel_timeout: 1
    odom_topic: wheel_odom
    publish_rate: 25
    odom_frame_id: start
    base_frame_id: chassis
    enable_odom_tf: true
    pose_covariance_diagonal: 1 1 1 1 1 1
    twist_covariance_diagonal: [2, 2, 2, 2, 2, 2]
  - type: sensors
    namespace: ""
    update_rate: 50
    only: [accel, gyro, compass, where, attitude, angle]
    sensors: {gyro: {topic: rates, update_rate: 25, mean: 0.01, std: [0.1, 0.2, 0.3]}}
    compound: {pose: {type: pose, topic: pose, update_rate: 10, sensors: [where, attitude]}}
    publish_tf: true
  - type: laser
    namespace: ""
    site_attached: lidar
    body: ""
    topic: cloud
    update_rate: 5
    min_angle: -1
    max_angle: 1
    angular_resolution: 0.1
    elevations: [-0.1, 0, 0.1]
    min_range: 0.1
    max_range: 8
    sensor_std: 0.01
    geom_groups: [0, 1]
    frame_id: lidar_frame
    publish_tf: true
  - {type: mujoco_ros_laser/LaserPlugin, body: arm}
  - {type: mocap, namespace: ""}
  - {type: ground_truth, namespace: "", bodies: [chassis], sites: [imu], odometry: [chassis], rate: 20, publish_tf: true}
  - {type: contacts, namespace: "", topic: ~/touches, rate: 20, bodies: [left]}
  - {type: "mujoco_ros_plugins.demo:Tour", joints: [shoulder], poses: [[0], [0.5]], seconds: 2}
