#include "render_thread.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "graphics_context.h"

namespace mujoco_ros {
namespace {

// A software renderer's worker threads inherit this, so on a small machine physics goes first.
void YieldToPhysics() {
  const auto thread = static_cast<id_t>(gettid());
  setpriority(PRIO_PROCESS, thread, std::min(19, getpriority(PRIO_PROCESS, thread) + 10));
}

}  // namespace

RenderThread::RenderThread(std::shared_ptr<FrameBoundary> boundary, std::vector<Backend> backends)
    : boundary_(std::move(boundary)),
      thread_([this, backends = std::move(backends)] { Run(backends); }) {}

void RenderThread::Run(const std::vector<Backend>& backends) {
  pthread_setname_np(pthread_self(), "render");
  YieldToPhysics();
  BackendInfo info;
  const std::unique_ptr<GraphicsContext> context = OpenFirst(backends, &info);
  {
    const std::scoped_lock lock(mutex_);
    backend_ = std::move(info);
    changed_.notify_all();
  }
  Painter painter;
  while (std::optional<Job> job = Next()) {
    FrameStatus result = status(job->model_id);
    if (result.ok()) result = painter.Paint(*job);
    Finish(std::move(*job), result);
  }
}

std::optional<Job> RenderThread::Next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopped_ || !jobs_.empty(); });
  if (jobs_.empty()) return std::nullopt;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void RenderThread::Finish(Job job, const FrameStatus& status) {
  {
    const std::scoped_lock lock(mutex_);
    if (status.code == FrameStatusCode::kTerminalError) {
      model_failure_ = status;
      failed_model_ = job.model_id;
    }
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      if (status.ok() && job.frames.at(plane)) ++planes_drawn_.at(plane);
    }
    --unfinished_;
  }
  job.snapshot->in_use = false;
  for (std::shared_ptr<Frame>& frame : job.frames) {
    if (frame) std::exchange(frame, nullptr)->Finish(status);
  }
  boundary_->NoteRelease();
}

void RenderThread::Push(Job job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  ++unfinished_;
  changed_.notify_all();
}

void RenderThread::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

BackendInfo RenderThread::backend() const {
  std::unique_lock lock(mutex_);
  while (!backend_) changed_.wait(lock);
  return *backend_;
}

FrameStatus RenderThread::status(std::uint64_t model_id) const {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return {FrameStatusCode::kStopped, "the render core is stopped"};
  if (backend_ && !backend_->status.ok()) return backend_->status;
  return failed_model_ == model_id ? model_failure_ : FrameStatus{};
}

bool RenderThread::busy() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_ > 0;
}

std::array<std::uint64_t, kPlaneCount> RenderThread::planes_drawn() const {
  const std::scoped_lock lock(mutex_);
  return planes_drawn_;
}

}  // namespace mujoco_ros
