#include "shapes.h"

#include <cstddef>

namespace mujoco_ros::cpu {
namespace {

constexpr float kPi = 3.14159265358979F;

float Share(int part, int whole) { return static_cast<float>(part) / static_cast<float>(whole); }

// A circle about the z axis, on a surface of revolution.
struct Ring {
  float radius;
  float z;
  float normal_out;
  float normal_up;
  float v;
};

Corner OnRing(const Ring& ring, float turn) {
  const float angle = turn < 1 ? 2 * kPi * turn : 0;  // The seam closes exactly.
  const Vec3 out{std::cos(angle), std::sin(angle), 0};
  return {(out * ring.radius) + Vec3{0, 0, ring.z},
          (out * ring.normal_out) + Vec3{0, 0, ring.normal_up}, turn, ring.v};
}

// Joins two rings. Seen from the front, `upper` is above `lower`.
void AddBand(Triangles& out, int slices, const Ring& lower, const Ring& upper) {
  for (int slice = 0; slice < slices; ++slice) {
    const float left = Share(slice, slices);
    const float right = Share(slice + 1, slices);
    const float middle = (left + right) / 2;
    if (upper.radius == 0) {
      out.push_back({OnRing(lower, left), OnRing(lower, right), OnRing(upper, middle)});
    } else if (lower.radius == 0) {
      out.push_back({OnRing(lower, middle), OnRing(upper, right), OnRing(upper, left)});
    } else {
      AddQuad(out, OnRing(lower, left), OnRing(lower, right), OnRing(upper, right),
              OnRing(upper, left));
    }
  }
}

// `facing` is 1 for up and -1 for down.
void AddLid(Triangles& out, int slices, int rings, float z, float facing) {
  const std::size_t first = out.size();
  for (int ring = 0; ring < rings; ++ring) {
    const Ring inner{Share(ring, rings), z, 0, facing, 0};
    const Ring outer{Share(ring + 1, rings), z, 0, facing, 0};
    AddBand(out, slices, facing > 0 ? outer : inner, facing > 0 ? inner : outer);
  }
  for (std::size_t i = first; i < out.size(); ++i) {
    for (Corner& corner : out[i]) {
      corner.u = (1 + corner.position.x) / 2;
      corner.v = (1 + corner.position.y) / 2;
    }
  }
}

// `latitude` goes from -1 at the lower pole to 1 at the upper one.
Ring OnSphere(float latitude, float centre, float v) {
  const float out = std::abs(latitude) < 1 ? std::cos(latitude * kPi / 2) : 0;
  const float up = std::sin(latitude * kPi / 2);
  return {out, centre + up, out, up, v};
}

// A face of the cube. If `x` and `y` do not turn anticlockwise about `normal`, the rows are
// swapped.
void AddFace(Triangles& out, int divisions, Vec3 x, Vec3 y, Vec3 normal, Vec3 centre) {
  const auto corner = [&](int column, int row) {
    const float u = Share(column, divisions);
    const float v = Share(row, divisions);
    return Corner{centre + (x * ((2 * u) - 1)) + (y * ((2 * v) - 1)), normal, u, 1 - v};
  };
  const int swapped = Dot(Cross(x, y), normal) < 0 ? 1 : 0;
  for (int column = 0; column < divisions; ++column) {
    for (int row = 0; row < divisions; ++row) {
      const int first = row + swapped;
      const int second = row + 1 - swapped;
      AddQuad(out, corner(column, first), corner(column + 1, first), corner(column + 1, second),
              corner(column, second));
    }
  }
}

}  // namespace

void AddQuad(Triangles& out, const Corner& a, const Corner& b, const Corner& c, const Corner& d) {
  out.push_back({a, b, d});
  out.push_back({b, c, d});
}

Triangles Grid(const std::vector<GridLine>& along_x, const std::vector<GridLine>& along_y) {
  const auto corner = [&](std::size_t column, std::size_t row) {
    const GridLine x = along_x[column];
    const GridLine y = along_y[row];
    return Corner{{x.position, y.position, 0}, {0, 0, 1}, x.coordinate, y.coordinate};
  };
  Triangles out;
  for (std::size_t x = 1; x < along_x.size(); ++x) {
    for (std::size_t y = 1; y < along_y.size(); ++y) {
      AddQuad(out, corner(x - 1, y - 1), corner(x, y - 1), corner(x, y), corner(x - 1, y));
    }
  }
  return out;
}

Triangles Square(int divisions) {
  Triangles out;
  AddFace(out, divisions, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {});
  return out;
}

Triangles Cube(int divisions) {
  const Vec3 x{1, 0, 0};
  const Vec3 y{0, 1, 0};
  const Vec3 z{0, 0, 1};
  Triangles out;
  for (const float side : {1.0F, -1.0F}) {
    AddFace(out, divisions, x, y, z * side, z * side);
    AddFace(out, divisions, y, z, x * side, x * side);
    AddFace(out, divisions, x, z, y * side, y * side);
  }
  return out;
}

Triangles Sphere(int slices, int stacks) {
  const int half = stacks / 2;
  const auto ring = [&](int i) { return OnSphere(Share(i, half), 0, 0.5F - Share(i, stacks)); };
  Triangles out;
  for (int i = -half; i < half; ++i) AddBand(out, slices, ring(i), ring(i + 1));
  return out;
}

Triangles Dome(int slices, int stacks, float side) {
  const int half = stacks / 2;
  const int first = side > 0 ? 0 : -half;
  const auto ring = [&](int i) {
    return OnSphere(Share(first + i, half), side, 1 - Share(i, half));
  };
  Triangles out;
  for (int i = 0; i < half; ++i) AddBand(out, slices, ring(i), ring(i + 1));
  return out;
}

Triangles Tube(int slices, int stacks) {
  const auto ring = [&](int i) {
    return Ring{1, (2 * Share(i, stacks)) - 1, 1, 0, 1 - Share(i, stacks)};
  };
  Triangles out;
  for (int i = 0; i < stacks; ++i) AddBand(out, slices, ring(i), ring(i + 1));
  return out;
}

Triangles Cylinder(int slices, int stacks) {
  Triangles out = Tube(slices, stacks);
  const int rings = stacks > 1 ? stacks / 2 : 1;
  AddLid(out, slices, rings, -1, -1);
  AddLid(out, slices, rings, 1, 1);
  return out;
}

Triangles Cone(int slices, int stacks) {
  const auto ring = [&](int i) {
    return Ring{Share(i, stacks), 1 - Share(i, stacks), 1, 1, Share(i, stacks)};
  };
  Triangles out;
  for (int i = 0; i < stacks; ++i) AddBand(out, slices, ring(i + 1), ring(i));
  AddLid(out, slices, stacks, 0, -1);
  return out;
}

Triangles Annulus(int slices, float outer, float inner) {
  Triangles out;
  AddBand(out, slices, {outer, 0, 0, 1, 1}, {inner, 0, 0, 1, 0});
  AddBand(out, slices, {inner, 0, 0, -1, 0}, {outer, 0, 0, -1, 1});
  return out;
}

Triangles Haze(int slices, float width) {
  const float densest = width / (1 + width);  // Where it hides the floor's edge.
  const auto ring = [&](float z, float opacity) {
    return Ring{1 - (width * (1 - z)), z, 0, 1, opacity};
  };
  Triangles out;
  AddBand(out, slices, ring(0, 0), ring(densest, 1));
  AddBand(out, slices, ring(densest, 1), ring(1, 0));
  return out;
}

}  // namespace mujoco_ros::cpu
