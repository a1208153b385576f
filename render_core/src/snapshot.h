#pragma once

#include <mujoco/mujoco.h>

#include <atomic>

#include "mujoco_ros_render_core/capture.h"

namespace mujoco_ros {

// All that one camera sees of one state, copied out of the live model and data.
class Snapshot {
 public:
  Snapshot() { mjv_defaultScene(&scene_); }
  ~Snapshot() { mjv_freeScene(&scene_); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  FrameStatus Take(const mjModel* model, mjData* data, const CameraLayout& layout,
                   const mjvOption& options);

  mjvScene& scene() { return scene_; }

  // Set by the producer when it queues the snapshot, cleared by the renderer when it is drawn.
  std::atomic<bool> in_use{false};

 private:
  void Aim(const mjModel* model, const mjData* data, const CameraLayout& layout);
  void Label(bool use_segid);

  mjvScene scene_{};
};

}  // namespace mujoco_ros
