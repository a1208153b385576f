#include "mujoco_ros_render_core/capture.h"

#include <cmath>

namespace mujoco_ros {

std::size_t CameraLayout::PlaneBytes(int plane) const {
  return static_cast<std::size_t>(width) * height * (plane == kDepth ? sizeof(float) : 3);
}

Intrinsics ComputeIntrinsics(const mjModel* model, const CameraLayout& layout) {
  const std::ptrdiff_t id = layout.camera_id;
  if (model->cam_projection[id] == mjPROJ_ORTHOGRAPHIC) return {};
  if (layout.intrinsics) return *layout.intrinsics;
  const double middle_x = (layout.width - 1) / 2.0;
  const double middle_y = (layout.height - 1) / 2.0;
  const float* sensor = model->cam_sensorsize + (2 * id);
  if (sensor[0] > 0 && sensor[1] > 0) {
    const float* lens = model->cam_intrinsic + (4 * id);
    const double x_scale = layout.width / static_cast<double>(sensor[0]);
    const double y_scale = layout.height / static_cast<double>(sensor[1]);
    return {lens[0] * x_scale, lens[1] * y_scale, middle_x - (lens[2] * x_scale),
            middle_y - (lens[3] * y_scale)};
  }
  const double focal = layout.height / 2.0 / std::tan(model->cam_fovy[id] * mjPI / 360);
  return {focal, focal, middle_x, middle_y};
}

PlaneMask Capture::planes() const {
  PlaneMask mask = 0;
  for (int plane = 0; plane < kPlaneCount; ++plane) {
    if (frames.at(plane)) mask |= Bit(plane);
  }
  return mask;
}

FrameStatus Capture::Lease(int plane, std::unique_ptr<FrameLease>* lease) const {
  const std::shared_ptr<Frame>& frame = frames.at(plane);
  if (!frame) return {FrameStatusCode::kNoFrame, "the capture does not hold that plane"};
  FrameStatus status = frame->Wait();
  if (status.ok()) *lease = std::make_unique<FrameLease>(frame);
  return status;
}

}  // namespace mujoco_ros
