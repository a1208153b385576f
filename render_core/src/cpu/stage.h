#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "library.h"
#include "view.h"

namespace mujoco_ros::cpu {

constexpr int kMostLights = 8;  // As in OpenGL. The headlight is one.

enum class Sides : std::uint8_t { kFront, kBack, kBoth };

struct Material {
  Vec3 color{1, 1, 1};
  float alpha = 1;
  float emission = 0;
  float specular = 0;
  float shininess = 0;  // The highlight's exponent.
  bool is_lit = true;
  bool is_mirror = false;  // On its faces that look along its z.
  bool fades = false;      // Its corners' `v` is their opacity.
  const Texture* texture = nullptr;
  bool has_coordinates = false;  // Whether `mapping` takes (u, v, 0), or a corner's position.
  Affine mapping;                // To the texture's coordinates.
};

// A mesh in its place. A geom has one or several.
struct Instance {
  const Mesh* mesh = nullptr;
  const Mesh* outline = nullptr;  // The same surface in fewer triangles, for depth and shadows.
  Affine pose;
  Material material;
  Sides sides = Sides::kFront;
  bool casts_shadow = false;
  bool is_plane = false;
  bool is_backdrop = false;            // The sky or the haze, which no mirror shows.
  std::optional<std::uint32_t> label;  // None for what has no depth.
};

struct Light {
  bool is_directional = false;
  Vec3 position;
  Vec3 direction;
  Vec3 ambient;
  Vec3 diffuse;
  Vec3 specular;
  Vec3 attenuation;         // Constant, linear and quadratic.
  float least_cosine = -1;  // Of the angle within which a spot shines; -1 all round.
  float exponent = 0;
  std::optional<View> shadow;
};

struct Fog {
  Vec3 color;
  float start = 0;  // Metres.
  float end = 0;
};

struct Mirror {
  Linear surface;  // The height above it.
  float reflectance = 0;
};

using Instances = std::vector<const Instance*>;

// One snapshot, in the painter's own terms.
struct Stage {
  View view;
  std::deque<Instance> instances;  // In the scene's order, which settles ties in depth.
  std::deque<Mesh> meshes;         // Those that last for this snapshot only.
  Instances opaque;
  Instances transparent;  // In the order of blending.
  std::vector<Light> lights;
  std::optional<Mirror> mirror;
  std::optional<Fog> fog;
  std::set<std::string> omissions;  // What the scene has and the stage lacks.
};

struct Wanted {
  int width = 0;
  int height = 0;
  bool color = false;
  bool effects = false;  // Shadows and reflections.
};

Stage MakeStage(const mjvScene& scene, Library& library, const Wanted& wanted);

}  // namespace mujoco_ros::cpu
