#include "assets.h"

#include <cstddef>
#include <cstring>

namespace mujoco_ros {
namespace {

template <typename T>
bool Differ(const T* before, const T* after, std::ptrdiff_t start, std::ptrdiff_t count) {
  return count > 0 && std::memcmp(before + start, after + start, count * sizeof(T)) != 0;
}

}  // namespace

bool TextureDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id) {
  const std::ptrdiff_t texels = static_cast<std::ptrdiff_t>(a->tex_width[id]) * a->tex_height[id];
  return Differ(a->tex_data, b->tex_data, a->tex_adr[id], texels * a->tex_nchannel[id]);
}

bool HeightFieldDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id) {
  const std::ptrdiff_t cells = static_cast<std::ptrdiff_t>(a->hfield_nrow[id]) * a->hfield_ncol[id];
  return Differ(a->hfield_data, b->hfield_data, a->hfield_adr[id], cells) ||
         Differ(a->hfield_size, b->hfield_size, 4 * id, 4);
}

bool MeshDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id) {
  return Differ(a->mesh_vert, b->mesh_vert, 3L * a->mesh_vertadr[id], 3L * a->mesh_vertnum[id]);
}

bool NeedsNewContext(const mjModel* before, const mjModel* after) {
  for (std::ptrdiff_t id = 0; id < before->ngeom; ++id) {
    const bool plane = before->geom_type[id] == mjGEOM_PLANE;
    if (plane != (after->geom_type[id] == mjGEOM_PLANE)) return true;
    if (plane && (Differ(before->geom_size, after->geom_size, 3 * id, 3) ||
                  before->geom_matid[id] != after->geom_matid[id])) {
      return true;
    }
  }
  return Differ(&before->vis, &after->vis, 0, 1) || before->stat.extent != after->stat.extent;
}

bool AssetsDiffer(const mjModel* before, const mjModel* after) {
  return NeedsNewContext(before, after) ||
         Differ(before->tex_data, after->tex_data, 0, before->ntexdata) ||
         Differ(before->hfield_data, after->hfield_data, 0, before->nhfielddata) ||
         Differ(before->hfield_size, after->hfield_size, 0, 4 * before->nhfield) ||
         Differ(before->mesh_vert, after->mesh_vert, 0, 3 * before->nmeshvert);
}

void UploadChangedAssets(const mjModel* before, const mjModel* after, const mjrContext* context) {
  for (int id = 0; id < after->ntex; ++id) {
    if (TextureDiffers(before, after, id)) mjr_uploadTexture(after, context, id);
  }
  for (int id = 0; id < after->nhfield; ++id) {
    if (HeightFieldDiffers(before, after, id)) mjr_uploadHField(after, context, id);
  }
  for (int id = 0; id < after->nmesh; ++id) {
    if (MeshDiffers(before, after, id)) mjr_uploadMesh(after, context, id);
  }
}

}  // namespace mujoco_ros
