name: test
on: [push, pull_request]

jobs:
  jazzy:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Install the interface packages that the image lacks
        run: apt-get update && apt-get install -y ros-jazzy-control-msgs ros-jazzy-simulation-interfaces
      - name: Test
        shell: bash
        run: source /opt/ros/jazzy/setup.bash && ./dev test
