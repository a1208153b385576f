#include "shadows.h"

#include <algorithm>

namespace mujoco_ros::cpu {
namespace {

// Its address stands for a page that nothing reaches.
constexpr float kEmptyPage = 0;

// MuJoCo draws its maps one texel in from each edge, and reads them as if it had not.
View Inset(View view) {
  const auto size = static_cast<float>(view.width);
  const Linear one = view.orthographic ? Linear{{}, 1} : view.project.z;
  view.project.x = (view.project.x * ((size - 2) / size)) + one;
  view.project.y = (view.project.y * ((size - 2) / size)) + one;
  return view;
}

// Most pages hold nothing but the floor, and then there is nothing for it to shade. At level 0,
// though, MuJoCo's inset lets a plane shade itself.
bool IsBareFloor(const ShadowMap& map, const Window& window,
                 const std::vector<const Patch*>& found) {
  const Patch& first = *found.front();
  const auto is_same = [&](const Patch* patch) { return patch->placed == first.placed; };
  return map.all_cast && window.scale < 1 && map.casters.placed(first).instance->is_plane &&
         std::all_of(found.begin(), found.end(), is_same);
}

}  // namespace

ShadowMap::ShadowMap(const View& view, const Instances& instances)
    : casters(Inset(view), instances, Purpose::kShadow) {
  for (const Instance* instance : instances) {
    if (instance->material.is_lit && !instance->casts_shadow) all_cast = false;
  }
  while ((kTileSize << last_level) < view.width) ++last_level;
  pages = std::vector<std::atomic<const float*>>(std::size_t{2} << (2 * last_level));
}

void ShadowReader::Begin(std::deque<ShadowMap>* maps) {
  maps_ = maps;
  used_ = 0;
}

const float* ShadowReader::Page(int index, int key) {
  ShadowMap& map = (*maps_)[index];
  const int side = 1 << map.last_level;
  const int level = key >> (2 * map.last_level);
  const int row = (key >> map.last_level) % side;
  const int column = key % side;
  const int first_row = (2 * side) - ((2 * side) >> level);
  std::atomic<const float*>& entry = map.pages[((first_row + row) * side) + column];
  const float* page = entry.load(std::memory_order_acquire);
  if (page == nullptr) {
    // Two threads may both draw it. They draw the same, so neither needs to wait.
    Window window;
    window.x = column * kTileSize;
    window.y = row * kTileSize;
    window.scale = 1 / static_cast<float>(1 << level);
    page = Draw(map, window);
    entry.store(page, std::memory_order_release);
  }
  return page == &kEmptyPage ? nullptr : page;
}

const float* ShadowReader::Draw(const ShadowMap& map, const Window& window) {
  if (!rasteriser_.Pick(map.casters, window)) return &kEmptyPage;
  if (IsBareFloor(map, window, rasteriser_.picked())) return &kEmptyPage;
  if (used_ == pool_.size()) pool_.emplace_back();
  float* page = pool_[used_++].nearness;
  rasteriser_.Draw({&map.casters, window, page, nullptr});
  return page;
}

}  // namespace mujoco_ros::cpu
