#include "feed.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace mujoco_ros {
namespace {

using Stamp = std::array<std::uint32_t, 2>;  // Seconds and nanoseconds.

constexpr std::size_t kStampOffset = 4;  // After the encapsulation header.
constexpr std::int64_t kSecond = 1'000'000'000;

}  // namespace

Feed::Feed(std::shared_ptr<Sink> sink, std::string message, Readings readings,
           std::vector<std::size_t> offsets)
    : sink_(std::move(sink)),
      message_(std::move(message)),
      readings_(std::move(readings)),
      offsets_(std::move(offsets)),
      values_(readings_.size()) {
  const auto is_outside = [this](std::size_t offset) {
    return offset > message_.size() - sizeof(double);
  };
  if (message_.size() < kStampOffset + sizeof(Stamp) || offsets_.size() != values_.size() ||
      std::any_of(offsets_.begin(), offsets_.end(), is_outside)) {
    throw std::invalid_argument("the readings do not fit the message");
  }
}

void Feed::Run(const Workplace& place) {
  stamp_ns_ = place.now.stamp_ns;
  const Stamp stamp{static_cast<std::uint32_t>(stamp_ns_ / kSecond),
                    static_cast<std::uint32_t>(stamp_ns_ % kSecond)};
  std::memcpy(&message_[kStampOffset], stamp.data(), sizeof(stamp));
  readings_.Read(place.data, place.drive.force(), place.now.episode_steps, values_.data());
  for (std::size_t i = 0; i < values_.size(); ++i) {
    std::memcpy(&message_[offsets_[i]], &values_[i], sizeof(double));
  }
  place.mailbag.Put(sink_, message_, stamp_ns_);
}

}  // namespace mujoco_ros
