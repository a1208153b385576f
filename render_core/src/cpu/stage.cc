#include "stage.h"

#include <algorithm>
#include <cstddef>

#include "geoms.h"
#include "materials.h"

namespace mujoco_ros::cpu {
namespace {

// A transparent geom's instances.
struct Pane {
  float distance;
  Instances instances;
};

float BoundingRadius(const mjvGeom& geom) {
  if (geom.objtype == mjOBJ_GEOM) return geom.modelrbound;
  const Vec3 size = ToVec3(geom.size);
  if (geom.type == mjGEOM_CAPSULE) return size.x + size.z;
  if (geom.type == mjGEOM_CYLINDER) return Length({size.x, 0, size.z});
  if (geom.type == mjGEOM_BOX) return Length(size);
  return std::max({size.x, size.y, size.z});
}

// MuJoCo blends every transparent geom twice: from near to far, and then back.
void AddPanes(std::vector<Pane> panes, Instances& out) {
  std::stable_sort(panes.begin(), panes.end(),
                   [](const Pane& a, const Pane& b) { return a.distance < b.distance; });
  for (std::size_t i = 0; i < 2 * panes.size(); ++i) {
    const Pane& pane = panes[std::min(i, (2 * panes.size()) - 1 - i)];
    out.insert(out.end(), pane.instances.begin(), pane.instances.end());
  }
}

void AddGeoms(const mjvScene& scene, Library& library, const Wanted& wanted, Stage& stage,
              std::vector<Pane>& panes) {
  bool has_mirror = false;  // Only the first that reflects does.
  for (int i = 0; i < scene.ngeom; ++i) {
    const mjvGeom& geom = scene.geoms[i];
    const Affine pose = PoseOf(geom, scene);
    const Linear height = HeightAbove(pose, geom.type == mjGEOM_BOX ? geom.size[2] : 0);
    const bool from_below = geom.type == mjGEOM_PLANE && height(stage.view.eye) < 0;
    const bool is_transparent = geom.rgba[3] < 0.995F || from_below;

    Instance like;
    like.pose = pose;
    like.sides = from_below ? Sides::kBack : Sides::kFront;
    like.is_plane = geom.type == mjGEOM_PLANE;
    like.casts_shadow = CastsShadow(geom);
    if (geom.segid >= 0) like.label = geom.segid + 1;
    if (wanted.color) like.material = MaterialOf(geom, library, stage.omissions);
    if (from_below) like.material.alpha *= 0.3F;
    if (!has_mirror && !is_transparent && geom.reflectance > 0 &&
        (geom.type == mjGEOM_PLANE || geom.type == mjGEOM_BOX)) {
      has_mirror = true;
      like.material.is_mirror = wanted.effects && height(stage.view.eye) >= 0;
      if (like.material.is_mirror) stage.mirror = {height, geom.reflectance};
    }

    if (is_transparent) {
      const float distance = Length(pose({})) - BoundingRadius(geom);
      panes.push_back({geom.type == mjGEOM_PLANE ? 1e10F : Clamp(distance, -1e10F, 1e10F), {}});
    }
    Instances& list = is_transparent ? panes.back().instances : stage.opaque;
    const std::size_t first = stage.instances.size();
    GeomShaper(scene, library, stage, wanted.color).Add(geom, like);
    for (std::size_t k = first; k < stage.instances.size(); ++k)
      list.push_back(&stage.instances[k]);
  }
}

Instance& AddBackdrop(const Mesh& mesh, Stage& stage) {
  Instance& backdrop = stage.instances.emplace_back();
  backdrop.mesh = &mesh;
  backdrop.sides = Sides::kBack;
  backdrop.is_backdrop = true;
  backdrop.material.is_lit = false;
  return backdrop;
}

// Over the first endless plane.
void AddHaze(const mjvScene& scene, float radius, Library& library, Stage& stage) {
  const mjvGeom* begin = scene.geoms;
  const mjvGeom* floor = std::find_if(begin, begin + scene.ngeom, [](const mjvGeom& geom) {
    return geom.type == mjGEOM_PLANE && geom.size[0] == 0 && geom.size[1] == 0;
  });
  if (floor == begin + scene.ngeom) return;
  Affine axes = PoseOf(*floor, scene);
  const float height = HeightAbove(axes, 0)(stage.view.eye);
  if (height < 0) return;
  axes.x.offset = axes.y.offset = axes.z.offset = 0;
  Instance& haze = AddBackdrop(library.GetMesh(Shape::kHaze, 0, false), stage);
  haze.pose = axes * Stretch({radius, radius, height}, {0, 0, -height});
  haze.material.color = ToVec3(library.model().vis.rgba.haze);
  haze.material.fades = true;
  stage.transparent.push_back(&haze);
}

// The first skybox, on a cylinder about the camera that just stays within the far plane.
void AddSky(const mjvScene& scene, Library& library, Stage& stage) {
  const mjModel& model = library.model();
  const int* begin = model.tex_type;
  const int* type = std::find(begin, begin + model.ntex, mjTEXTURE_SKYBOX);
  if (type == begin + model.ntex) return;
  const float radius = 0.7F * stage.view.far;
  Instance& sky = AddBackdrop(library.GetMesh(Shape::kCylinder, 0, false), stage);
  sky.pose = Stretch({radius, radius, radius});
  sky.material.texture = TextureOf(static_cast<int>(type - begin), library, stage.omissions);
  sky.material.mapping = {{{1, 0, 0}}, {{0, 0, 1}}, {{0, -1, 0}}};  // A cube's y is up.
  stage.opaque.push_back(&sky);
  if (scene.flags[mjRND_HAZE]) AddHaze(scene, radius, library, stage);
}

void AddLights(const mjvScene& scene, const mjModel& model, bool shadows, Stage& stage) {
  for (int i = 0; i < scene.nlight; ++i) {
    const mjvLight& source = scene.lights[i];
    if (source.type != mjLIGHT_DIRECTIONAL && source.type != mjLIGHT_SPOT) {
      stage.omissions.insert("point and image lights (as with OpenGL); use spot or directional");
      continue;
    }
    if (i >= kMostLights) {
      stage.omissions.insert("lights after the eighth, counting the headlight (as with OpenGL)");
      continue;
    }
    Light& light = stage.lights.emplace_back();
    light.is_directional = source.type == mjLIGHT_DIRECTIONAL;
    light.position = ToVec3(source.pos) - ToVec3(scene.camera[0].pos);
    light.direction = Unit(ToVec3(source.dir));
    light.ambient = ToVec3(source.ambient);
    light.diffuse = ToVec3(source.diffuse);
    light.specular = ToVec3(source.specular);
    light.attenuation = ToVec3(source.attenuation);
    if (source.cutoff <= 90) light.least_cosine = std::cos(source.cutoff * float{mjPI / 180});
    light.exponent = Clamp(source.exponent, 0, 128);
    if (shadows && source.castshadow && model.vis.quality.shadowsize > 2) {
      light.shadow = LightView(source, model, scene.camera[0]);
    }
  }
  if (stage.lights.empty()) {  // Then MuJoCo lights everything dimly.
    Light& glow = stage.lights.emplace_back();
    glow.is_directional = true;
    glow.ambient = {0.3F, 0.3F, 0.3F};
  }
}

}  // namespace

Stage MakeStage(const mjvScene& scene, Library& library, const Wanted& wanted) {
  const mjModel& model = library.model();
  Stage stage;
  stage.view = CameraView(scene.camera[0], wanted.width, wanted.height);
  std::vector<Pane> panes;
  AddGeoms(scene, library, wanted, stage, panes);
  if (!wanted.color) return stage;
  if (scene.flags[mjRND_SKYBOX]) AddSky(scene, library, stage);
  AddPanes(std::move(panes), stage.transparent);
  AddLights(scene, model, wanted.effects, stage);
  if (scene.flags[mjRND_FOG]) {
    const auto extent = static_cast<float>(model.stat.extent);
    stage.fog = {ToVec3(model.vis.rgba.fog), extent * model.vis.map.fogstart,
                 extent * model.vis.map.fogend};
  }
  return stage;
}

}  // namespace mujoco_ros::cpu
