#pragma once

#include <mujoco/mujoco.h>

#include <cstddef>

// The parts of a model that a painter keeps, and so are not in a snapshot.
// Both models in each call are versions of one compiled model.
namespace mujoco_ros {

bool TextureDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id);
bool HeightFieldDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id);
bool MeshDiffers(const mjModel* a, const mjModel* b, std::ptrdiff_t id);
bool AssetsDiffer(const mjModel* before, const mjModel* after);

// True when the difference cannot be uploaded, and the context has to be made again.
bool NeedsNewContext(const mjModel* before, const mjModel* after);

void UploadChangedAssets(const mjModel* before, const mjModel* after, const mjrContext* context);

}  // namespace mujoco_ros
