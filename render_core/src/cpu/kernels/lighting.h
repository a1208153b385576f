// OpenGL's fixed lighting, at the corners of triangles.

struct Spot {
  Vectors position;
  Vectors normal;  // These two have unit length.
  Vectors to_eye;
};

inline Vec3 Tint(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

// What one light adds. `color` stands for the material's own.
inline Vectors Shine(const Light& light, const Material& material, Vec3 color, const Spot& spot) {
  Vectors to_light = Splat(-light.direction);
  Floats strength = Splat(1.0F);
  if (!light.is_directional) {
    const Vectors way = Splat(light.position) - spot.position;
    const Floats distance = Sqrt(Dot(way, way));
    const Vec3 falloff = light.attenuation;
    strength = 1 / (falloff.x + (distance * (falloff.y + (distance * falloff.z))));
    const Vectors against = to_light;
    to_light = way * (1 / distance);
    if (light.least_cosine > -1) {
      const Floats cosine = Dot(to_light, against);
      strength = cosine >= light.least_cosine ? strength * Power(cosine, light.exponent) : Floats{};
    }
  }
  const Floats facing = Max(Dot(spot.normal, to_light), Floats{});
  Vectors sum = Splat(Tint(light.ambient, color)) + (Splat(Tint(light.diffuse, color)) * facing);
  const Vec3 gloss = light.specular * material.specular;
  if (gloss.x != 0 || gloss.y != 0 || gloss.z != 0) {
    const Floats aim = Dot(spot.normal, Unit(to_light + spot.to_eye));
    sum = sum + (Splat(gloss) * (facing > 0 ? Power(aim, material.shininess) : Floats{}));
  }
  return sum * strength;
}
