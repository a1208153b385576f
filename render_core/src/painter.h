#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "mujoco_ros_render_core/capture.h"
#include "snapshot.h"

namespace mujoco_ros {

struct Job {
  std::uint64_t model_id = 0;
  std::shared_ptr<const mjModel> assets;  // A private copy of the model.
  std::shared_ptr<Snapshot> snapshot;
  CameraLayout layout;
  std::array<std::shared_ptr<Frame>, kPlaneCount> frames;  // The planes to draw.
};

// Turns snapshots into pixels. Lives on the thread whose graphics context is current.
class Painter {
 public:
  Painter() { mjr_defaultContext(&context_); }
  ~Painter();
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;

  FrameStatus Paint(const Job& job);

 private:
  void Prepare(const Job& job);
  void PaintColor(const Job& job);
  void PaintGeometry(const Job& job);
  [[nodiscard]] mjrContext Target(bool multisample) const;

  mjrContext context_{};
  std::uint64_t model_id_ = 0;
  std::shared_ptr<const mjModel> assets_;
  std::vector<std::uint8_t> color_;  // As OpenGL gives them: bottom row first.
  std::vector<float> depth_;
};

}  // namespace mujoco_ros
