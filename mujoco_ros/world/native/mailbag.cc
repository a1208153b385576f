#include "mailbag.h"

#include <algorithm>
#include <utility>

namespace mujoco_ros {

void Mailbag::Put(const std::shared_ptr<Sink>& sink, std::string_view message,
                  std::int64_t stamp_ns) {
  if (capacity_ == 0) {
    sink->Send(message);
    return;
  }
  if (std::exchange(last_stamp_ns_, stamp_ns) != stamp_ns) ++steps_;
  letters_.push_back({sink, bytes_.size(), message.size()});
  bytes_.append(message);
}

void Mailbag::Send(std::size_t count) {
  const std::size_t end = std::min(sent_ + count, letters_.size());
  for (; sent_ < end; ++sent_) {
    const auto& [sink, start, size] = letters_[sent_];
    sink->Send(std::string_view(bytes_).substr(start, size));
  }
  if (sent_ < letters_.size()) return;
  letters_.clear();
  bytes_.clear();
  sent_ = counted_ = 0;
  last_stamp_ns_ = -1;
  steps_ = 0;
}

std::size_t Mailbag::TakeCount() {
  return letters_.size() - std::exchange(counted_, letters_.size());
}

}  // namespace mujoco_ros
