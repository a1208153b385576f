// Each end of an exchange maps the memory at an address of its own, so ThreadSanitizer cannot see
// that the two share anything. Here two threads take turns on the same addresses.
#include "turn.h"

#include <gtest/gtest.h>

#include <thread>

namespace mujoco_ros::exchange {
namespace {

using namespace std::chrono_literals;

TEST(Turn, WhoeverSeesTheNumberSeesWhatWasWrittenBeforeIt) {
  constexpr std::uint32_t kTicks = 2000;
  Turn posted;
  Turn answered;
  std::uint32_t state = 0;
  std::uint32_t command = 0;
  std::thread manager([&] {
    for (std::uint32_t tick = 1; tick <= kTicks; ++tick) {
      if (posted.AwaitChange(tick - 1, 30s) != tick) return;
      command = state + 1;
      answered.Set(tick);
    }
  });
  std::uint32_t right = 0;
  for (std::uint32_t tick = 1; tick <= kTicks; ++tick) {
    state = 3 * tick;
    posted.Set(tick);
    if (answered.AwaitChange(tick - 1, 30s) != tick || command != state + 1) break;
    ++right;
  }
  manager.join();
  EXPECT_EQ(right, kTicks);
}

}  // namespace
}  // namespace mujoco_ros::exchange
