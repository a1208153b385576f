#pragma once

#include <utility>
#include <vector>

namespace mujoco_ros {

// Changes values of a model or of data for a while, and then puts them all back.
template <typename Value>
class Loan {
 public:
  void Set(Value& place, Value value) { before_.emplace_back(&place, std::exchange(place, value)); }

  // For a place that the borrower goes on writing to.
  void Keep(Value& place) { before_.emplace_back(&place, place); }

  void PutBack() {
    for (auto entry = before_.rbegin(); entry != before_.rend(); ++entry) {
      *entry->first = entry->second;
    }
    Forget();
  }

  void Forget() { before_.clear(); }

 private:
  std::vector<std::pair<Value*, Value>> before_;
};

}  // namespace mujoco_ros
