#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "graphics_context.h"
#include "shared_library.h"

namespace mujoco_ros {
namespace {

constexpr int kGlfwVisible = 0x00020004;

// GLFW's list of windows is process-wide and has no lock of its own.
std::mutex windows_mutex;

bool IsSet(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

class GlfwContext : public GraphicsContext {
 public:
  // No glfwTerminate: it would take down every other window and context of the process.
  ~GlfwContext() override {  // NOLINT(bugprone-exception-escape): core GLFW functions exist.
    if (window_ == nullptr) return;
    const std::scoped_lock lock(windows_mutex);
    glfw_.Call<void>("glfwMakeContextCurrent", nullptr);
    glfw_.Call<void>("glfwDestroyWindow", window_);
  }

  bool Start() {
    const std::scoped_lock lock(windows_mutex);
    // A host program's error callback, such as Python's, must not run on this thread.
    void* host_callback = glfw_.Call<void*>("glfwSetErrorCallback", nullptr);
    if (glfw_.Call<int>("glfwInit") != 0) {
      glfw_.Call<void>("glfwWindowHint", kGlfwVisible, 0);
      window_ = glfw_.Call<void*>("glfwCreateWindow", 1, 1, "mujoco_ros", nullptr, nullptr);
      glfw_.Call<void>("glfwDefaultWindowHints");
    }
    if (window_ != nullptr) glfw_.Call<void>("glfwMakeContextCurrent", window_);
    glfw_.Call<void*>("glfwSetErrorCallback", host_callback);
    return window_ != nullptr;
  }

 private:
  void* FindGlFunction(const char* name) const override {
    return glfw_.Call<void*>("glfwGetProcAddress", name);
  }

  SharedLibrary glfw_{"libglfw.so.3"};
  void* window_ = nullptr;
};

}  // namespace

std::unique_ptr<GraphicsContext> OpenGlfw() {
  if (!IsSet("DISPLAY") && !IsSet("WAYLAND_DISPLAY")) throw std::runtime_error("no display");
  auto context = std::make_unique<GlfwContext>();
  if (!context->Start()) throw std::runtime_error("cannot create a hidden window");
  return context;
}

}  // namespace mujoco_ros
