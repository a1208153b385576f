#include "../src/cpu/cpu_painter.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "random_scene.h"

namespace mujoco_ros::cpu {
namespace {

// For a longer hunt, set RANDOM_SCENES.
unsigned SceneCount() {
  const char* count = std::getenv("RANDOM_SCENES");
  return count != nullptr ? std::stoul(count) : 12;
}

// Every instruction set on three threads must give the bytes of the plain one on one thread.
std::vector<std::uint8_t> PaintInEveryWay(RandomScene& scene) {
  const std::vector<const Kernels*> usable = UsableKernels();
  CpuPainter plain(*usable.front(), 1);
  std::vector<std::uint8_t> expected = scene.PaintWith(plain);
  EXPECT_FALSE(expected.empty());
  for (const Kernels* kernels : usable) {
    if (kernels == usable.front() && usable.size() > 1) continue;
    CpuPainter painter(*kernels, 3);
    EXPECT_TRUE(scene.PaintWith(painter) == expected) << kernels->name;
  }
  return expected;
}

TEST(CpuPainter, ThePictureDependsOnNeitherInstructionsNorThreads) {
  std::set<std::uint8_t> values;
  for (unsigned seed = 0; seed < SceneCount(); ++seed) {
    SCOPED_TRACE(seed);
    RandomScene scene(seed);
    const std::vector<std::uint8_t> planes = PaintInEveryWay(scene);
    values.insert(planes.begin(), planes.begin() + scene.job().layout.PlaneBytes(kRgb));
  }
  EXPECT_GT(values.size(), 200U);
}

TEST(CpuPainter, NoValueLeadsOutOfBounds) {
  for (unsigned seed = 0; seed < SceneCount(); ++seed) {
    SCOPED_TRACE(seed);
    RandomScene scene(seed);
    scene.Spoil();
    PaintInEveryWay(scene);
  }
}

TEST(CpuPainter, APictureOwesNothingToThoseBefore) {
  CpuPainter painter(*UsableKernels().back(), 2);
  RandomScene scene(1);
  const std::vector<std::uint8_t> first = scene.PaintWith(painter);
  EXPECT_FALSE(RandomScene(2).PaintWith(painter) == first);
  EXPECT_TRUE(scene.PaintWith(painter) == first);
}

}  // namespace
}  // namespace mujoco_ros::cpu
