#include "mujoco_ros_render_core/backend.h"

#include <mutex>
#include <stdexcept>
#include <utility>

#include "gl_painter.h"

namespace mujoco_ros {
namespace {

constexpr unsigned kGlRenderer = 0x1F01;

const char* Name(Backend backend) {
  if (backend == Backend::kCpu) return "cpu";
  if (backend == Backend::kGlfw) return "glfw";
  return backend == Backend::kOsMesa ? "osmesa" : "egl";
}

std::unique_ptr<GraphicsContext> OpenContext(Backend backend) {
  if (backend == Backend::kGlfw) return OpenGlfw();
  if (backend == Backend::kOsMesa) return OpenOsMesa();
  return OpenEgl(backend == Backend::kEglOnGpu);
}

std::unique_ptr<Painter> Open(Backend backend, std::string* renderer) {
  if (backend == Backend::kCpu) return OpenCpuPainter(renderer);
  std::unique_ptr<GraphicsContext> context = OpenContext(backend);
  *renderer = context->Renderer();
  return std::make_unique<GlPainter>(std::move(context));
}

}  // namespace

BuildOptions ThisBuild() { return {MUJOCO_ROS_WITH_GUI, BackendChoice::MUJOCO_ROS_BACKEND}; }

std::vector<Backend> BackendOrder(BackendChoice choice, BuildOptions build) {
  if (build.offscreen == BackendChoice::kDisable) return {};
  if (choice == BackendChoice::kCpu) return {Backend::kCpu};
  if (choice == BackendChoice::kFastest) {
    if (build.offscreen == BackendChoice::kOsMesa) return {Backend::kCpu};
    return {Backend::kEglOnGpu, Backend::kCpu};
  }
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

std::unique_ptr<Painter> OpenFirst(const std::vector<Backend>& backends, BackendInfo* info) {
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
      std::unique_ptr<Painter> painter = Open(backend, &info->gl_renderer);
      info->name = Name(backend);
      return painter;
    } catch (const std::runtime_error& error) {
      reasons += (reasons.empty() ? "" : "; ") + std::string(Name(backend)) + ": " + error.what();
    }
  }
  info->status = {FrameStatusCode::kBackendFailure,
                  "graphics context initialization failed (" + reasons + ")"};
  return nullptr;
}

}  // namespace mujoco_ros
