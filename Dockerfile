# mujoco_ros in a colcon workspace on ROS 2 Jazzy. Untested: see docs/testing.md.
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/mujoco_ws

# The dependencies come first, so that a change of the sources does not install them again.
COPY package.xml src/mujoco_ros/
COPY runtime/requirements*.txt src/mujoco_ros/runtime/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ninja-build libegl1 libegl-mesa0 libgl1-mesa-dri \
    && rosdep update --rosdistro jazzy \
    && rosdep install -y --rosdistro jazzy --from-paths src --ignore-src \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/mujoco_venv/bin:$PATH
# Jazzy is built for NumPy 1, and its launch_testing plugin for pytest 7.
RUN python3 -m venv --system-site-packages /opt/mujoco_venv \
    && pip install --no-cache-dir -r src/mujoco_ros/runtime/requirements.txt \
        "numpy<2" "pytest<8" pytest-xdist

COPY . src/mujoco_ros
RUN source /opt/ros/jazzy/setup.bash \
    && python -m colcon build \
    && rm -rf build log

WORKDIR /work
ENTRYPOINT ["/bin/bash", "-c", "source /opt/mujoco_ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "mujoco_ros", "sim.launch.py"]
