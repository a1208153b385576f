#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "mujoco_ros_render_core/backend.h"
#include "painter.h"

namespace mujoco_ros {

// Owns the painter and paints jobs in order. A job brings its slots and its snapshot,
// so the queue is as bounded as those are, and the thread waits for nothing but work.
class RenderThread {
 public:
  RenderThread(std::shared_ptr<FrameBoundary> boundary, std::vector<Backend> backends);
  ~RenderThread() { Stop(); }
  RenderThread(const RenderThread&) = delete;
  RenderThread& operator=(const RenderThread&) = delete;

  void Push(Job job);
  void Stop();
  std::vector<std::string> TakeOmissions();

  [[nodiscard]] BackendInfo backend() const;
  [[nodiscard]] FrameStatus status(std::uint64_t model_id) const;
  [[nodiscard]] bool busy() const;
  [[nodiscard]] std::array<std::uint64_t, kPlaneCount> planes_drawn() const;

 private:
  void Run(const std::vector<Backend>& backends);
  std::optional<Job> Next();
  void NoteOmissions(const std::vector<std::string>& omissions);
  void Finish(Job job, const FrameStatus& status);

  const std::shared_ptr<FrameBoundary> boundary_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::deque<Job> jobs_;
  int unfinished_ = 0;
  bool stopped_ = false;
  std::optional<BackendInfo> backend_;
  FrameStatus model_failure_;  // Lasts as long as the model that caused it.
  std::uint64_t failed_model_ = 0;
  std::array<std::uint64_t, kPlaneCount> planes_drawn_{};
  std::vector<std::string> omissions_;
  std::thread thread_;
};

}  // namespace mujoco_ros
