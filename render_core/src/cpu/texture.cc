#include "texture.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mujoco_ros::cpu {
namespace {

// So that an index into all levels fits an int.
constexpr std::int64_t kMostTexels = 1 << 29;
constexpr int kLongestSide = 1 << 16;

// One face of one level.
struct Image {
  Rgba* texels;  // With the border.
  int width;
  int height;

  [[nodiscard]] Rgba& At(int x, int y) const { return texels[((y + 1L) * (width + 2)) + x + 1]; }
};

Image FaceOf(Texture& texture, int level, int face) {
  const int width = std::max(1, texture.width >> level);
  const int height = std::max(1, texture.height >> level);
  const std::ptrdiff_t start = texture.levels[level] + (face * (width + 2L) * (height + 2));
  return {texture.texels.data() + start, width, height};
}

void FillBorder(const Image& image, bool wraps) {
  const int right = image.width - 1;
  const int bottom = image.height - 1;
  for (int y = 0; y <= bottom; ++y) {
    image.At(-1, y) = image.At(wraps ? right : 0, y);
    image.At(right + 1, y) = image.At(wraps ? 0 : right, y);
  }
  for (int x = -1; x <= right + 1; ++x) {
    image.At(x, -1) = image.At(x, wraps ? bottom : 0);
    image.At(x, bottom + 1) = image.At(x, wraps ? 0 : bottom);
  }
}

// `weight` is that of `b`, of 256.
Rgba MixTexels(Rgba a, Rgba b, Rgba weight) {
  constexpr Rgba kEven = 0x00FF00FF;
  constexpr Rgba kHalf = 0x00800080;
  const Rgba even = ((a & kEven) * (256 - weight)) + ((b & kEven) * weight) + kHalf;
  const Rgba odd = (((a >> 8) & kEven) * (256 - weight)) + (((b >> 8) & kEven) * weight) + kHalf;
  return ((even >> 8) & kEven) | (odd & ~kEven);
}

// Each texel of `small` is `large` at its centre.
void Shrink(const Image& large, const Image& small) {
  const auto centre = [](int index, int from, int to) {
    return static_cast<int>((((256L * index) + 128) * from / to) - 128);
  };
  for (int y = 0; y < small.height; ++y) {
    const int row = centre(y, large.height, small.height);
    for (int x = 0; x < small.width; ++x) {
      const int column = centre(x, large.width, small.width);
      const Rgba* upper = &large.At(column / 256, row / 256);
      const Rgba* lower = &large.At(column / 256, (row / 256) + 1);
      small.At(x, y) = MixTexels(MixTexels(upper[0], upper[1], column % 256),
                                 MixTexels(lower[0], lower[1], column % 256), row % 256);
    }
  }
}

void Unpack(const mjtByte* source, int channels, bool is_srgb, const Image& image) {
  std::array<Rgba, 256> linear{};
  for (int i = 0; i < 256; ++i) {
    const double value = i / 255.0;
    const double decoded = value < 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    linear[i] = is_srgb ? std::lround(255 * decoded) : i;
  }
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, source += channels) {
      const Rgba alpha = channels == 4 ? source[3] : 255;
      image.At(x, y) =
          linear[source[0]] | (linear[source[1]] << 8) | (linear[source[2]] << 16) | (alpha << 24);
    }
  }
}

}  // namespace

Texture MakeTexture(const mjModel& model, std::ptrdiff_t id) {
  Texture texture;
  texture.is_cube = model.tex_type[id] != mjTEXTURE_2D;
  texture.width = model.tex_width[id];
  texture.height = texture.is_cube ? texture.width : model.tex_height[id];
  texture.faces = texture.height == model.tex_height[id] ? 1 : 6;
  const int channels = model.tex_nchannel[id];
  if (std::min(texture.width, texture.height) < 1 || (channels != 3 && channels != 4) ||
      std::max(texture.width, texture.height) > kLongestSide) {
    return texture;
  }
  const std::int64_t area = std::int64_t{texture.width} * texture.height;
  const std::int64_t start = model.tex_adr[id];
  if (area * texture.faces > kMostTexels || start < 0 ||
      start + (area * texture.faces * channels) > model.ntexdata) {
    return texture;
  }

  int size = 0;
  for (int level = 0; std::max(texture.width, texture.height) >> level > 0; ++level) {
    texture.levels.push_back(size);
    size += texture.faces * (std::max(1, texture.width >> level) + 2) *
            (std::max(1, texture.height >> level) + 2);
  }
  texture.texels.resize(size);
  const bool is_srgb = !texture.is_cube && model.tex_colorspace[id] == mjCOLORSPACE_SRGB;
  for (int face = 0; face < texture.faces; ++face) {
    Image image = FaceOf(texture, 0, face);
    Unpack(model.tex_data + start + (face * area * channels), channels, is_srgb, image);
    FillBorder(image, !texture.is_cube);
    for (int level = 1; level < static_cast<int>(texture.levels.size()); ++level) {
      const Image smaller = FaceOf(texture, level, face);
      Shrink(image, smaller);
      FillBorder(smaller, !texture.is_cube);
      image = smaller;
    }
  }
  return texture;
}

}  // namespace mujoco_ros::cpu
