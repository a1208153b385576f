# Both ends of the exchange, and the stepper's use of it. None of it needs ROS.
cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_control_test CXX)

find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(../../render_core/cmake/FindMuJoCoWheel.cmake)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY test)
set(native ../../mujoco_ros/world/native)
include_directories(../exchange ${native} ../../render_core/src)

file(GLOB stepper_sources CONFIGURE_DEPENDS ${native}/*.cc)
list(FILTER stepper_sources EXCLUDE REGEX "(binding|fields).cc$")
add_executable(control_test
  exchange_test.cc link_test.cc ../exchange/exchange.cc ${stepper_sources})
# Most of the compile time goes into the headers that these files have in common.
set_target_properties(control_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(control_test PRIVATE mujoco::mujoco GTest::gtest_main Threads::Threads)

add_executable(turn_test turn_test.cc)
target_link_libraries(turn_test PRIVATE GTest::gtest_main Threads::Threads)
