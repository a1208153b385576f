#include "library.h"

#include <algorithm>
#include <utility>

#include "../assets.h"
#include "model_shapes.h"
#include "shapes.h"

namespace mujoco_ros::cpu {
namespace {

constexpr int kMostDivisions = 512;

bool HasDividedFaces(Shape shape) {
  return shape == Shape::kSquare || shape == Shape::kCube || shape == Shape::kTube ||
         shape == Shape::kCylinder || shape == Shape::kCone || shape == Shape::kPlane;
}

}  // namespace

void Library::Use(std::shared_ptr<const mjModel> model, bool is_version) {
  const std::shared_ptr<const mjModel> before = std::exchange(model_, std::move(model));
  if (before == model_) return;
  if (!before || !is_version || NeedsNewContext(before.get(), model_.get())) {
    meshes_.clear();
    textures_.clear();
    return;
  }
  for (int id = 0; id < model_->ntex; ++id) {
    if (TextureDiffers(before.get(), model_.get(), id)) textures_.erase(id);
  }
  for (int id = 0; id < model_->nhfield; ++id) {
    if (HeightFieldDiffers(before.get(), model_.get(), id)) {
      meshes_.erase({Shape::kHeightField, id, false});
    }
  }
  for (int id = 0; id < model_->nmesh; ++id) {
    if (MeshDiffers(before.get(), model_.get(), id)) {
      meshes_.erase({Shape::kMesh, id, false});
      meshes_.erase({Shape::kHull, id, false});
    }
  }
}

int Library::slices() const { return std::clamp(model_->vis.quality.numslices, 3, kMostDivisions); }

const Mesh& Library::GetMesh(Shape shape, int id, bool divided) {
  const std::tuple key(shape, id, divided && HasDividedFaces(shape));
  const auto found = meshes_.find(key);
  if (found != meshes_.end()) return found->second;
  return meshes_.emplace(key, MakeMesh(Make(shape, id, divided))).first->second;
}

const Texture& Library::GetTexture(int id) {
  const auto found = textures_.find(id);
  if (found != textures_.end()) return found->second;
  return textures_.emplace(id, MakeTexture(*model_, id)).first->second;
}

Triangles Library::Make(Shape shape, int id, bool divided) const {
  const mjModel& model = *model_;
  const int stacks = std::clamp(model.vis.quality.numstacks, 2, kMostDivisions);
  const int flat_stacks = divided ? stacks : 1;
  const int quads = divided ? std::clamp(model.vis.quality.numquads, 1, kMostDivisions) : 1;
  switch (shape) {
    case Shape::kSquare:
      return Square(quads);
    case Shape::kCube:
      return Cube(quads);
    case Shape::kSphere:
      return Sphere(slices(), stacks);
    case Shape::kUpperDome:
      return Dome(slices(), stacks, 1);
    case Shape::kLowerDome:
      return Dome(slices(), stacks, -1);
    case Shape::kTube:
      return Tube(slices(), flat_stacks);
    case Shape::kCylinder:
      return Cylinder(slices(), flat_stacks);
    case Shape::kCone:
      return Cone(slices(), flat_stacks);
    case Shape::kHaze:
      return Haze(slices(), model.vis.map.haze);
    case Shape::kPlane:
      return id < model.ngeom ? PlaneTriangles(model, id, divided) : Triangles{};
    case Shape::kMesh:
      return id < model.nmesh ? MeshTriangles(model, id) : Triangles{};
    case Shape::kHull:
      return id < model.nmesh ? HullTriangles(model, id) : Triangles{};
    case Shape::kHeightField:
      return id < model.nhfield ? HeightFieldTriangles(model, id) : Triangles{};
  }
  return {};
}

}  // namespace mujoco_ros::cpu
