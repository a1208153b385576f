#pragma once

#include <memory>
#include <string>

namespace mujoco_ros {

// An OpenGL context that is current on the thread that made it, until it is destroyed there.
class GraphicsContext {
 public:
  GraphicsContext() = default;
  virtual ~GraphicsContext() = default;
  GraphicsContext(const GraphicsContext&) = delete;
  GraphicsContext& operator=(const GraphicsContext&) = delete;

  [[nodiscard]] std::string Renderer() const;

 private:
  [[nodiscard]] virtual void* FindGlFunction(const char* name) const = 0;
};

// Each throws std::runtime_error with the reason.
std::unique_ptr<GraphicsContext> OpenEgl(bool gpu_only);
std::unique_ptr<GraphicsContext> OpenGlfw();
std::unique_ptr<GraphicsContext> OpenOsMesa();

}  // namespace mujoco_ros
