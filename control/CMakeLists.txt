# The process that hosts ros2_control's controller manager. setup.py runs this where that is found.
cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_control C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(controller_manager REQUIRED)
find_package(transmission_interface REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(exchange)

file(GLOB sources CONFIGURE_DEPENDS manager/*.cc)
add_executable(lockstep_manager ${sources})
target_compile_options(lockstep_manager PRIVATE -Wall -Wextra)
target_link_libraries(lockstep_manager PRIVATE
  mujoco_ros::exchange controller_manager::controller_manager Threads::Threads)
# Headers only: pluginlib finds no class in a library that was loaded before it asked for it.
target_include_directories(lockstep_manager SYSTEM PRIVATE
  $<TARGET_PROPERTY:transmission_interface::transmission_interface,INTERFACE_INCLUDE_DIRECTORIES>)
# The file says why.
set_source_files_properties(manager/manager_internals.cc PROPERTIES
  COMPILE_OPTIONS -fno-access-control)
install(TARGETS lockstep_manager DESTINATION lib/mujoco_ros)
