// Draws a cluster into a tile.

inline constexpr unsigned kAllLanes = (1U << kLanes) - 1;

// Like `Placed::project`, but in a window's pixels and from its corner.
inline Affine InWindow(const Affine& project, const Window& window, bool orthographic) {
  const Linear one = orthographic ? Linear{{}, 1} : project.z;
  return {(project.x * window.scale) - (one * static_cast<float>(window.x)),
          (project.y * window.scale) - (one * static_cast<float>(window.y)), project.z};
}

inline bool LeavesGuard(const Rect& rect, const Window& window) {
  const float longest = std::max(rect.right - rect.left, rect.bottom - rect.top);
  return !(longest * window.scale < kGuard - (2 * kTileSize));
}

// Whether all samples within the patch's bounds hold something nearer.
template <int kSamples>
bool IsHidden(const Target& target, const Patch& patch) {
  using Layout = BlockLayout<kSamples>;
  const Window& window = target.window;
  const auto x = static_cast<float>(window.x);
  const auto y = static_cast<float>(window.y);
  const auto last_x = static_cast<float>(window.width - 1);
  const auto last_y = static_cast<float>(window.height - 1);
  const Rect& rect = patch.rect;
  const int left = static_cast<int>(Clamp((rect.left * window.scale) - x, 0, last_x));
  const int right = static_cast<int>(Clamp((rect.right * window.scale) - x, 0, last_x));
  const int top = static_cast<int>(Clamp((rect.top * window.scale) - y, 0, last_y));
  const int bottom = static_cast<int>(Clamp((rect.bottom * window.scale) - y, 0, last_y));
  const int begin = left / Layout::kSide * kBlockSamples;
  const int end = ((right / Layout::kSide) + 1) * kBlockSamples;
  for (std::ptrdiff_t row = top / Layout::kSide; row <= bottom / Layout::kSide; ++row) {
    const float* stored = target.nearness + (row * Layout::kPerRow * kBlockSamples);
    Floats farthest = Splat(INFINITY);
    for (int i = begin; i < end; i += kLanes) farthest = Min(farthest, Load(stored + i));
    if (Bits(farthest <= patch.nearness) != 0) return false;
  }
  return true;
}

template <int kSamples, typename Sink>
[[gnu::noinline]] void FillAll(const Vectors (&screen)[3], unsigned lanes, const Window& window,
                               float winding, int first, const Sink sink) {
  Prepared prepared;
  lanes = Prepare<kSamples>(screen, lanes, window, winding, Sink::kSetsBack, prepared);
  if (lanes != 0) Fill<kSamples>(prepared, lanes, first, sink);
}

// The lanes whose triangle lies wholly beyond one side of the tile, the near plane or `clip`.
inline unsigned Outside(const Vectors (&projected)[3], const Floats (&clip)[3], const View& view) {
  unsigned beyond[6] = {kAllLanes, kAllLanes, kAllLanes, kAllLanes, kAllLanes, kAllLanes};
  for (int k = 0; k < 3; ++k) {
    const Vectors& corner = projected[k];
    const Floats one = view.orthographic ? Splat(1.0F) : corner.z;
    beyond[0] &= Bits(corner.x < -one);
    beyond[1] &= Bits(corner.y < -one);
    beyond[2] &= Bits(corner.x > one * float{kTileSize + 1});
    beyond[3] &= Bits(corner.y > one * float{kTileSize + 1});
    beyond[4] &= Bits(corner.z < view.near);
    beyond[5] &= Bits(clip[k] < 0);
  }
  return beyond[0] | beyond[1] | beyond[2] | beyond[3] | beyond[4] | beyond[5];
}

template <int kSamples, typename Sink>
[[gnu::noinline]] void FillClipped(const Vectors (&projected)[3], const Floats (&clip)[3], int lane,
                                   const Target& target, float winding, int triangle,
                                   const Sink& sink) {
  const View& view = target.layer->view();
  ClipCorner corners[3];
  for (int k = 0; k < 3; ++k) {
    corners[k] = {{projected[k].x[lane], projected[k].y[lane], projected[k].z[lane]},
                  clip[k][lane]};
  }
  const Polygon polygon = ClipTriangle(corners, view);
  for (int k = 2; k < polygon.count; ++k) {
    const Vectors screen[3] = {ToScreen(Splat(polygon.corners[0]), view.orthographic),
                               ToScreen(Splat(polygon.corners[k - 1]), view.orthographic),
                               ToScreen(Splat(polygon.corners[k]), view.orthographic)};
    FillAll<kSamples>(screen, 1, target.window, winding, triangle, sink);
  }
}

