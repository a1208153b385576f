#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>

#include "mesh.h"
#include "texture.h"

namespace mujoco_ros::cpu {

enum class Shape : std::uint8_t {
  kSquare,
  kCube,
  kSphere,
  kUpperDome,
  kLowerDome,
  kTube,
  kCylinder,
  kCone,
  kHaze,
  // These take an id: that of the geom for a plane, else that of the asset.
  kPlane,
  kMesh,
  kHull,
  kHeightField,
};

// The meshes and textures of one model, each made when it is first drawn.
class Library {
 public:
  // Forgets what differs from the model before; all of it, unless that is a version of this one.
  void Use(std::shared_ptr<const mjModel> model, bool is_version);

  [[nodiscard]] const mjModel& model() const { return *model_; }
  [[nodiscard]] int slices() const;

  // Flat faces are divided only for the sake of light. Without `divided`, they are left whole.
  const Mesh& GetMesh(Shape shape, int id, bool divided);
  const Texture& GetTexture(int id);

 private:
  [[nodiscard]] Triangles Make(Shape shape, int id, bool divided) const;

  std::shared_ptr<const mjModel> model_;
  std::map<std::tuple<Shape, int, bool>, Mesh> meshes_;
  std::map<int, Texture> textures_;
};

}  // namespace mujoco_ros::cpu
