find_package(GTest REQUIRED)

# Without graphics or MuJoCo's code, so that it can run under the sanitizers.
add_executable(frame_boundary_test frame_boundary_test.cc
  ../src/frame_boundary.cc ../src/consumer.cc ../src/capture.cc)
target_compile_features(frame_boundary_test PRIVATE cxx_std_17)
target_include_directories(frame_boundary_test PRIVATE ../include
  $<TARGET_PROPERTY:mujoco::mujoco,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(frame_boundary_test PRIVATE GTest::gtest_main Threads::Threads)

# Likewise without graphics.
add_executable(cpu_painter_test cpu_painter_test.cc
  ../src/assets.cc ../src/capture.cc ../src/frame_boundary.cc ../src/snapshot.cc)
set_target_properties(cpu_painter_test PROPERTIES UNITY_BUILD ON)
target_link_libraries(cpu_painter_test PRIVATE mujoco_ros_cpu_painter GTest::gtest_main)

add_executable(render_core_test render_core_test.cc)
target_link_libraries(render_core_test PRIVATE mujoco_ros::render_core GTest::gtest_main)

add_test(NAME frame_boundary_test COMMAND frame_boundary_test)
add_test(NAME cpu_painter_test COMMAND cpu_painter_test)
add_test(NAME render_core_test COMMAND render_core_test)
