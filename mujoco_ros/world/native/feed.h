#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "readings.h"
#include "routine.h"

namespace mujoco_ros {

// Publishes a serialised message that begins with a stamp, and has fixed places for some readings.
class Feed : public Routine {
 public:
  // `offsets` has the place of each of the readings' values. Throws if one is out of the message.
  Feed(std::shared_ptr<Sink> sink, std::string message, Readings readings,
       std::vector<std::size_t> offsets);

  [[nodiscard]] bool IsOrdinary(const Workplace& /*place*/) override { return sink_->is_open(); }
  void Run(const Workplace& place) override;

  // Of the last message; negative before the first.
  [[nodiscard]] std::int64_t stamp_ns() const { return stamp_ns_; }

 private:
  std::shared_ptr<Sink> sink_;
  std::string message_;
  Readings readings_;
  std::vector<std::size_t> offsets_;
  std::vector<double> values_;
  std::int64_t stamp_ns_ = -1;
};

}  // namespace mujoco_ros
