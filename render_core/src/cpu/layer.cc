#include "layer.h"

#include <algorithm>

namespace mujoco_ros::cpu {
namespace {

constexpr std::uint32_t kGroupSize = 32;
constexpr float kMargin = 0.05F;  // Pixels, for rounding.

struct Range {
  float low;
  float high;
};

Range Over(const Linear& function, const Box& box) {
  const Vec3 slope = function.slope;
  const float reach = Dot({std::abs(slope.x), std::abs(slope.y), std::abs(slope.z)}, box.half);
  const float middle = function(box.centre);
  return {middle - reach, middle + reach};
}

// Bounds `pixel / distance` over the part of a box that lies within `distances`. They are tightest
// for a `pivot` near their middle.
Range InPerspective(const Linear& pixel, const Linear& distance, const Box& box, Range distances,
                    float pivot) {
  const Range aside = Over(pixel - (distance * pivot), box);
  return {pivot + (aside.low / (aside.low > 0 ? distances.high : distances.low)),
          pivot + (aside.high / (aside.high < 0 ? distances.high : distances.low))};
}

// Tells the clusters of which a view sees only the side that is not drawn.
class BackTest {
 public:
  BackTest(const Placed& placed, bool orthographic) {
    const Affine& project = placed.project;
    const Vec3 ahead = Cross(project.x.slope, project.y.slope) * placed.winding;
    if (orthographic) {
      at_origin_ = ahead;
      return;
    }
    scale_ = Dot(ahead, project.z.slope);
    const Vec3 aside = (Cross(project.y.slope, project.z.slope) * project.x.offset) +
                       (Cross(project.z.slope, project.x.slope) * project.y.offset);
    at_origin_ = (aside * placed.winding) + (ahead * project.z.offset);
  }

  [[nodiscard]] bool FacesAway(const Facing& facing, const Box& box) const {
    if (facing.spread > 1) return false;
    const Vec3 sight = at_origin_ + (box.centre * scale_);
    const float leeway = (Length(sight) * facing.spread) + (std::abs(scale_) * Length(box.half));
    return Dot(facing.axis, sight) < -leeway;
  }

 private:
  // A triangle at `p` is drawn if its normal points along `at_origin_ + p * scale_`.
  Vec3 at_origin_;
  float scale_ = 0;
};

}  // namespace

Layer::Layer(const View& view, const Instances& instances, Purpose purpose) : view_(view) {
  for (const Instance* instance : instances) {
    if (purpose == Purpose::kDepth && !instance->label) continue;
    if (purpose == Purpose::kShadow && !instance->casts_shadow) continue;
    if (view.mirrored && (instance->is_backdrop || instance->material.is_mirror)) continue;
    float winding = (instance->sides == Sides::kFront) == view.mirrored ? 1 : -1;
    if (purpose == Purpose::kShadow || instance->sides == Sides::kBoth) winding = 0;
    Add({instance, purpose == Purpose::kColor ? instance->mesh : instance->outline,
         view.project * instance->pose, view.clip * instance->pose, winding});
  }
}

void Layer::Add(const Placed& placed) {
  Patch patch{{}, 0, static_cast<std::uint32_t>(placed_.size()), 0, false};
  if (!Bound(placed, placed.mesh->box, patch)) return;
  placed_.push_back(placed);
  const Mesh& mesh = *placed.mesh;
  const BackTest back(placed, view_.orthographic);
  bool is_first = true;
  for (; patch.cluster < mesh.boxes.size(); ++patch.cluster) {
    const Box& box = mesh.boxes[patch.cluster];
    if (placed.winding != 0 && back.FacesAway(mesh.facings[patch.cluster], box)) continue;
    if (!Bound(placed, box, patch)) continue;
    const auto index = static_cast<std::uint32_t>(patches_.size());
    if (is_first || index - groups_.back().begin == kGroupSize) {
      groups_.push_back({patch.rect, index, index});
    }
    is_first = false;
    patches_.push_back(patch);
    Rect& joint = groups_.back().rect;
    joint = {std::min(joint.left, patch.rect.left), std::min(joint.top, patch.rect.top),
             std::max(joint.right, patch.rect.right), std::max(joint.bottom, patch.rect.bottom)};
    ++groups_.back().end;
  }
}

// False if nothing in the box can be seen, or its place is not a number.
bool Layer::Bound(const Placed& placed, const Box& box, Patch& patch) const {
  const Affine& project = placed.project;
  Range distances = Over(project.z, box);
  if (!(distances.high >= view_.near && distances.low <= view_.far)) return false;
  const Range kept = Over(placed.clip, box);
  if (!(kept.high >= 0)) return false;
  const bool is_ahead = distances.low > view_.near;
  patch.is_cut = !is_ahead || kept.low < 0;
  if (!is_ahead) distances.low = view_.near;

  const auto width = static_cast<float>(view_.width);
  const auto height = static_cast<float>(view_.height);
  Range x{};
  Range y{};
  if (view_.orthographic) {
    x = Over(project.x, box);
    y = Over(project.y, box);
  } else {
    const Vec3 centre = is_ahead ? project(box.centre) : Vec3{width, height, 2};
    x = InPerspective(project.x, project.z, box, distances, Clamp(centre.x / centre.z, 0, width));
    y = InPerspective(project.y, project.z, box, distances, Clamp(centre.y / centre.z, 0, height));
  }
  patch.rect = {x.low - kMargin, y.low - kMargin, x.high + kMargin, y.high + kMargin};
  const float nearest = distances.low - (1e-5F * distances.high);  // With room for rounding.
  patch.nearness = view_.Nearness(std::max(nearest, view_.near / 2));
  return patch.rect.Meets({0, 0, width, height});
}

void Layer::Pick(const Rect& rect, std::vector<const Patch*>& found) const {
  found.clear();
  for (const Group& group : groups_) {
    if (!group.rect.Meets(rect)) continue;
    for (std::uint32_t i = group.begin; i < group.end; ++i) {
      if (patches_[i].rect.Meets(rect)) found.push_back(&patches_[i]);
    }
  }
}

}  // namespace mujoco_ros::cpu
