#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "readings.h"
#include "routine.h"

namespace mujoco_ros {

// The numbers that differ from one message of a feed to the next.
class Values {
 public:
  Values() = default;
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  Values(Values&&) = delete;
  Values& operator=(Values&&) = delete;
  virtual ~Values() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual bool AreOrdinary(const Workplace& /*place*/) const { return true; }
  virtual void Read(const Workplace& place, double* values) = 0;
};

// Those of joints and sensors.
class ReadValues : public Values {
 public:
  explicit ReadValues(Readings readings) : readings_(std::move(readings)) {}

  [[nodiscard]] std::size_t size() const override { return readings_.size(); }
  void Read(const Workplace& place, double* values) override {
    readings_.Read(place.data, place.drive.force(), place.now.episode_steps, values);
  }

 private:
  Readings readings_;
};

// Publishes a serialised message that has fixed places for its stamp and for some values.
class Feed : public Routine {
 public:
  // The offsets are in bytes. Throws if one is out of the message.
  Feed(std::shared_ptr<Sink> sink, std::string message, std::size_t stamp_offset,
       std::shared_ptr<Values> source, std::vector<std::size_t> offsets);

  [[nodiscard]] bool IsOrdinary(const Workplace& place) override {
    return sink_->is_open() && source_->AreOrdinary(place);
  }
  void Run(const Workplace& place) override;

  // Of the last message; negative before the first.
  [[nodiscard]] std::int64_t stamp_ns() const { return stamp_ns_; }

 private:
  std::shared_ptr<Sink> sink_;
  std::string message_;
  std::size_t stamp_offset_;
  std::shared_ptr<Values> source_;
  std::vector<std::size_t> offsets_;
  std::vector<double> values_;
  std::int64_t stamp_ns_ = -1;
};

}  // namespace mujoco_ros
