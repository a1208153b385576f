// Turns what was drawn into the values of the depth and the label plane.

inline void ToMetres(const Target& target) {
  const bool orthographic = target.layer->view().orthographic;
  for (int i = 0; i < kTilePixels; i += kLanes) {
    const Floats nearness = Load(target.nearness + i);
    const Floats metres = orthographic ? -nearness : 1 / nearness;
    Store(target.nearness + i, LoadInts(target.ids + i) != 0 ? metres : Splat(INFINITY));
  }
}

inline void ToLabels(const Target& target, const std::uint32_t* labels) {
  static_assert(kClusterSize == 64);
  std::int32_t* ids = target.ids;
  for (int i = 0; i < kTilePixels; i += kLanes) {
    const Ints clusters = LoadInts(ids + i) >> 6;
    const int first = ids[i] >> 6;
    const bool is_one = Bits(clusters != first) == 0;
    Store(ids + i,
          is_one ? Splat(static_cast<int>(labels[first])) : AsInts(Gather(labels, clusters)));
  }
}
