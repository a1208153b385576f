// Gives each fragment of a batch its colour.

// A vector of fragments. Their triangles follow each other in the table, so each lane can pick its
// own from one vector of it.
struct Fragments {
  Ints pixels;
  int first_triangle;
  Ints triangles;  // From that one.
  Floats second;   // The weights of the second and the third corner.
  Floats third;

  [[nodiscard]] Vectors Part(const Varying& varying, int k) const {
    return {Pick(varying.parts[k][0] + first_triangle, triangles),
            Pick(varying.parts[k][1] + first_triangle, triangles),
            Pick(varying.parts[k][2] + first_triangle, triangles)};
  }

  [[nodiscard]] Vectors Value(const Varying& varying) const {
    return Part(varying, 0) + (Part(varying, 1) * second) + (Part(varying, 2) * third);
  }
};

// A colour, from 0 to 1 in each channel.
struct Colors {
  Vectors rgb;
  Floats alpha;
};

inline Colors ToColors(const Texels& texels) {
  const auto red_blue = reinterpret_cast<Ints>(texels.red_blue);
  const auto green_alpha = reinterpret_cast<Ints>(texels.green_alpha);
  const Vectors bytes{ToFloats(red_blue & 255), ToFloats(green_alpha & 255),
                      ToFloats(red_blue >> 16)};
  return {bytes * Splat(1.0F / 255), ToFloats(green_alpha >> 16) * (1.0F / 255)};
}

inline Ints ToByte(Floats value) { return Truncate((Within(value, 0, 1) * 255) + 0.5F); }

class Shader {
 public:
  Shader(const Setting& setting, const Batch& batch)
      : setting_(setting), batch_(batch), material_(batch.placed->instance->material) {
    FillTable(setting, batch, table_);
    for (const Light& light : setting.stage->lights) {
      if (setting.shadows == nullptr || !material_.is_lit || !light.shadow) continue;
      const float ratio = setting.view->PixelSize() / light.shadow->PixelSize();
      lookups_[lookup_count_] = {&*light.shadow, lookup_count_, ratio};
      ++lookup_count_;
    }
  }

  // Of the fragments from `first` on.
  [[nodiscard]] Ints Shade(int first) const {
    Fragments fragments = Take(first);
    const Colors surface = Locate(fragments);
    Vectors light = Saturate(fragments.Value(table_.color));
    Floats distance{};
    if (lookup_count_ > 0 || setting_.stage->fog) {
      const Vectors position = fragments.Value(table_.position);
      distance = Apply(setting_.view->project.z, position);
      light = light + Unshadowed(fragments, position, distance, surface.alpha);
    }
    Vectors rgb{light.x * surface.rgb.x, light.y * surface.rgb.y, light.z * surface.rgb.z};
    if (const auto& fog = setting_.stage->fog) {
      const Floats clear = Within((fog->end - distance) / (fog->end - fog->start), 0, 1);
      rgb = (rgb * clear) + (Splat(fog->color) * (1 - clear));
    }
    if (material_.is_mirror && setting_.reflection != nullptr) rgb = rgb + Reflected(fragments);
    const auto alpha = reinterpret_cast<Words>(ToByte(surface.alpha * material_.alpha));
    return ToByte(rgb.x) | (ToByte(rgb.y) << 8) | (ToByte(rgb.z) << 16) |
           reinterpret_cast<Ints>(alpha << 24);
  }

 private:
  // Lanes beyond the batch's end repeat its last fragment.
  [[nodiscard]] Fragments Take(int first) const {
    Ints packed;
    if (first + kLanes <= batch_.fragment_count) {
      packed = LoadInts(batch_.fragments + first);
    } else {
      const Ints index = Min(LaneNumbers() + first, Splat(batch_.fragment_count - 1));
      packed = AsInts(Gather(batch_.fragments, index));
    }
    const int slot = static_cast<int>(batch_.fragments[first] >> kSlotShift);
    return {packed & (kTilePixels - 1), slot - batch_.first_slot, (packed >> kSlotShift) - slot,
            Floats{}, Floats{}};
  }

  // Sets the weights for the pixels' centres, and returns what the texture has there.
  Colors Locate(Fragments& fragments) const {
    const int shift = BlockShift(setting_.window.samples);
    const int within = (1 << shift) - 1;
    const Ints pixels = fragments.pixels;
    const Ints x = ((pixels >> shift) & (kTileSize - 1 - within)) | (pixels & within);
    const Ints y = ((pixels >> 6) & ~within) | ((pixels >> shift) & within);
    const Vectors centre{ToFloats(x) + 0.5F, ToFloats(y) + 0.5F, Splat(1.0F)};
    const Vectors whole = fragments.Part(table_.weights, 0);
    const Vectors second = fragments.Part(table_.weights, 1);
    const Vectors third = fragments.Part(table_.weights, 2);
    const Floats scale = 1 / Dot(whole, centre);
    fragments.second = Dot(second, centre) * scale;
    fragments.third = Dot(third, centre) * scale;

    Colors surface{Splat(Vec3{1, 1, 1}), Splat(1.0F)};
    if (material_.fades) surface.alpha = fragments.Value(table_.coordinates).y;
    if (material_.texture == nullptr) return surface;
    const Vectors to_second = fragments.Part(table_.coordinates, 1);
    const Vectors to_third = fragments.Part(table_.coordinates, 2);
    const Vectors offset = (to_second * fragments.second) + (to_third * fragments.third);
    const Vectors at = fragments.Part(table_.coordinates, 0) + offset;
    const Vectors by[2] = {
        ((to_second * second.x) + (to_third * third.x) - (offset * whole.x)) * scale,
        ((to_second * second.y) + (to_third * third.y) - (offset * whole.y)) * scale};
    const Texture& texture = *material_.texture;
    return ToColors(texture.is_cube ? ReadCube(texture, at, by) : ReadFlat(texture, at, by));
  }

  // What the lights with shadows add. MuJoCo leaves them out where a texture is not opaque.
  [[nodiscard]] Vectors Unshadowed(const Fragments& fragments, const Vectors& position,
                                   Floats distance, Floats alpha) const {
    if (setting_.view->orthographic) distance = Splat(1.0F);
    Vectors sum{};
    for (int i = 0; i < lookup_count_; ++i) {
      const Vectors added = Saturate(fragments.Value(table_.shadowed[i]));
      const Ints wanted = Min(added.x + added.y + added.z, alpha - 0.99F) > 0;
      const Ints lit =
          wanted & ~InShadow(lookups_[i], *setting_.shadows, position, distance, wanted);
      sum = sum + (added * (lit ? Splat(1.0F) : Floats{}));
    }
    return sum;
  }

  [[nodiscard]] Vectors Reflected(const Fragments& fragments) const {
    const Ints image = AsInts(Gather(setting_.reflection, fragments.pixels));
    const Floats upward = Pick(table_.reflects + fragments.first_triangle, fragments.triangles);
    return ToColors(Widen(reinterpret_cast<Words>(upward > 0.5F ? image : Ints{}))).rgb;
  }

  const Setting& setting_;
  const Batch& batch_;
  const Material& material_;
  ShadowLookup lookups_[kMostLights];
  int lookup_count_ = 0;
  TriangleTable table_;
};

inline void Shade(const Setting& setting, const Batch& batch, Rgba* colors) {
  const Shader shader(setting, batch);
  for (int first = 0; first < batch.fragment_count; first += kLanes) {
    Store(colors + first, shader.Shade(first));
  }
}
