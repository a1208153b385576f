<?xml version="1.0"?>
<package format="3">
  <name>mujoco_ros</name>
  <version>0.1.0</version>
  <description>A MuJoCo simulation server for ROS 2.</description>
  <maintainer email="maintainers@mujoco-ros.invalid">The mujoco_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- MuJoCo, pydantic 2, RE2, trimesh and pycollada come from pip: see runtime/requirements.txt. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <build_depend>pybind11-dev</build_depend>
  <build_depend>python3-dev</build_depend>
  <build_depend>python3-venv</build_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>rcl_interfaces</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>

  <!-- Optional, for the plugin ros2_control: install ros2_control and ros2_controllers before the build. -->

  <exec_depend>control_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <!-- The library is loaded at run time; rosdep has no key for it without its headers. -->
  <exec_depend>libglfw3-dev</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>opengl</exec_depend>
  <exec_depend>python3-argcomplete</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>simulation_interfaces</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>

  <test_depend>gtest</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
