# The native parts of the Python package. setup.py runs this.
cmake_minimum_required(VERSION 3.18)
project(mujoco_ros CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

include(runtime/find_pybind11.cmake)

add_subdirectory(render_core)
add_subdirectory(control/exchange)

pybind11_add_module(_render render_core/python/binding.cc)
target_link_libraries(_render PRIVATE mujoco_ros::render_core)
# It only passes calls on, and is the slowest file to compile.
target_compile_options(_render PRIVATE -O1)

file(GLOB stepper_sources CONFIGURE_DEPENDS mujoco_ros/world/native/*.cc)
pybind11_add_module(_stepper ${stepper_sources})
target_include_directories(_stepper PRIVATE render_core/src)
target_link_libraries(_stepper PRIVATE mujoco::mujoco mujoco_ros::exchange)
# The joint law must round as it is written, on every processor.
target_compile_options(_stepper PRIVATE -Wall -Wextra -ffp-contract=off)

# No run path: the modules use the libmujoco that `import mujoco` has loaded.
set_target_properties(_render _stepper PROPERTIES
  SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/modules")
