# Put the cube in the bin. examples/pick_and_place.py is a policy for it.
modelfile: ../assets/robots/arm.xml
keyframe: ready
model:
  world: ../assets/worlds/pick_and_place.xml
  joints: {"*": {interpolate: 0.05}}   # Smooth motion from one action to the next.

render_backend: fastest             # A GPU if there is one, else the CPU painter.
cam_config:
  front: {width: 320, height: 240}
  wrist: {width: 320, height: 240}

randomize:                          # At each reset, from the seed. A pair is a uniform range.
  - {body: cube, x: [0.35, 0.52], y: [-0.2, 0.02], yaw: [-3.14, 3.14], mass: [0.05, 0.2]}
  - {body: bin, x: [0.35, 0.48], y: [0.2, 0.26]}
  - {geom: cube, friction: [0.5, 1.2], rgba: any}

scenario:
  instruction: put the cube in the bin
  control_rate: 20                  # Hz
  timeout: 10                       # Simulated seconds.
  action:                           # x y z roll pitch yaw, then the finger's position.
    end_effector: {frame: grasp, gripper: finger}
  cameras: [front, wrist]
  success: {all: [{inside: [cube, bin]}, {at_rest: cube}], hold: 0.5}
  failure: {below: [cube, 0.2]}     # It fell off the table.
