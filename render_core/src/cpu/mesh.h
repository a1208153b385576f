#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "vectors.h"

namespace mujoco_ros::cpu {

constexpr int kClusterSize = 64;

struct Corner {
  Vec3 position;
  Vec3 normal;
  float u = 0;  // Texture coordinates.
  float v = 0;
};

using Triangle = std::array<Corner, 3>;  // Anticlockwise from the front.
using Triangles = std::vector<Triangle>;

struct Box {
  Vec3 centre;
  Vec3 half;
};

// Bounds the directions that some triangles face.
struct Facing {
  Vec3 axis;
  float spread;  // The sine of the widest angle from the axis; above 1 if they face all ways.
};

// Triangles that lie close together, and are culled as one. Corners are not shared, so that a
// vector of triangles is loaded without a gather.
struct alignas(64) Cluster {
  float positions[3][3][kClusterSize];  // By corner, axis and triangle.
};

// What is read of a triangle only once it is known to be seen.
struct Finish {
  Vec3 normals[3];
  float u[3];
  float v[3];
};

// Triangles as the rasteriser takes them. Triangle `i` is in cluster `i / kClusterSize`.
struct Mesh {
  std::vector<Cluster> clusters;
  std::vector<Box> boxes;  // These two for each cluster.
  std::vector<Facing> facings;
  std::vector<Finish> finishes;
  Box box;
};

// Sorts the triangles into compact clusters.
Mesh MakeMesh(const Triangles& triangles);

// Keeps the order, which is quicker for what is drawn once.
Mesh MakeMeshInOrder(const Triangles& triangles);

}  // namespace mujoco_ros::cpu
