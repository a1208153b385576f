#include "exchange.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <string>

namespace mujoco_ros::exchange {
namespace {

using namespace std::chrono_literals;

const Layout kLayout{{"elbow/position", "elbow/velocity"}, {"elbow"}, "<robot/>"};

TEST(Exchange, TheManagerGetsTheLayout) {
  const SimulatorEnd simulator(kLayout);
  const ManagerEnd manager(dup(simulator.descriptor()));
  EXPECT_EQ(manager.layout().states, kLayout.states);
  EXPECT_EQ(manager.layout().joints, kLayout.joints);
  EXPECT_EQ(manager.layout().description, kLayout.description);
  EXPECT_TRUE(std::isnan(simulator.commands()[2]));
}

TEST(Exchange, EachRequestIsTakenOnceAndAwaitedUntilItIsAnswered) {
  SimulatorEnd simulator(kLayout);
  ManagerEnd manager(dup(simulator.descriptor()));
  EXPECT_EQ(manager.Await(1ms), std::nullopt);
  simulator.Post(Request::kShow, 42);
  EXPECT_EQ(manager.Await(0ms), Request::kShow);
  EXPECT_EQ(manager.stamp_ns(), 42);
  EXPECT_EQ(manager.Await(1ms), std::nullopt);
  EXPECT_FALSE(simulator.Await(1ms));
  manager.Answer(250);
  EXPECT_TRUE(simulator.Await(0ms));
  EXPECT_EQ(simulator.rate(), 250);
}

TEST(Exchange, ALongFailureIsCutAndTheNextAnswerClearsIt) {
  SimulatorEnd simulator(kLayout);
  ManagerEnd manager(dup(simulator.descriptor()));
  manager.Answer(1, std::string(100'000, 'x'));
  EXPECT_EQ(simulator.failure(), std::string(4095, 'x'));
  manager.Answer(1);
  EXPECT_EQ(simulator.failure(), "");
}

TEST(Exchange, OtherMemoryIsRefused) {
  EXPECT_THROW(ManagerEnd(-1), std::runtime_error);
  for (const off_t size : {0, 1, 100'000}) {
    const int descriptor = memfd_create("other", 0);
    ASSERT_EQ(ftruncate(descriptor, size), 0);
    EXPECT_THROW(ManagerEnd{descriptor}, std::runtime_error);
  }
}

TEST(Exchange, TheManagerCannotShrinkTheMemory) {
  const SimulatorEnd simulator(kLayout);
  EXPECT_NE(ftruncate(simulator.descriptor(), 0), 0);
}

TEST(Exchange, AnotherProcessAnswersEveryTickUntilItIsKilled) {
  SimulatorEnd simulator(kLayout);
  const pid_t child = fork();
  if (child == 0) {
    ManagerEnd manager(dup(simulator.descriptor()));
    while (manager.Await(30s)) {
      manager.commands()[0] = manager.states()[0] + static_cast<double>(manager.stamp_ns());
      manager.Answer(100);
    }
    _exit(1);
  }
  int right = 0;
  for (int tick = 0; tick < 2000; ++tick) {
    simulator.states()[0] = 2.0 * tick;
    simulator.Post(Request::kTick, tick);
    right += simulator.Await(30s) && simulator.commands()[0] == 3.0 * tick ? 1 : 0;
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_EQ(right, 2000);
  simulator.Post(Request::kTick, 0);
  EXPECT_FALSE(simulator.Await(5ms));
}

}  // namespace
}  // namespace mujoco_ros::exchange
