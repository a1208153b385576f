name: test
on: [push, pull_request]

jobs:
  jazzy:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 50
    steps:
      - uses: actions/checkout@v4
      - name: Install the interface packages that the image lacks, and ros2_control
        run: >
          apt-get update && apt-get install -y ros-jazzy-control-msgs ros-jazzy-simulation-interfaces
          ros-jazzy-ros2-control ros-jazzy-ros2-controllers ros-jazzy-parallel-gripper-controller
          ros-jazzy-joint-state-topic-hardware-interface
      - name: Test
        shell: bash
        run: source /opt/ros/jazzy/setup.bash && ./dev test
