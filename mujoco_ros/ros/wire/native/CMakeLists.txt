# The module that needs the generated interfaces. setup.py runs this once they are built.
cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_lockstep C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

include(../../../../runtime/find_pybind11.cmake)
find_package(mujoco_ros_msgs REQUIRED)

pybind11_add_module(_lockstep lockstep.cc)
# Headers only: at run time it uses the libraries that rclpy has loaded.
target_include_directories(_lockstep SYSTEM PRIVATE
  $<TARGET_PROPERTY:mujoco_ros_msgs::mujoco_ros_msgs__rosidl_generator_c,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(_lockstep PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(_lockstep PRIVATE -Wall -Wextra)
install(TARGETS _lockstep DESTINATION .)
