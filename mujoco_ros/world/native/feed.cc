#include "feed.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace mujoco_ros {
namespace {

using Stamp = std::array<std::uint32_t, 2>;  // Seconds and nanoseconds.

constexpr std::int64_t kSecond = 1'000'000'000;

}  // namespace

Feed::Feed(std::shared_ptr<Sink> sink, std::string message, std::size_t stamp_offset,
           std::shared_ptr<Values> source, std::vector<std::size_t> offsets)
    : sink_(std::move(sink)),
      message_(std::move(message)),
      stamp_offset_(stamp_offset),
      source_(std::move(source)),
      offsets_(std::move(offsets)),
      values_(source_->size()) {
  static_assert(sizeof(Stamp) == sizeof(double));
  const auto is_outside = [this](std::size_t offset) {
    return offset > message_.size() || message_.size() - offset < sizeof(double);
  };
  if (is_outside(stamp_offset_) || offsets_.size() != values_.size() ||
      std::any_of(offsets_.begin(), offsets_.end(), is_outside)) {
    throw std::invalid_argument("the values do not fit the message");
  }
}

void Feed::Run(const Workplace& place) {
  stamp_ns_ = place.now.stamp_ns;
  const Stamp stamp{static_cast<std::uint32_t>(stamp_ns_ / kSecond),
                    static_cast<std::uint32_t>(stamp_ns_ % kSecond)};
  std::memcpy(&message_[stamp_offset_], stamp.data(), sizeof(stamp));
  source_->Read(place, values_.data());
  for (std::size_t i = 0; i < values_.size(); ++i) {
    std::memcpy(&message_[offsets_[i]], &values_[i], sizeof(double));
  }
  place.mailbag.Put(sink_, message_, stamp_ns_);
}

}  // namespace mujoco_ros
