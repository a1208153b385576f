// What can be done with the samples of a triangle. `sample` is the index of a vector's first.

// Keeps the nearest triangle, with its id.
struct KeepNearest {
  static constexpr bool kSetsBack = false;
  static constexpr bool kKeepsOrder = false;
  float* stored;
  std::int32_t* ids;
  std::int32_t first_id;

  void Take(int triangle, int sample, Ints inside, Floats nearness) const {
    const Ints id = Splat(first_id + triangle);
    const Floats before = Load(stored + sample);
    const Ints id_before = LoadInts(ids + sample);
    const Floats offered = inside ? nearness : Splat(-INFINITY);
    const Ints tied = offered == before ? Max(id, id_before) : id_before;
    Store(ids + sample, offered > before ? id : tied);
    Store(stored + sample, Max(offered, before));
  }
};

// Keeps the nearest nearness alone.
struct CastShadow {
  static constexpr bool kSetsBack = true;
  static constexpr bool kKeepsOrder = false;
  float* stored;
  std::int32_t first_id;  // Unused.

  void Take(int /*triangle*/, int sample, Ints inside, Floats nearness) const {
    const Floats before = Load(stored + sample);
    Store(stored + sample, inside ? Max(nearness, before) : before);
  }
};

// Lists what is not hidden.
template <int kSamples>
struct ListFragments {
  static constexpr bool kSetsBack = false;
  static constexpr bool kKeepsOrder = true;
  const float* stored;
  Coverage* coverage;
  std::uint32_t first_triangle;

  void Take(int triangle, int sample, Ints inside, Floats nearness) const {
    unsigned bits = Bits(inside & (nearness >= Load(stored + sample)));
    if (bits == 0) return;
    std::vector<std::uint32_t>& triangles = coverage->triangles;
    if (triangles.empty() || triangles.back() != first_triangle + triangle) {
      triangles.push_back(first_triangle + triangle);
    }
    const auto slot = static_cast<Fragment>(triangles.size() - 1) << kSlotShift;
    bits <<= sample % kSamples;  // A vector may be narrower than a pixel.
    for (Fragment pixel = sample / kSamples; bits != 0; ++pixel, bits >>= kSamples) {
      const unsigned covered = kSamples == 1 ? (bits & 1) * kAllSamples : bits & kAllSamples;
      if (covered != 0) coverage->fragments.push_back(slot | (covered << kCoverageShift) | pixel);
    }
  }
};
