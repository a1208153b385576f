// Lights the corners of a batch's triangles, and keeps all that varies across them in a table.

// A value for each triangle. A vector may be read from any of them on.
using Column = float[Batch::kMostTriangles + kLanes];

// Values at the first corner, and how they differ at the other two.
struct Varying {
  Column parts[3][3];

  void Set(int first, const Vectors (&values)[3]) {
    for (int k = 0; k < 3; ++k) {
      Store(parts[k][0] + first, values[k].x);
      Store(parts[k][1] + first, values[k].y);
      Store(parts[k][2] + first, values[k].z);
    }
  }

  void SetCorners(int first, const Vectors (&corners)[3]) {
    Set(first, {corners[0], corners[1] - corners[0], corners[2] - corners[0]});
  }
};

struct TriangleTable {
  // With p = (x, y, 1) in the tile, a point's weights for the second and the third corner are
  // `parts[1] . p` and `parts[2] . p`, each over `parts[0] . p`.
  Varying weights;
  Varying position;
  Varying coordinates;
  Varying color;                  // Of all lights that no shadow can take away.
  Varying shadowed[kMostLights];  // Of each other light.
  Column reflects;
};

// A vector of triangles, in their mesh's frame.
struct Corners {
  Vectors positions[3];
  Vectors normals[3];
  Vectors coordinates[3];
};

inline void LoadCorners(const Batch& batch, int first, Corners& out) {
  const Mesh& mesh = *batch.placed->mesh;
  const Ints slots = Min(LaneNumbers() + first, Splat(batch.triangle_count - 1));
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t index = batch.triangles[slots[lane]];
    const Cluster& cluster = mesh.clusters[index / kClusterSize];
    const Finish& finish = mesh.finishes[index];
    for (int k = 0; k < 3; ++k) {
      out.positions[k].x[lane] = cluster.positions[k][0][index % kClusterSize];
      out.positions[k].y[lane] = cluster.positions[k][1][index % kClusterSize];
      out.positions[k].z[lane] = cluster.positions[k][2][index % kClusterSize];
      out.normals[k].x[lane] = finish.normals[k].x;
      out.normals[k].y[lane] = finish.normals[k].y;
      out.normals[k].z[lane] = finish.normals[k].z;
      out.coordinates[k].x[lane] = finish.u[k];
      out.coordinates[k].y[lane] = finish.v[k];
    }
  }
  for (Vectors& coordinates : out.coordinates) coordinates.z = Floats{};
}

// This works from the edges, which keeps a tiny triangle exact, and needs no clipping.
inline void SetWeights(const Setting& setting, const Placed& placed, const Vectors (&positions)[3],
                       int first, Varying& out) {
  Affine project = InWindow(placed.project, setting.window, setting.view->orthographic);
  if (setting.view->orthographic) project.z = {{}, 1};
  const Vectors origin = Apply(project, positions[0]);
  const Vectors second = Turn(project, positions[1] - positions[0]);
  const Vectors third = Turn(project, positions[2] - positions[0]);
  out.Set(first, {Cross(second, third), Cross(third, origin), Cross(origin, second)});
}

// As in MuJoCo, a light with a shadow is limited to full brightness on its own, and then added.
inline void SetColors(const Setting& setting, const Instance& instance, const Spot (&spots)[3],
                      int first, TriangleTable& table) {
  const Material& material = instance.material;
  const Vec3 color = material.color * setting.brightness;
  Vectors sums[3];
  for (Vectors& sum : sums) sum = Splat(material.is_lit ? color * material.emission : color);
  Varying* shadowed = table.shadowed;
  for (const Light& light : setting.stage->lights) {
    if (!material.is_lit) break;
    const bool is_apart = setting.shadows != nullptr && light.shadow;
    Vectors added[3];
    for (int k = 0; k < 3; ++k) {
      added[k] = Shine(light, material, color, spots[k]);
      if (is_apart) {
        added[k] = Saturate(added[k]);
      } else {
        sums[k] = sums[k] + added[k];
      }
    }
    if (is_apart) (shadowed++)->SetCorners(first, added);
  }
  table.color.SetCorners(first, {Saturate(sums[0]), Saturate(sums[1]), Saturate(sums[2])});
}

inline void FillTable(const Setting& setting, const Batch& batch, TriangleTable& table) {
  const Instance& instance = *batch.placed->instance;
  const Material& material = instance.material;
  const Affine turn_normal = ForNormals(instance.pose);
  for (int first = 0; first < batch.triangle_count; first += kLanes) {
    Corners corners;
    LoadCorners(batch, first, corners);
    SetWeights(setting, *batch.placed, corners.positions, first, table.weights);
    Spot spots[3];
    Vectors mapped[3];
    for (int k = 0; k < 3; ++k) {
      spots[k].position = Apply(instance.pose, corners.positions[k]);
      spots[k].normal = Unit(Turn(turn_normal, corners.normals[k]));
      spots[k].to_eye = Unit(Splat(setting.view->eye) - spots[k].position);
      const bool has_own = material.has_coordinates || material.fades;
      mapped[k] = Apply(material.mapping, has_own ? corners.coordinates[k] : corners.positions[k]);
    }
    table.position.SetCorners(first, {spots[0].position, spots[1].position, spots[2].position});
    table.coordinates.SetCorners(first, mapped);
    Store(table.reflects + first, corners.normals[0].z);
    SetColors(setting, instance, spots, first, table);
  }
}
