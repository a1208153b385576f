#include "canvas.h"

namespace mujoco_ros::cpu {
namespace {

using Four = std::uint32_t __attribute__((vector_size(16)));
using Channels = std::uint16_t __attribute__((vector_size(16)));  // Every other one of Four's.

constexpr std::uint32_t kEvenBytes = 0x00FF00FF;

Four Covered(Fragment fragment) {
  const Four bits = Four{1, 2, 4, 8} << kCoverageShift;
  return (bits & fragment) == bits;
}

Channels Even(Four colors) { return reinterpret_cast<Channels>(colors & kEvenBytes); }
Channels Odd(Four colors) { return Even(colors >> 8); }
Four Join(Channels even, Channels odd) { return reinterpret_cast<Four>(even | (odd << 8)); }

Channels Over(Channels above, Channels below, std::uint16_t alpha) {
  const Channels sum = (above * alpha) + (below * static_cast<std::uint16_t>(255 - alpha)) + 128;
  return (sum + (sum >> 8)) >> 8;  // Divides by 255.
}

// The sums of the four samples of each of four pixels.
Channels SumEach(Channels a, Channels b, Channels c, Channels d) {
  const auto pairs = [](Channels first, Channels second) {
    const auto x = reinterpret_cast<Four>(first);
    const auto y = reinterpret_cast<Four>(second);
    return reinterpret_cast<Channels>(Four{x[0], x[2], y[0], y[2]} + Four{x[1], x[3], y[1], y[3]});
  };
  return pairs(pairs(a, b), pairs(c, d));
}

}  // namespace

void Canvas::Store(const Fragment* fragments, const Rgba* colors, int count) {
  for (int i = 0; i < count; ++i) {
    Samples& samples = samples_[fragments[i] % kTilePixels];
    const Four covered = Covered(fragments[i]);
    samples = (samples & ~covered) | (colors[i] & covered);
  }
}

void Canvas::Blend(const Fragment* fragments, const Rgba* colors, int count) {
  for (int i = 0; i < count; ++i) {
    Samples& samples = samples_[fragments[i] % kTilePixels];
    const Four color = Four{} + colors[i];
    const auto alpha = static_cast<std::uint16_t>(colors[i] >> 24);
    const Four blended =
        Join(Over(Even(color), Even(samples), alpha), Over(Odd(color), Odd(samples), alpha));
    const Four covered = Covered(fragments[i]);
    samples = (samples & ~covered) | (blended & covered);
  }
}

void Canvas::Resolve(Rgba* pixels) const {
  for (int i = 0; i < kTilePixels; i += 4) {
    const Samples* four = &samples_[i];
    const Channels even = SumEach(Even(four[0]), Even(four[1]), Even(four[2]), Even(four[3]));
    const Channels odd = SumEach(Odd(four[0]), Odd(four[1]), Odd(four[2]), Odd(four[3]));
    const Four means = Join((even + 2) >> 2, (odd + 2) >> 2);
    __builtin_memcpy(pixels + i, &means, sizeof(means));
  }
}

}  // namespace mujoco_ros::cpu
