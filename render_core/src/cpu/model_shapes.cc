#include "model_shapes.h"

#include <algorithm>

#include "shapes.h"

namespace mujoco_ros::cpu {
namespace {

// One asset's part of an array of the model. An index outside it, which an edit of the live model
// can leave, gives zeros.
struct Rows {
  const float* values;
  std::ptrdiff_t first;  // Negative if the asset has none.
  std::ptrdiff_t count;

  [[nodiscard]] bool Has(int row) const { return first >= 0 && row >= 0 && row < count; }
  [[nodiscard]] Vec3 Vector(int row) const {
    return Has(row) ? ToVec3(values + (3 * (first + row))) : Vec3{};
  }
  void CopyCoordinates(int row, Corner& corner) const {
    if (!Has(row)) return;
    corner.u = values[2 * (first + row)];
    corner.v = values[(2 * (first + row)) + 1];
  }
};

Vec3 FaceNormal(const Triangle& corners) {
  const Vec3 origin = corners[0].position;
  return Unit(Cross(corners[1].position - origin, corners[2].position - origin));
}

Triangle Flat(Triangle corners) {
  const Vec3 normal = FaceNormal(corners);
  for (Corner& corner : corners) corner.normal = normal;
  return corners;
}

// Under the edge of a height field from `left` to `right`, as seen from outside.
void AddWall(Triangles& out, Vec3 left, Vec3 right, float bottom) {
  const Vec3 normal = Unit(Cross(right - left, {0, 0, 1}));
  AddQuad(out, {{left.x, left.y, bottom}, normal}, {{right.x, right.y, bottom}, normal},
          {right, normal}, {left, normal});
}

// Along x (axis 0) or y (axis 1). A plane's third size is half the width of a cell.
std::vector<GridLine> GridLines(const mjModel& model, std::ptrdiff_t geom, int axis) {
  const double half = model.geom_size[(3 * geom) + axis];
  const double sign = axis == 0 ? 1 : -1;
  std::vector<GridLine> lines;
  const auto add = [&](double position) {
    const double coordinate = half > 0 ? (1 + (sign * position / half)) / 2 : sign * position / 2;
    lines.push_back({static_cast<float>(position), static_cast<float>(coordinate)});
  };
  if (half > 0) {
    const double step = std::max(model.geom_size[(3 * geom) + 2], half / (mjMAXPLANEGRID - 2));
    const double fitting = std::floor(half / step);
    const int reach = fitting <= mjMAXPLANEGRID ? static_cast<int>(fitting) / 2 : 0;
    add(-half);
    for (int i = -reach; i <= reach; ++i) add(2 * step * i);
    add(half);
    return lines;
  }
  // An endless plane follows the camera in steps of its texture, and reaches past the far plane.
  const double span = 2.1 * model.vis.map.zfar * model.stat.extent;
  const std::ptrdiff_t material = model.geom_matid[geom];
  const bool has_material = material >= 0 && material < model.nmat;
  const double repeat = has_material ? model.mat_texrepeat[(2 * material) + axis] : 0;
  const double period = repeat > 0 ? 2 / repeat : span / (mjMAXPLANEGRID - 2);
  const double step = (span + (2 * period)) / mjMAXPLANEGRID;
  for (int i = -mjMAXPLANEGRID / 2; i <= mjMAXPLANEGRID / 2; ++i) add(step * i);
  return lines;
}

}  // namespace

Triangles MeshTriangles(const mjModel& model, std::ptrdiff_t mesh) {
  const Rows positions{model.mesh_vert, model.mesh_vertadr[mesh], model.mesh_vertnum[mesh]};
  const Rows normals{model.mesh_normal, model.mesh_normaladr[mesh], model.mesh_normalnum[mesh]};
  const Rows coordinates{model.mesh_texcoord, model.mesh_texcoordadr[mesh],
                         model.mesh_texcoordnum[mesh]};
  Triangles out(model.mesh_facenum[mesh]);
  std::ptrdiff_t index = 3L * model.mesh_faceadr[mesh];
  for (Triangle& corners : out) {
    for (Corner& corner : corners) {
      corner.position = positions.Vector(model.mesh_face[index]);
      corner.normal = normals.Vector(model.mesh_facenormal[index]);
      coordinates.CopyCoordinates(model.mesh_facetexcoord[index], corner);
      ++index;
    }
    if (coordinates.first >= 0) continue;
    const Vec3 normal = FaceNormal(corners);
    for (Corner& corner : corners) {
      if (Dot(corner.normal, normal) < 0.8F) corner.normal = normal;  // A crease stays sharp.
    }
  }
  return out;
}

Triangles HullTriangles(const mjModel& model, std::ptrdiff_t mesh) {
  if (model.mesh_graphadr[mesh] < 0) return {};
  const Rows positions{model.mesh_vert, model.mesh_vertadr[mesh], model.mesh_vertnum[mesh]};
  const Rows coordinates{model.mesh_texcoord, model.mesh_texcoordadr[mesh],
                         model.mesh_texcoordnum[mesh]};
  const int* graph = model.mesh_graph + model.mesh_graphadr[mesh];
  const int* vertex = graph + 2 + (3L * graph[0]) + (3L * graph[1]);
  Triangles out(graph[1]);
  for (Triangle& corners : out) {
    for (Corner& corner : corners) {
      corner.position = positions.Vector(*vertex);
      coordinates.CopyCoordinates(*vertex++, corner);
    }
    corners = Flat(corners);
  }
  return out;
}

Triangles HeightFieldTriangles(const mjModel& model, std::ptrdiff_t field) {
  const int rows = model.hfield_nrow[field] - 1;  // Of cells.
  const int columns = model.hfield_ncol[field] - 1;
  if (rows < 1 || columns < 1) return {};
  const mjtNum* size = model.hfield_size + (4 * field);
  const float* heights = model.hfield_data + model.hfield_adr[field];
  const auto point = [&](int column, int row) {
    return Vec3{static_cast<float>(size[0] * ((2.0 * column / columns) - 1)),
                static_cast<float>(size[1] * ((2.0 * row / rows) - 1)),
                static_cast<float>(size[2] * heights[(row * (columns + 1L)) + column])};
  };
  const auto bottom = static_cast<float>(-size[3]);
  Triangles out;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const Corner low{point(x, y), {}};
      const Corner high{point(x + 1, y + 1), {}};
      out.push_back(Flat({Corner{point(x, y + 1), {}}, low, high}));
      out.push_back(Flat({low, Corner{point(x + 1, y), {}}, high}));
    }
    AddWall(out, point(0, y + 1), point(0, y), bottom);
    AddWall(out, point(columns, y), point(columns, y + 1), bottom);
  }
  for (int x = 0; x < columns; ++x) {
    AddWall(out, point(x, 0), point(x + 1, 0), bottom);
    AddWall(out, point(x + 1, rows), point(x, rows), bottom);
  }
  const auto base = [&](int column, int row) {
    return Corner{{point(column, row).x, point(column, row).y, bottom}, {0, 0, -1}};
  };
  AddQuad(out, base(0, 0), base(0, rows), base(columns, rows), base(columns, 0));
  return out;
}

