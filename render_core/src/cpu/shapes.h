#pragma once

#include <vector>

#include "mesh.h"

// MuJoCo's primitives at unit size. Light is computed at corners, so they are divided as its own
// renderer divides them, and have the same texture coordinates.
namespace mujoco_ros::cpu {

// The corners go round anticlockwise.
void AddQuad(Triangles& out, const Corner& a, const Corner& b, const Corner& c, const Corner& d);

// One of the lines that divide a plane, with its texture coordinate.
struct GridLine {
  float position;
  float coordinate;
};

// In the plane z = 0, facing up.
Triangles Grid(const std::vector<GridLine>& along_x, const std::vector<GridLine>& along_y);

// From -1 to 1.
Triangles Square(int divisions);
Triangles Cube(int divisions);

Triangles Sphere(int slices, int stacks);

// A capsule's end: half a sphere about (0, 0, side), where `side` is 1 or -1.
Triangles Dome(int slices, int stacks, float side);

// From z = -1 to 1. A tube has no lids.
Triangles Tube(int slices, int stacks);
Triangles Cylinder(int slices, int stacks);

// From z = 0 to its tip at 1.
Triangles Cone(int slices, int stacks);

// A flat ring with a face on each side.
Triangles Annulus(int slices, float outer, float inner);

// The band that blends an endless floor into the sky, from the floor (z = 0) to the horizon
// (z = 1). Its `v` is its opacity.
Triangles Haze(int slices, float width);

}  // namespace mujoco_ros::cpu
