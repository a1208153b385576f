#include "materials.h"

namespace mujoco_ros::cpu {
namespace {

float OrOne(float value) { return value > 0 ? value : 1; }

bool HasCoordinates(const mjvGeom& geom) {
  return geom.texcoord != 0 ||
         (geom.type != mjGEOM_MESH && geom.type != mjGEOM_SDF && geom.type != mjGEOM_HFIELD &&
          geom.type != mjGEOM_FLEX && geom.type != mjGEOM_SKIN);
}

// With `texuniform`, a texture repeats by the metre, not by the geom.
void MapTexture(const mjvGeom& geom, Material& material) {
  if (material.texture->is_cube) {
    if (geom.texuniform) material.mapping = Stretch(ToVec3(geom.size));
    return;
  }
  const float width = OrOne(geom.size[0]);
  const float height = geom.type == mjGEOM_FLEX ? 1 : OrOne(geom.size[1]);
  const float x = geom.texuniform ? width : 1;
  const float y = geom.texuniform ? height : 1;
  material.has_coordinates = HasCoordinates(geom);
  if (material.has_coordinates) {
    const bool is_endless = geom.type == mjGEOM_PLANE && (geom.size[0] <= 0 || geom.size[1] <= 0);
    const float shift = is_endless ? -0.5F : 0;
    material.mapping =
        Stretch({x * OrOne(geom.texrepeat[0]), y * OrOne(geom.texrepeat[1]), 0}, {shift, shift, 0});
    return;
  }
  // Projected along z. An asset's corners are in metres already.
  const bool is_asset = geom.dataid >= 0;
  const float u = x * geom.texrepeat[0] / (is_asset ? width : 1);
  const float v = y * geom.texrepeat[1] / (is_asset ? height : 1);
  material.mapping = Stretch({u / 2, -v / 2, 0}, {-0.5F, -0.5F, 0});
}

}  // namespace

const Texture* TextureOf(int id, Library& library, std::set<std::string>& omissions) {
  const Texture& texture = library.GetTexture(id);
  if (!texture.levels.empty()) return &texture;
  const char* name = mj_id2name(&library.model(), mjOBJ_TEXTURE, id);
  omissions.insert("texture '" + (name != nullptr ? name : std::to_string(id)) +
                   "'; it needs RGB or RGBA pixels within the model, at most 65536 a side");
  return nullptr;
}

Material MaterialOf(const mjvGeom& geom, Library& library, std::set<std::string>& omissions) {
  Material material;
  material.color = ToVec3(geom.rgba);
  material.alpha = geom.rgba[3];
  material.emission = geom.emission;
  material.specular = geom.specular;
  material.shininess = Clamp(128 * geom.shininess, 0, 128);
  if (geom.matid >= 0 && geom.texid >= 0 && geom.texid < library.model().ntex) {
    material.texture = TextureOf(geom.texid, library, omissions);
  }
  if (material.texture != nullptr) MapTexture(geom, material);
  return material;
}

}  // namespace mujoco_ros::cpu
