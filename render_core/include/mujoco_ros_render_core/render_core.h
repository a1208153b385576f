#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mujoco_ros_render_core/backend.h"
#include "mujoco_ros_render_core/capture.h"
#include "mujoco_ros_render_core/consumer.h"
#include "mujoco_ros_render_core/frame_boundary.h"

namespace mujoco_ros {

class RenderThread;
class Snapshot;

struct CaptureRequest {
  std::size_t camera = 0;  // Index into the configured layouts.
  PlaneMask planes = 0;    // Wanted by the caller itself, beside what `consumers` want.
  std::int64_t stamp_ns = 0;

  // Names the state. Requests for one camera and moment share a capture and its id.
  std::uint64_t moment = 0;

  struct Delivery {
    Consumer* consumer = nullptr;
    PlaneMask planes = 0;
  };
  std::vector<Delivery> consumers;
};

// Draws cameras on a thread of its own.
//
// One thread at a time, the owner of the live model, may call the members that are not const.
// None of them waits for the renderer, and the renderer never reads the live model or data.
class RenderCore {
 public:
  // Slots that each plane needs beside its history.
  static constexpr int kWorkingSlots = 3;
  // Captures of one camera that may be waiting or being drawn. A request with planes of its own
  // may add one more, so that a busy stream cannot starve it.
  static constexpr std::size_t kSnapshotsPerCamera = 2;

  RenderCore(FrameCapacity budget, std::vector<Backend> backends);
  ~RenderCore();
  RenderCore(const RenderCore&) = delete;
  RenderCore& operator=(const RenderCore&) = delete;

  static FrameCapacity Need(const std::vector<CameraLayout>& layouts);

  // Takes a new model's cameras, in a new generation. A refusal changes nothing.
  FrameStatus Load(const std::vector<CameraLayout>& layouts);

  // Changes the layouts of the same cameras. A change of any but the history depth starts a new
  // generation. A refusal changes nothing.
  FrameStatus Reconfigure(const std::vector<CameraLayout>& layouts);

  // What a camera shows. Requests after a change need a new moment.
  mjvOption& view_options(std::size_t camera) { return cameras_.at(camera).options; }

  // Sets those of a camera's layout, within its generation. Likewise, this needs a new moment.
  void set_intrinsics(std::size_t camera, Intrinsics k) {
    cameras_.at(camera).layout.intrinsics = k;
  }

  // Says that textures, meshes, height fields or planes of the live model may have changed.
  void MarkModelEdited() { model_edited_ = true; }

  // Takes a snapshot and queues it. `data` must have its positions computed.
  FrameStatus Submit(const CaptureRequest& request, const mjModel* model, mjData* data,
                     Capture* capture);

  // Takes the slots for one capture of every plane of these cameras, to be sure of them later.
  // They are free again once `held` is cleared.
  FrameStatus HoldRoom(const std::vector<std::size_t>& cameras,
                       std::vector<std::shared_ptr<Frame>>* held);

  // Ends the render thread. Frames not yet drawn fail with kStopped.
  void Stop();

  // What the backend has met and cannot draw, each once. Any thread may ask; WaitForCapacity
  // returns when there is something new.
  [[nodiscard]] std::vector<std::string> TakeOmissions() const;

  // Blocks until the backend is chosen.
  [[nodiscard]] BackendInfo backend() const;
  [[nodiscard]] FrameStatus status() const;
  [[nodiscard]] bool busy() const;
  [[nodiscard]] std::array<std::uint64_t, kPlaneCount> planes_drawn() const;
  [[nodiscard]] const std::shared_ptr<FrameBoundary>& boundary() const { return boundary_; }

 private:
  struct Camera {
    CameraLayout layout;
    mjvOption options{};
    std::vector<std::shared_ptr<Snapshot>> snapshots;
    Capture latest;
    std::uint64_t moment = 0;
  };

  FrameStatus TrySubmit(const CaptureRequest& request, const mjModel* model, mjData* data,
                        Capture* capture);
  FrameStatus Draw(Camera& camera, PlaneMask planes, std::size_t snapshot_limit,
                   const mjModel* model, mjData* data, Capture* capture);
  FrameStatus SyncAssets(const mjModel* model);

  const std::shared_ptr<FrameBoundary> boundary_;
  const std::unique_ptr<RenderThread> thread_;
  std::vector<Camera> cameras_;
  std::shared_ptr<const mjModel> assets_;
  std::atomic<std::uint64_t> model_id_{0};
  std::uint64_t capture_id_ = 0;
  bool model_edited_ = false;
};

}  // namespace mujoco_ros
