#pragma once

#include <mujoco/mujoco.h>

#include <cstddef>

#include "mesh.h"

// The triangles of a model's own shapes, and of those that bend.
namespace mujoco_ros::cpu {

Triangles MeshTriangles(const mjModel& model, std::ptrdiff_t mesh);
Triangles HullTriangles(const mjModel& model, std::ptrdiff_t mesh);
Triangles HeightFieldTriangles(const mjModel& model, std::ptrdiff_t field);

// With `divided`, the grid that it is lit on; otherwise two triangles.
Triangles PlaneTriangles(const mjModel& model, std::ptrdiff_t geom, bool divided);

// In the world's frame.
Triangles SkinTriangles(const mjModel& model, const mjvScene& scene, std::ptrdiff_t skin);
Triangles FlexTriangles(const mjvScene& scene, const mjvGeom& geom);

}  // namespace mujoco_ros::cpu
