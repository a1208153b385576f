# Both ends of the exchange, and the stepper's use of it. None of it needs ROS.
cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_control_test CXX)

find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(../../render_core/cmake/FindMuJoCoWheel.cmake)
add_subdirectory(../exchange exchange)

set(native ../../mujoco_ros/world/native)
file(GLOB stepper_sources CONFIGURE_DEPENDS ${native}/*.cc)
list(FILTER stepper_sources EXCLUDE REGEX "(binding|fields).cc$")

add_executable(control_test exchange_test.cc link_test.cc ${stepper_sources})
set_target_properties(control_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY test)
target_include_directories(control_test PRIVATE ${native} ../../render_core/src)
target_link_libraries(control_test PRIVATE
  mujoco_ros::exchange mujoco::mujoco GTest::gtest_main Threads::Threads)
