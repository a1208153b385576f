#include "mesh.h"

#include <algorithm>
#include <cstddef>

namespace mujoco_ros::cpu {
namespace {

constexpr float kHuge = 1e30F;

struct Bounds {
  Vec3 low{kHuge, kHuge, kHuge};
  Vec3 high{-kHuge, -kHuge, -kHuge};

  void Add(Vec3 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
  }
  [[nodiscard]] Box box() const { return {(low + high) * 0.5F, (high - low) * 0.5F}; }
};

constexpr int kPlaces = 6;
constexpr int kTraits = kPlaces + 3;

// A triangle, as it is sorted: by both ends of its bounds, so that long ones keep to themselves,
// and by its normal, which is zero if it has no area.
struct Item {
  std::array<float, kTraits> traits;
  std::uint32_t index;

  [[nodiscard]] Vec3 normal() const { return ToVec3(&traits[kPlaces]); }
};

// The trait that spreads most. The normal counts only among a few clusters, where it parts the two
// sides of a thin wall.
std::ptrdiff_t WidestTrait(const Item* items, std::ptrdiff_t count) {
  const std::ptrdiff_t stride = 1 + (count / 64);  // A sample is enough.
  std::array<float, kTraits> sum{};
  std::array<float, kTraits> spread{};
  float taken = 0;
  for (std::ptrdiff_t i = 0; i < count; i += stride, ++taken) {
    for (int k = 0; k < kTraits; ++k) sum[k] += items[i].traits[k];
  }
  for (std::ptrdiff_t i = 0; i < count; i += stride) {
    for (int k = 0; k < kTraits; ++k) spread[k] += std::abs(items[i].traits[k] - (sum[k] / taken));
  }
  const float* places = spread.data();
  const float* turned = std::max_element(places + kPlaces, places + kTraits);
  if (count <= 4L * kClusterSize && *turned > 0.45F * taken) return turned - places;
  return std::max_element(places, places + kPlaces) - places;
}

// Halves the items, at a whole number of clusters, until they fit one.
void Split(Item* items, std::ptrdiff_t count) {
  if (count <= kClusterSize) return;
  const std::ptrdiff_t axis = WidestTrait(items, count);
  const std::ptrdiff_t middle = (count + kClusterSize - 1) / kClusterSize / 2 * kClusterSize;
  std::nth_element(items, items + middle, items + count, [axis](const Item& a, const Item& b) {
    return a.traits[axis] < b.traits[axis];
  });
  Split(items, middle);
  Split(items + middle, count - middle);
}

std::vector<Item> Items(const Triangles& triangles) {
  std::vector<Item> items;
  items.reserve(triangles.size());
  for (std::uint32_t index = 0; index < triangles.size(); ++index) {
    const Triangle& corners = triangles[index];
    const Vec3 sum = corners[0].position + corners[1].position + corners[2].position;
    if (!std::isfinite(sum.x + sum.y + sum.z)) continue;
    Bounds bounds;
    for (const Corner& corner : corners) bounds.Add(corner.position);
    const auto [low, high] = bounds;
    const Vec3 origin = corners[0].position;
    const Vec3 area = Cross(corners[1].position - origin, corners[2].position - origin);
    const float length = Length(area);
    const Vec3 way = length > 1e-18F && length < kHuge ? area * (1 / length) : Vec3{};
    items.push_back({{low.x, low.y, low.z, high.x, high.y, high.z, way.x, way.y, way.z}, index});
  }
  return items;
}

Facing FacingOf(const Item* begin, const Item* end) {
  Vec3 sum;
  for (const Item* item = begin; item != end; ++item) sum = sum + item->normal();
  const Vec3 axis = Unit(sum);
  float least = Length(sum) > 0.5F ? 1 : 0;  // Cosine.
  for (const Item* item = begin; item != end; ++item) {
    const Vec3 normal = item->normal();
    if (Dot(normal, normal) > 0) least = std::min(least, Dot(normal, axis));
  }
  return {axis, least > 0 ? std::sqrt(1 - (least * least)) + 0.01F : 2};
}

Mesh Pack(const Triangles& triangles, const std::vector<Item>& items) {
  Mesh mesh;
  mesh.finishes.resize(items.size());
  mesh.clusters.resize((items.size() + kClusterSize - 1) / kClusterSize);
  std::vector<Bounds> bounds(mesh.clusters.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      const Corner& corner = triangles[items[i].index][k];
      auto& position = mesh.clusters[i / kClusterSize].positions[k];
      position[0][i % kClusterSize] = corner.position.x;
      position[1][i % kClusterSize] = corner.position.y;
      position[2][i % kClusterSize] = corner.position.z;
      mesh.finishes[i].normals[k] = corner.normal;
      mesh.finishes[i].u[k] = corner.u;
      mesh.finishes[i].v[k] = corner.v;
      bounds[i / kClusterSize].Add(corner.position);
    }
  }
  for (std::size_t i = 0; i < items.size(); i += kClusterSize) {
    const std::size_t end = std::min(items.size(), i + kClusterSize);
    mesh.facings.push_back(FacingOf(items.data() + i, items.data() + end));
  }
  Bounds whole;
  for (const Bounds& each : bounds) {
    mesh.boxes.push_back(each.box());
    whole.Add(each.low);
    whole.Add(each.high);
  }
  mesh.box = whole.box();
  return mesh;
}

}  // namespace

Mesh MakeMesh(const Triangles& triangles) {
  std::vector<Item> items = Items(triangles);
  Split(items.data(), static_cast<std::ptrdiff_t>(items.size()));
  return Pack(triangles, items);
}

Mesh MakeMeshInOrder(const Triangles& triangles) { return Pack(triangles, Items(triangles)); }

}  // namespace mujoco_ros::cpu
