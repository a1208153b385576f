cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_render_core CXX)

option(WITH_GUI "Allow windows: the viewer, and a hidden GLFW window for cameras" ON)
set(OFFSCREEN_BACKEND ANY CACHE STRING "ANY, EGL, OSMESA or DISABLE")
option(CPU_PAINTER_VECTORS "Give the CPU painter vector instructions; OFF only builds sooner" ON)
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

file(GLOB cpu_sources CONFIGURE_DEPENDS src/cpu/*.cc)
add_library(mujoco_ros_cpu_painter OBJECT ${cpu_sources} src/cpu/kernels/plain.cc)
if(CPU_PAINTER_VECTORS)
  target_compile_definitions(mujoco_ros_cpu_painter PRIVATE MUJOCO_ROS_VECTORS)
  foreach(name sse4 avx2 avx512 neon)
    target_sources(mujoco_ros_cpu_painter PRIVATE src/cpu/kernels/${name}.cc)
  endforeach()
endif()
# Its many small files compile several times faster as one.
set_source_files_properties(${cpu_sources} PROPERTIES UNITY_GROUP cpu_painter)
set_target_properties(mujoco_ros_cpu_painter PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_features(mujoco_ros_cpu_painter PUBLIC cxx_std_17)
# Without contraction, it rounds alike on every processor.
target_compile_options(mujoco_ros_cpu_painter PRIVATE
  -Wall -Wextra -fno-trapping-math -fno-math-errno -ffp-contract=off)
target_include_directories(mujoco_ros_cpu_painter PUBLIC include)
target_link_libraries(mujoco_ros_cpu_painter PUBLIC mujoco::mujoco Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
add_library(mujoco_ros_render_core STATIC ${sources} $<TARGET_OBJECTS:mujoco_ros_cpu_painter>)
add_library(mujoco_ros::render_core ALIAS mujoco_ros_render_core)
set_target_properties(mujoco_ros_render_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON EXPORT_NAME render_core)
target_compile_features(mujoco_ros_render_core PUBLIC cxx_std_17)
target_compile_options(mujoco_ros_render_core PRIVATE -Wall -Wextra -fno-trapping-math)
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
