cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_render_core CXX)

option(WITH_GUI "Allow windows: the viewer, and a hidden GLFW window for cameras" ON)
set(OFFSCREEN_BACKEND ANY CACHE STRING "ANY, EGL, OSMESA or DISABLE")
option(RENDER_CORE_TESTS "Build the GoogleTest suite" OFF)

set(choice_ANY kAny)
set(choice_EGL kEgl)
set(choice_OSMESA kOsMesa)
set(choice_DISABLE kDisable)
string(TOUPPER "${OFFSCREEN_BACKEND}" backend)
if(backend STREQUAL "GLFW")
  message(FATAL_ERROR "OFFSCREEN_BACKEND=GLFW is not a choice: a hidden GLFW window needs a "
    "display, so it is only a fallback of ANY with WITH_GUI=ON. Use ANY, EGL, OSMESA or DISABLE.")
elseif(NOT DEFINED choice_${backend})
  message(FATAL_ERROR "OFFSCREEN_BACKEND=${OFFSCREEN_BACKEND}: use ANY, EGL, OSMESA or DISABLE.")
elseif(backend STREQUAL "OSMESA" AND WITH_GUI)
  message(FATAL_ERROR "OFFSCREEN_BACKEND=OSMESA needs WITH_GUI=OFF: OSMesa brings an OpenGL of its "
    "own, which cannot share a process with that of a window.")
endif()

include(cmake/FindMuJoCoWheel.cmake)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
file(GLOB cpu_sources CONFIGURE_DEPENDS src/cpu/*.cc)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/cpu/kernels/*.cc)
add_library(mujoco_ros_render_core STATIC ${sources} ${cpu_sources} ${kernel_sources})
# The CPU painter's many small files compile several times faster as one.
set_target_properties(mujoco_ros_render_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${cpu_sources} PROPERTIES UNITY_GROUP cpu_painter)
add_library(mujoco_ros::render_core ALIAS mujoco_ros_render_core)
set_target_properties(mujoco_ros_render_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON EXPORT_NAME render_core)
target_compile_features(mujoco_ros_render_core PUBLIC cxx_std_17)
# Without contraction, the CPU painter rounds alike on every processor.
target_compile_options(mujoco_ros_render_core PRIVATE
  -Wall -Wextra -fno-trapping-math -fno-math-errno -ffp-contract=off)
target_compile_definitions(mujoco_ros_render_core PRIVATE
  MUJOCO_ROS_WITH_GUI=$<IF:$<BOOL:${WITH_GUI}>,true,false> MUJOCO_ROS_BACKEND=${choice_${backend}})
target_include_directories(mujoco_ros_render_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(mujoco_ros_render_core
  PUBLIC mujoco::mujoco Threads::Threads PRIVATE ${CMAKE_DL_LIBS})

set(package_folder share/mujoco_ros_render_core/cmake)
install(TARGETS mujoco_ros_render_core EXPORT mujoco_ros_render_coreTargets ARCHIVE DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY cmake/ DESTINATION ${package_folder})
install(EXPORT mujoco_ros_render_coreTargets NAMESPACE mujoco_ros:: DESTINATION ${package_folder})

if(RENDER_CORE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