template <int kSamples, typename Sink>
void DrawCluster(const Target& target, const Patch& patch, const Sink& sink) {
  const View& view = target.layer->view();
  const Placed& placed = target.layer->placed(patch);
  const Affine project = InWindow(placed.project, target.window, view.orthographic);
  const Cluster& cluster = placed.mesh->clusters[patch.cluster];
  const std::size_t rest =
      placed.mesh->finishes.size() - (std::size_t{patch.cluster} * kClusterSize);
  const int count = rest < kClusterSize ? static_cast<int>(rest) : kClusterSize;
  const bool may_cut = patch.is_cut || LeavesGuard(patch.rect, target.window);
  for (int first = 0; first < count; first += kLanes) {
    Vectors projected[3];
    Vectors screen[3];
    Floats clip[3]{};
    unsigned whole = kAllLanes;  // Those that need no clipping.
    for (int k = 0; k < 3; ++k) {
      const auto& axes = cluster.positions[k];
      const Vectors position{Load(axes[0] + first), Load(axes[1] + first), Load(axes[2] + first)};
      projected[k] = Apply(project, position);
      screen[k] = ToScreen(projected[k], view.orthographic);
      if (!may_cut) continue;
      clip[k] = Apply(placed.clip, position);
      const Floats guarded = kGuard - Max(Abs(screen[k].x), Abs(screen[k].y));
      whole &= Bits(Min(Min(projected[k].z - view.near, clip[k]), guarded) >= 0);
    }
    const unsigned present = count - first < kLanes ? (1U << (count - first)) - 1 : kAllLanes;
    whole &= present;
    unsigned cut = whole == present ? 0 : present & ~whole & ~Outside(projected, clip, view);
    // In their order, which counts where they are blended.
    for (; cut != 0; cut &= cut - 1) {
      const int lane = FirstLane(cut);
      const unsigned earlier = whole & ((1U << lane) - 1);
      if (earlier != 0)
        FillAll<kSamples>(screen, earlier, target.window, placed.winding, first, sink);
      whole &= ~earlier;
      FillClipped<kSamples>(projected, clip, lane, target, placed.winding, first + lane, sink);
    }
    if (whole != 0) FillAll<kSamples>(screen, whole, target.window, placed.winding, first, sink);
  }
}

// Meshes are far larger than the caches, so each cluster is fetched while the one before is drawn.
template <int kSamples>
const Visit* FetchNext(const Target& target, const Visit* visit, const Visit* end) {
  while (visit != end && IsHidden<kSamples>(target, *visit->patch)) ++visit;
  if (visit == end) return end;
  const Patch& patch = *visit->patch;
  const Cluster* cluster = &target.layer->placed(patch).mesh->clusters[patch.cluster];
  for (std::size_t byte = 0; byte < sizeof(Cluster); byte += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(cluster) + byte);
  }
  return visit;
}

template <int kSamples, typename Sink>
void DrawAll(const Target& target, const std::vector<Visit>& visits, Sink sink) {
  const Visit* end = visits.data() + visits.size();
  for (const Visit* visit = visits.data(); visit != end;) {
    const Visit* next = FetchNext<kSamples>(target, visit + 1, end);
    sink.first_id = visit->first_id;
    DrawCluster<kSamples>(target, *visit->patch, sink);
    visit = next;
  }
}

inline void Draw(const Target& target, const std::vector<Visit>& visits) {
  const KeepNearest sink{target.nearness, target.ids, 0};
  if (target.ids == nullptr) {
    DrawAll<1>(target, visits, CastShadow{target.nearness, 0});
  } else if (target.window.samples == 1) {
    DrawAll<1>(target, visits, sink);
  } else {
    DrawAll<4>(target, visits, sink);
  }
}

inline void Cover(const Target& target, const Patch& patch, Coverage& coverage) {
  const std::uint32_t first = patch.cluster * kClusterSize;
  if (target.window.samples == 1) {
    if (IsHidden<1>(target, patch)) return;
    DrawCluster<1>(target, patch, ListFragments<1>{target.nearness, &coverage, first});
  } else {
    if (IsHidden<4>(target, patch)) return;
    DrawCluster<4>(target, patch, ListFragments<4>{target.nearness, &coverage, first});
  }
}
