#include "mujoco_ros_render_core/backend.h"

#include <mutex>
#include <stdexcept>

#include "graphics_context.h"

namespace mujoco_ros {
namespace {

constexpr unsigned kGlRenderer = 0x1F01;

const char* Name(Backend backend) {
  if (backend == Backend::kGlfw) return "glfw";
  return backend == Backend::kOsMesa ? "osmesa" : "egl";
}

std::unique_ptr<GraphicsContext> Open(Backend backend) {
  if (backend == Backend::kGlfw) return OpenGlfw();
  if (backend == Backend::kOsMesa) return OpenOsMesa();
  return OpenEgl(backend == Backend::kEglOnGpu);
}

}  // namespace

BuildOptions ThisBuild() { return {MUJOCO_ROS_WITH_GUI, BackendChoice::MUJOCO_ROS_BACKEND}; }

std::vector<Backend> BackendOrder(BackendChoice choice, BuildOptions build) {
  if (choice == BackendChoice::kAny) choice = build.offscreen;
  if (build.offscreen != BackendChoice::kAny && build.offscreen != choice) return {};
  if (choice == BackendChoice::kEgl) return {Backend::kEgl};
  if (choice == BackendChoice::kOsMesa && !build.with_gui) return {Backend::kOsMesa};
  if (choice != BackendChoice::kAny) return {};
  if (build.with_gui) return {Backend::kEglOnGpu, Backend::kGlfw, Backend::kEgl};
  return {Backend::kEgl, Backend::kOsMesa};
}

std::string GraphicsContext::Renderer() const {
  const auto get = reinterpret_cast<const char* (*)(unsigned)>(FindGlFunction("glGetString"));
  const char* name = get == nullptr ? nullptr : get(kGlRenderer);
  return name == nullptr ? "unknown" : name;
}

std::unique_ptr<GraphicsContext> OpenFirst(const std::vector<Backend>& backends,
                                           BackendInfo* info) {
  if (backends.empty()) {
    info->status = {FrameStatusCode::kBackendUnavailable, "render backend is disabled"};
    return nullptr;
  }
  // Drivers start up through process-wide state, and several cores may start at once.
  static std::mutex start_up;
  const std::scoped_lock lock(start_up);
  std::string reasons;
  for (const Backend backend : backends) {
    try {
      std::unique_ptr<GraphicsContext> context = Open(backend);
      info->name = Name(backend);
      info->gl_renderer = context->Renderer();
      return context;
    } catch (const std::runtime_error& error) {
      reasons += (reasons.empty() ? "" : "; ") + std::string(Name(backend)) + ": " + error.what();
    }
  }
  info->status = {FrameStatusCode::kBackendFailure,
                  "graphics context initialization failed (" + reasons + ")"};
  return nullptr;
}

}  // namespace mujoco_ros
