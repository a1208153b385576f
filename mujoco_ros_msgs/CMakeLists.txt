cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_msgs)
# Not Release: its NDEBUG would let a field of the wrong Python type through as garbage.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
include(../runtime/interfaces/generate.cmake)
