#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mujoco_ros_render_core/backend.h"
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

// Turns snapshots into pixels. It is used and destroyed on the thread that made it.
class Painter {
 public:
  Painter() = default;
  virtual ~Painter() = default;
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;

  virtual FrameStatus Paint(const Job& job) = 0;

  // What it has met and could not draw. Each is given once.
  virtual std::vector<std::string> TakeOmissions() { return {}; }
};

// `renderer` gets its threads and its instruction set, in words.
std::unique_ptr<Painter> OpenCpuPainter(std::string* renderer);

// The first of `backends` that works, or null; `info` says which, or why none did.
std::unique_ptr<Painter> OpenFirst(const std::vector<Backend>& backends, BackendInfo* info);

}  // namespace mujoco_ros
