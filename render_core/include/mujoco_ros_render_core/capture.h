#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "mujoco_ros_render_core/frame_boundary.h"

namespace mujoco_ros {

// Top row first. RGB and segmentation are three bytes a pixel. Depth is one float: metres along
// the optical axis, +inf where nothing is hit.
enum Plane : std::uint8_t { kRgb, kDepth, kSegment, kPlaneCount };

using PlaneMask = unsigned;
constexpr PlaneMask Bit(int plane) { return 1U << static_cast<unsigned>(plane); }
constexpr PlaneMask kAllPlanes = Bit(kPlaneCount) - 1;

// In pixels; the centre of the top left pixel is (0, 0). All zero for an orthographic camera.
struct Intrinsics {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

struct CameraLayout {
  int camera_id = 0;  // In the model.
  int width = 0;
  int height = 0;
  PlaneMask planes = Bit(kRgb);
  int history_depth = 1;
  double near = 0.01;  // Clipping, in metres.
  double far = 50;
  bool fast = false;      // No shadows, reflections or multisampling.
  bool use_segid = true;  // Label with geom id + 1, not with a colour for the eye.

  // In place of the model's. Lens distortion needs a wider view than the camera's own.
  std::optional<Intrinsics> intrinsics = std::nullopt;

  bool fog = false;  // In colour only. The model gives its colour and its distances.

  [[nodiscard]] std::size_t PlaneBytes(int plane) const;
};

Intrinsics ComputeIntrinsics(const mjModel* model, const CameraLayout& layout);

// The planes of one camera at one moment. They may still be on their way.
struct Capture {
  std::uint64_t id = 0;
  std::uint64_t generation = 0;
  std::int64_t stamp_ns = 0;
  int width = 0;
  int height = 0;
  Intrinsics intrinsics;
  std::array<std::shared_ptr<Frame>, kPlaneCount> frames;

  [[nodiscard]] PlaneMask planes() const;

  // Blocks until that plane is drawn.
  FrameStatus Lease(int plane, std::unique_ptr<FrameLease>* lease) const;
};

}  // namespace mujoco_ros
