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

// A triangle, as it is sorted: by both ends of its bounds, so that long ones keep to themselves.
struct Item {
  std::array<float, 6> ends;
  std::uint32_t index;
};

// Halves the items where they spread most, at a whole number of clusters, until they fit one.
void Split(Item* items, std::ptrdiff_t count) {
  if (count <= kClusterSize) return;
  std::array<float, 6> mean{};
  std::array<float, 6> spread{};
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (int k = 0; k < 6; ++k) mean[k] += items[i].ends[k] / static_cast<float>(count);
  }
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (int k = 0; k < 6; ++k) spread[k] += std::abs(items[i].ends[k] - mean[k]);
  }
  const auto axis = std::max_element(spread.begin(), spread.end()) - spread.begin();
  const std::ptrdiff_t middle = (count + kClusterSize - 1) / kClusterSize / 2 * kClusterSize;
  std::nth_element(items, items + middle, items + count,
                   [axis](const Item& a, const Item& b) { return a.ends[axis] < b.ends[axis]; });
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
    items.push_back({{low.x, low.y, low.z, high.x, high.y, high.z}, index});
  }
  return items;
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
