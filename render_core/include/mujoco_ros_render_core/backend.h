#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mujoco_ros_render_core/status.h"

namespace mujoco_ros {

// kAny is the best OpenGL. kFastest is EGL on a GPU, or else kCpu, which needs no OpenGL.
enum class BackendChoice : std::uint8_t { kAny, kEgl, kOsMesa, kDisable, kCpu, kFastest };
enum class Backend : std::uint8_t { kEglOnGpu, kEgl, kGlfw, kOsMesa, kCpu };

// The CMake options WITH_GUI and OFFSCREEN_BACKEND.
struct BuildOptions {
  bool with_gui = true;
  BackendChoice offscreen = BackendChoice::kAny;
};

BuildOptions ThisBuild();

// The backends to try, in order. Empty when the build does not offer `choice`.
std::vector<Backend> BackendOrder(BackendChoice choice, BuildOptions build = ThisBuild());

struct BackendInfo {
  FrameStatus status;
  std::string name = "disabled";
  std::string gl_renderer;  // For kCpu, its threads and its instruction set.
};

}  // namespace mujoco_ros