Triangles PlaneTriangles(const mjModel& model, std::ptrdiff_t geom, bool divided) {
  const std::vector<GridLine> x = GridLines(model, geom, 0);
  const std::vector<GridLine> y = GridLines(model, geom, 1);
  return divided ? Grid(x, y) : Grid({x.front(), x.back()}, {y.front(), y.back()});
}

Triangles SkinTriangles(const mjModel& model, const mjvScene& scene, std::ptrdiff_t skin) {
  const Rows positions{scene.skinvert, scene.skinvertadr[skin], scene.skinvertnum[skin]};
  const Rows normals{scene.skinnormal, positions.first, positions.count};
  const Rows coordinates{model.skin_texcoord, model.skin_texcoordadr[skin], positions.count};
  const int* vertex = model.skin_face + (3L * model.skin_faceadr[skin]);
  Triangles out(model.skin_facenum[skin]);
  for (Triangle& corners : out) {
    for (Corner& corner : corners) {
      corner.position = positions.Vector(*vertex);
      corner.normal = normals.Vector(*vertex);
      coordinates.CopyCoordinates(*vertex++, corner);
    }
  }
  return out;
}

Triangles FlexTriangles(const mjvScene& scene, const mjvGeom& geom) {
  const int used = scene.flexfaceused[geom.objid];
  const Rows positions{scene.flexface, 3L * scene.flexfaceadr[geom.objid], 3L * used};
  const Rows normals{scene.flexnormal, positions.first, positions.count};
  const Rows coordinates{scene.flextexcoord, geom.texcoord ? positions.first : -1, positions.count};
  // A flex of several materials has a geom for each, whose size says which faces are its own.
  const bool is_part = geom.dataid >= 0;
  const auto most = static_cast<float>(used);
  int vertex = is_part ? 3 * static_cast<int>(Clamp(geom.size[1], 0, most)) : 0;
  Triangles out(is_part ? static_cast<int>(Clamp(geom.size[2], 0, most)) : used);
  for (Triangle& corners : out) {
    for (Corner& corner : corners) {
      corner.position = positions.Vector(vertex);
      corner.normal = normals.Vector(vertex);
      coordinates.CopyCoordinates(vertex++, corner);
    }
  }
  return out;
}

}  // namespace mujoco_ros::cpu
