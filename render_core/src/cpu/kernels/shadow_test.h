// Looks points up in a shadow map.

// A shadow's texel is at most this many pixels wide, unless the model's own map is coarser.
inline constexpr float kWidestShadowTexel = 1.2F;

// Against rounding, as a share of the distance from the light.
inline constexpr float kShadowSlack = 2e-5F;

struct ShadowLookup {
  const View* light;
  int map;
  float texels_per_pixel;  // At level 0; in perspective, at a distance of 1 m from each.
};

// Which of the `wanted` points are in shadow. `distance` is from the camera; 1 if orthographic.
inline Ints InShadow(const ShadowLookup& lookup, ShadowReader& reader, const Vectors& position,
                     Floats distance, Ints wanted) {
  const View& light = *lookup.light;
  const Vectors projected = Apply(light.project, position);
  const Vectors seen = ToScreen(projected, light.orthographic);
  const auto size = static_cast<float>(light.width);
  // Its outermost texels are empty, so that shadows end with the map.
  const Floats margin = Min(Min(seen.x, seen.y) - 1, (size - 1) - Max(seen.x, seen.y));
  wanted &= Min(projected.z - light.near, margin) > 0;
  unsigned rest = Bits(wanted);
  if (rest == 0) return Ints{};

  const int last_level = reader.map(lookup.map).last_level;
  Floats texels = distance * (lookup.texels_per_pixel * kWidestShadowTexel);
  if (!light.orthographic) texels *= seen.z;
  const Ints level = Min(Max((AsInts(texels) >> 23) - 127, Ints{}), Splat(last_level));
  const Floats scale = AsFloats((127 - level) << 23);
  const Ints x = Truncate(Within(seen.x, 0, size - 1) * scale);
  const Ints y = Truncate(Within(seen.y, 0, size - 1) * scale);
  static_assert(kTileSize == 64);
  const Ints key = (((level << last_level) | (y >> 6)) << last_level) | (x >> 6);
  const Ints texel = ((y & 60) << 6) | ((x & 60) << 2) | ((y & 3) << 2) | (x & 3);
  const Floats own = Max(seen.z, Splat(light.Nearness(light.far))) + (Abs(seen.z) * kShadowSlack);
  Ints shadowed{};
  while (rest != 0) {
    const int each = key[FirstLane(rest)];
    const Ints on_page = key == each;
    rest &= ~Bits(on_page);
    if (const float* page = reader.Page(lookup.map, each)) {
      shadowed |= on_page & (Gather(page, texel) > own);
    }
  }
  return shadowed & wanted;
}
