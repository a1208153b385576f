#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "graphics_context.h"
#include "painter.h"

namespace mujoco_ros {

// Draws with MuJoCo's classic renderer.
class GlPainter : public Painter {
 public:
  explicit GlPainter(std::unique_ptr<GraphicsContext> graphics);
  ~GlPainter() override;

  FrameStatus Paint(const Job& job) override;

 private:
  void Prepare(const Job& job);
  void PaintColor(const Job& job);
  void PaintGeometry(const Job& job);
  [[nodiscard]] mjrContext Target(bool multisample) const;

  const std::unique_ptr<GraphicsContext> graphics_;
  mjrContext context_{};
  std::uint64_t model_id_ = 0;
  std::shared_ptr<const mjModel> assets_;
  std::vector<std::uint8_t> color_;  // As OpenGL gives them: bottom row first.
  std::vector<float> depth_;
};

}  // namespace mujoco_ros
