#include "geoms.h"

#include <cstddef>
#include <utility>

#include "model_shapes.h"
#include "shapes.h"

namespace mujoco_ros::cpu {

Affine PoseOf(const mjvGeom& geom, const mjvScene& scene) {
  const Vec3 camera = ToVec3(scene.camera[0].pos);
  if (geom.type == mjGEOM_FLEX || geom.type == mjGEOM_SKIN) return Stretch({1, 1, 1}, -camera);
  const Vec3 origin = ToVec3(geom.pos) - camera;
  return {{ToVec3(geom.mat), origin.x},
          {ToVec3(geom.mat + 3), origin.y},
          {ToVec3(geom.mat + 6), origin.z}};
}

Linear HeightAbove(const Affine& pose, float z) {
  return Along({pose.x.slope.z, pose.y.slope.z, pose.z.slope.z}, pose({0, 0, z}));
}

bool CastsShadow(const mjvGeom& geom) {
#if mjVERSION_HEADER >= 4000000
  if (!geom.castshadow) return false;
#endif
  return geom.type != mjGEOM_LINE && geom.category != mjCAT_DECOR;
}

void GeomShaper::Add(const mjvGeom& geom, const Instance& like) {
  like_ = like;
  const Vec3 size = ToVec3(geom.size);
  if (geom.label[0] != 0) stage_.omissions.insert("text labels");
  switch (geom.type) {
    case mjGEOM_PLANE:
      if (geom.objtype == mjOBJ_GEOM) return AddShape(Shape::kPlane, {}, geom.objid);
      return AddShape(Shape::kSquare, Stretch({size.x, size.y, 1}));
    case mjGEOM_HFIELD:
      return AddShape(Shape::kHeightField, {}, geom.dataid);
    case mjGEOM_SPHERE:
    case mjGEOM_ELLIPSOID:
      return AddShape(Shape::kSphere, Stretch(size));
    case mjGEOM_CAPSULE: {
      const Vec3 end{size.x, size.y, (size.x + size.y) / 2};
      AddShape(Shape::kTube, Stretch(size));
      AddShape(Shape::kUpperDome, Stretch(end, {0, 0, size.z - end.z}));
      return AddShape(Shape::kLowerDome, Stretch(end, {0, 0, end.z - size.z}));
    }
    case mjGEOM_CYLINDER:
      return AddShape(Shape::kCylinder, Stretch(size));
    case mjGEOM_BOX:
      return AddShape(Shape::kCube, Stretch(size));
    case mjGEOM_MESH:
    case mjGEOM_SDF:
      if (geom.dataid < 0) return;
      return AddShape(geom.dataid % 2 == 0 ? Shape::kMesh : Shape::kHull, {}, geom.dataid / 2);
    case mjGEOM_ARROW:
    case mjGEOM_ARROW1:
    case mjGEOM_ARROW2:
      return AddArrow(geom.type, size);
    case mjGEOM_LINE:
    case mjGEOM_LINEBOX:
      return AddLines(geom);
    case mjGEOM_TRIANGLE: {
      const Vec3 up{0, 0, 1};
      like_.sides = Sides::kBoth;
      return AddTriangles({{Corner{{}, up, 0, 1}, Corner{{size.x, 0, 0}, up, 1, 1},
                            Corner{{0, size.y, 0}, up, 0, 0}}});
    }
#if mjVERSION_HEADER >= 4001000
    case mjGEOM_DISC:
      return AddTriangles(Annulus(library_.slices(), size.x, size.y));
#endif
    case mjGEOM_FLEX:
      return AddFlex(geom);
    case mjGEOM_SKIN:
      return AddTriangles(SkinTriangles(library_.model(), scene_, geom.objid));
    case mjGEOM_LABEL:
    case mjGEOM_NONE:
      return;
    default:
      stage_.omissions.insert("geoms of type " + std::to_string(geom.type));
  }
}

void GeomShaper::AddShape(Shape shape, const Affine& place, int id) {
  if (id < 0) return;
  Instance& instance = stage_.instances.emplace_back(like_);
  instance.pose = like_.pose * place;
  instance.outline = &library_.GetMesh(shape, id, false);
  instance.mesh = for_color_ ? &library_.GetMesh(shape, id, true) : instance.outline;
}

void GeomShaper::AddTriangles(const Triangles& triangles) {
  Instance& instance = stage_.instances.emplace_back(like_);
  instance.mesh = &stage_.meshes.emplace_back(MakeMeshInOrder(triangles));
  instance.outline = instance.mesh;
}

void GeomShaper::AddArrow(int type, Vec3 size) {
  const float flare = type == mjGEOM_ARROW1 ? 1 : 1.75F;
  const Vec3 head{flare * size.x, flare * size.y, size.z / 6};
  AddShape(Shape::kCone, Stretch(head, {0, 0, size.z / 3}));
  if (type == mjGEOM_ARROW2) {
    AddShape(Shape::kTube, Stretch({size.x, size.y, size.z / 3}));
    AddShape(Shape::kCone, Stretch({head.x, -head.y, -head.z}, {0, 0, -size.z / 3}));
  } else {
    AddShape(Shape::kCylinder, Stretch({size.x, size.y, size.z / 6}, {0, 0, size.z / 6}));
  }
}

// A ribbon that faces the camera, `width` pixels wide.
void GeomShaper::AddLine(Vec3 from, Vec3 to, float width, Triangles& out) const {
  const View& view = stage_.view;
  const Vec3 start = like_.pose(from);
  const Vec3 end = like_.pose(to);
  const Vec3 sight = view.orthographic ? view.project.z.slope : start;
  const Vec3 side = Unit(Cross(end - start, sight)) * (width * view.PixelSize() / 2);
  const Vec3 at_start = view.orthographic ? side : side * view.project.z(start);
  const Vec3 at_end = view.orthographic ? side : side * view.project.z(end);
  AddQuad(out, {start - at_start, {}}, {start + at_start, {}}, {end + at_end, {}},
          {end - at_end, {}});
}

void GeomShaper::AddLines(const mjvGeom& geom) {
  const Vec3 size = ToVec3(geom.size);
  const float width = library_.model().vis.global.linewidth;
  Triangles ribbons;
  if (geom.type == mjGEOM_LINE) {
    AddLine({}, {0, 0, size.z}, size.x * width, ribbons);
  } else {
    for (const auto& [a, b] :
         {std::pair{1.0F, 1.0F}, {1.0F, -1.0F}, {-1.0F, 1.0F}, {-1.0F, -1.0F}}) {
      const Affine box = Stretch(size);
      AddLine(box({-1, a, b}), box({1, a, b}), 1.5F * width, ribbons);
      AddLine(box({a, -1, b}), box({a, 1, b}), 1.5F * width, ribbons);
      AddLine(box({a, b, -1}), box({a, b, 1}), 1.5F * width, ribbons);
    }
  }
  like_.pose = {};
  like_.sides = Sides::kBoth;
  like_.material.is_lit = false;
  like_.material.texture = nullptr;
  AddTriangles(ribbons);
}

void GeomShaper::AddFlex(const mjvGeom& geom) {
  const std::ptrdiff_t id = geom.objid;
  AddTriangles(FlexTriangles(scene_, geom));
  const float radius = geom.size[0];
  const bool has_skin = scene_.flexskinopt && scene_.flexfaceused[id] > 0;
  if (!(radius > 0) || has_skin || geom.dataid > 0) return;

  like_.material.texture = nullptr;
  const int count = scene_.flexvertnum[id];
  const float* vertices = scene_.flexvert + (3L * scene_.flexvertadr[id]);
  const bool has_joints = scene_.flexvertopt || scene_.flexedgeopt;
  for (std::ptrdiff_t i = 0; has_joints && i < count; ++i) {
    AddShape(Shape::kSphere, Stretch({radius, radius, radius}, ToVec3(vertices + (3 * i))));
  }
  for (std::ptrdiff_t i = 0; scene_.flexedgeopt && i < scene_.flexedgenum[id]; ++i) {
    const int* ends = scene_.flexedge + (2 * (scene_.flexedgeadr[id] + i));
    if (ends[0] < 0 || ends[0] >= count || ends[1] < 0 || ends[1] >= count) continue;
    const Vec3 from = ToVec3(vertices + (3L * ends[0]));
    const Vec3 half = (ToVec3(vertices + (3L * ends[1])) - from) * 0.5F;
    const Vec3 x = Across(Unit(half)) * radius;
    AddShape(Shape::kTube, FromAxes(x, Cross(Unit(half), x), half, from + half));
  }
}

}  // namespace mujoco_ros::cpu
