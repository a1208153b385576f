#pragma once

#include <cstdint>
#include <vector>

#include "rasteriser.h"

namespace mujoco_ros::cpu {

// Sorts what a tile shows by triangle, so that each is lit once, and only where it is seen.
class FragmentSorter {
 public:
  // The batches last until the next call.
  const std::vector<Batch>& Sort(const Target& target, const Rasteriser& rasteriser);

 private:
  // Fragments of one triangle, in pixels that follow each other.
  struct Run {
    std::int32_t id;
    std::uint16_t first;  // The first fragment, without its slot.
    std::uint16_t count;
  };

  void FindRuns(const Target& target);
  void ListTriangles(const Target& target, const Rasteriser& rasteriser);
  void PlaceFragments();

  static constexpr int kMostFragments = 4 * kTilePixels;

  std::vector<Run> runs_ = std::vector<Run>(kMostFragments);
  int run_count_ = 0;
  std::vector<std::uint64_t> seen_;   // A bit for each id.
  std::vector<std::uint16_t> slots_;  // By id, for those that are seen.
  std::vector<std::uint32_t> triangles_;
  std::vector<int> ends_;  // By slot: where its fragments end.
  std::vector<Fragment> fragments_ = std::vector<Fragment>(kMostFragments + 4);
  std::vector<Batch> batches_;
};

}  // namespace mujoco_ros::cpu
