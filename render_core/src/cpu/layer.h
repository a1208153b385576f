#pragma once

#include <cstdint>
#include <vector>

#include "stage.h"

namespace mujoco_ros::cpu {

// In a view's pixels.
struct Rect {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] bool Meets(const Rect& other) const {
    return left <= other.right && other.left <= right && top <= other.bottom && other.top <= bottom;
  }
};

// An instance as one view sees it. The functions take the mesh's own points.
struct Placed {
  const Instance* instance;
  const Mesh* mesh;
  Affine project;
  Linear clip;
  float winding;  // The sign that a drawn triangle's area has in the image; 0 for either.
};

// A cluster that may be seen.
struct Patch {
  Rect rect;
  float nearness;  // No part of it is nearer.
  std::uint32_t placed;
  std::uint32_t cluster;
  bool is_cut;  // Perhaps by the near plane, or by the view's own.
};

enum class Purpose : std::uint8_t { kColor, kDepth, kShadow };

// Some instances in one view, from which each tile picks the clusters that reach it.
class Layer {
 public:
  Layer(const View& view, const Instances& instances, Purpose purpose);

  // In the order of the instances.
  void Pick(const Rect& rect, std::vector<const Patch*>& found) const;

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const Placed& placed(const Patch& patch) const { return placed_[patch.placed]; }

 private:
  // Patches that follow each other, with their joint bounds.
  struct Group {
    Rect rect;
    std::uint32_t begin;
    std::uint32_t end;
  };

  void Add(const Placed& placed);
  bool Bound(const Placed& placed, const Box& box, Patch& patch) const;

  View view_;
  std::vector<Placed> placed_;
  std::vector<Patch> patches_;
  std::vector<Group> groups_;
};

}  // namespace mujoco_ros::cpu
