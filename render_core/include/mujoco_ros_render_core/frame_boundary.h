#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "mujoco_ros_render_core/status.h"

namespace mujoco_ros {

struct FrameCapacity {
  std::size_t slots = 0;
  std::size_t bytes = 0;
};

class Frame;

// The bounded pool that frames cross on their way from the render thread to their readers.
// Thread-safe, and nothing in it blocks but WaitForCapacity. Frames keep the pool alive.
class FrameBoundary : public std::enable_shared_from_this<FrameBoundary> {
 public:
  static std::shared_ptr<FrameBoundary> Create(FrameCapacity budget);

  // Whether `need` fits the budget at all.
  [[nodiscard]] FrameStatus Admit(FrameCapacity need) const;

  // Starts a new generation, unless `need` does not fit beside the frames that are leased.
  FrameStatus Reconfigure(FrameCapacity need);

  // Reserves one slot for each size, or none at all.
  FrameStatus Reserve(const std::vector<std::size_t>& sizes,
                      std::vector<std::shared_ptr<Frame>>* frames);

  // Counts the times that a slot, or anything else that a producer may lack, became free.
  [[nodiscard]] std::uint64_t releases() const;
  void NoteRelease();

  // Says that a producer, which had read releases() as `seen`, was turned away.
  void NoteRefusal(std::uint64_t seen);

  // Blocks until something was released after a refusal. False once stopped.
  bool WaitForCapacity();

  void Stop();

  [[nodiscard]] std::uint64_t generation() const;
  [[nodiscard]] FrameCapacity used() const;
  [[nodiscard]] FrameCapacity leased() const;

 private:
  friend class Frame;
  friend class FrameLease;
  using Buffer = std::vector<std::uint8_t>;

  explicit FrameBoundary(FrameCapacity budget) : budget_(budget) {}
  Buffer TakeBuffer(std::size_t size);
  void Recycle(Buffer buffer);

  const FrameCapacity budget_;
  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::vector<Buffer> spare_;
  FrameCapacity used_;
  FrameCapacity leased_;
  std::uint64_t generation_ = 0;
  std::uint64_t releases_ = 0;
  std::optional<std::uint64_t> refused_at_;
  bool stopped_ = false;
};

// One plane's slot. One producer writes it and then finishes it; after that it never changes.
class Frame {
 public:
  Frame(std::shared_ptr<FrameBoundary> boundary, std::vector<std::uint8_t> buffer);
  ~Frame();
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  [[nodiscard]] std::uint8_t* pixels() { return buffer_.data(); }
  void Finish(FrameStatus status);

  // Blocks until the frame is finished.
  [[nodiscard]] FrameStatus Wait() const;

 private:
  friend class FrameLease;

  const std::shared_ptr<FrameBoundary> boundary_;
  std::vector<std::uint8_t> buffer_;
  mutable std::mutex mutex_;
  mutable std::condition_variable finished_;
  std::optional<FrameStatus> status_;
  int leases_ = 0;  // Guarded by the boundary's mutex.
};

// Read access to a finished frame. The pixels stay as they are for as long as the lease lives,
// through any reconfiguration and after the core is gone.
class FrameLease {
 public:
  explicit FrameLease(std::shared_ptr<Frame> frame);
  ~FrameLease();
  FrameLease(const FrameLease&) = delete;
  FrameLease& operator=(const FrameLease&) = delete;

  [[nodiscard]] const std::uint8_t* data() const { return frame_->buffer_.data(); }
  [[nodiscard]] std::size_t size() const { return frame_->buffer_.size(); }

 private:
  const std::shared_ptr<Frame> frame_;
};

}  // namespace mujoco_ros
