#include "fragments.h"

#include <cstddef>
#include <cstring>
#include <utility>

namespace mujoco_ros::cpu {
namespace {

static_assert(kClusterSize == 64, "a word of `seen_` is a cluster");

// Whether all four are `id`.
bool AllAre(const std::int32_t* ids, std::int32_t id) {
  std::uint64_t halves[2];
  std::memcpy(halves, ids, sizeof(halves));
  const std::uint64_t twice = static_cast<std::uint64_t>(id) * 0x100000001;
  return ((halves[0] ^ twice) | (halves[1] ^ twice)) == 0;
}

std::uint16_t Start(int pixel, unsigned coverage) {
  return static_cast<std::uint16_t>(pixel | (coverage << kCoverageShift));
}

}  // namespace

const std::vector<Batch>& FragmentSorter::Sort(const Target& target, const Rasteriser& rasteriser) {
  FindRuns(target);
  ListTriangles(target, rasteriser);
  PlaceFragments();
  return batches_;
}

void FragmentSorter::FindRuns(const Target& target) {
  const std::ptrdiff_t samples = target.window.samples;
  Run* run = runs_.data();
  int pixel = 0;
  while (pixel < kTilePixels) {
    const std::int32_t* ids = target.ids + (samples * pixel);
    const int first = pixel++;
    if (samples == 1) {
      while (pixel < kTilePixels && target.ids[pixel] == ids[0]) ++pixel;
    } else if (AllAre(ids, ids[0])) {
      while (pixel < kTilePixels && AllAre(target.ids + (samples * pixel), ids[0])) ++pixel;
    } else {
      for (int k = 0; k < 4; ++k) {
        unsigned coverage = 0;
        for (int other = 0; other < 4; ++other) coverage |= (ids[other] == ids[k] ? 1 : 0) << other;
        *run = {ids[k], Start(first, coverage), 1};
        const bool is_new = (coverage & ((1U << k) - 1)) == 0;
        run += static_cast<int>(is_new) & static_cast<int>(ids[k] != 0);
      }
      continue;
    }
    *run = {ids[0], Start(first, kAllSamples), static_cast<std::uint16_t>(pixel - first)};
    if (ids[0] != 0) ++run;
  }
  run_count_ = static_cast<int>(run - runs_.data());
}

// Ids rise with the instances, so listing them in order also groups them.
void FragmentSorter::ListTriangles(const Target& target, const Rasteriser& rasteriser) {
  const std::size_t id_count = rasteriser.id_count();
  seen_.assign(id_count / kClusterSize, 0);
  if (slots_.size() < id_count) slots_.resize(id_count);
  for (int i = 0; i < run_count_; ++i) {
    const auto id = static_cast<std::uint32_t>(runs_[i].id);
    seen_[id / kClusterSize] |= std::uint64_t{1} << (id % kClusterSize);
  }
  triangles_.clear();
  batches_.clear();
  for (int first_id = kClusterSize; first_id < rasteriser.id_count(); first_id += kClusterSize) {
    const Patch& patch = rasteriser.PatchOf(first_id);
    const Placed* placed = &target.layer->placed(patch);
    for (std::uint64_t bits = seen_[first_id / kClusterSize]; bits != 0; bits &= bits - 1) {
      const int slot = static_cast<int>(triangles_.size());
      if (batches_.empty() || batches_.back().placed != placed ||
          batches_.back().triangle_count == Batch::kMostTriangles) {
        batches_.push_back({placed, nullptr, 0, slot, nullptr, 0});
      }
      ++batches_.back().triangle_count;
      const int within = __builtin_ctzll(bits);
      slots_[first_id + within] = slot;
      triangles_.push_back((patch.cluster * kClusterSize) + within);
      const Finish& finish = placed->mesh->finishes[triangles_.back()];
      __builtin_prefetch(&finish.normals[0]);
      __builtin_prefetch(&finish.v[2]);
    }
  }
}

// A counting sort.
void FragmentSorter::PlaceFragments() {
  ends_.assign(triangles_.size(), 0);
  for (int i = 0; i < run_count_; ++i) ends_[slots_[runs_[i].id]] += runs_[i].count;
  int total = 0;
  for (int& end : ends_) total += std::exchange(end, total);
  for (int i = 0; i < run_count_; ++i) {
    const Run run = runs_[i];
    const Fragment slot = slots_[run.id];
    Fragment* out = &fragments_[ends_[slot]];
    ends_[slot] += run.count;
    const Fragment first = run.first | (slot << kSlotShift);
    out[0] = first;
    for (Fragment k = 1; k < run.count; ++k) out[k] = first + k;
  }
  int begin = 0;
  for (Batch& batch : batches_) {
    batch.triangles = &triangles_[batch.first_slot];
    batch.fragments = &fragments_[begin];
    batch.fragment_count = ends_[batch.first_slot + batch.triangle_count - 1] - begin;
    begin += batch.fragment_count;
  }
}

}  // namespace mujoco_ros::cpu
