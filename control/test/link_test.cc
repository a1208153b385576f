#include "link.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "stepper.h"

namespace mujoco_ros {
namespace {

using exchange::Request;
using namespace std::chrono_literals;

constexpr std::int64_t kStepNs = 2'000'000;
constexpr const char* kPendulum = R"(<mujoco><worldbody><body><joint name="j" axis="0 1 0"/>
  <geom size="0.1" pos="0.5 0 0"/></body></worldbody><actuator><motor joint="j"/></actuator></mujoco>)";

double Law(double position, double velocity) { return (50 * (0.3 - position)) - (5 * velocity); }

// A pendulum whose effort comes from a thread at the other end of a link.
class LinkTest : public testing::Test {
 protected:
  void SetUp() override {
    mjSpec* spec = mj_parseXMLString(kPendulum, nullptr, nullptr, 0);
    model_ = mj_compile(spec, nullptr);
    mj_deleteSpec(spec);
    data_ = mj_makeData(model_);
    stepper_ = std::make_unique<Stepper>(model_, data_);
    link_ = std::make_shared<Link>(exchange::Layout{{"position", "velocity"}, {"j"}, ""});
    link_->Wire({{{JointReading::kPosition}, {JointReading::kVelocity}}, {}}, {0}, kState);
    stepper_->SetLinks({link_});
    stepper_->drive().SetStreams({{0, 0b100, INFINITY, {{0, 0, {0, 0, 1}}}}});
    controller_ = std::thread(&LinkTest::Control, this, dup(link_->descriptor()));
  }

  void TearDown() override {
    is_over_ = true;
    controller_.join();
    mj_deleteData(data_);
    mj_deleteModel(model_);
  }

  void Control(int descriptor) {
    exchange::ManagerEnd end(descriptor);
    while (!is_over_) {
      const auto request = end.Await(1ms);
      if (!request) continue;
      while (hangs_ && !is_over_) std::this_thread::sleep_for(1ms);
      if (request == Request::kTick) {
        const std::scoped_lock lock(mutex_);
        stamps_.push_back(end.stamp_ns());
        end.commands()[2] = Law(end.states()[0], end.states()[1]) * gain_;
      }
      starts_ += request == Request::kStart ? 1 : 0;
      end.Answer(rate_);
    }
  }

  // One native call.
  std::int64_t Try(std::int64_t steps) {
    stepper_->SetMoment({steps_ * kStepNs, steps_ * kStepNs, steps_}, kStepNs);
    const std::int64_t done = stepper_->Advance(steps, 1, kState);
    steps_ += done;
    return done;
  }

  void Take(std::int64_t steps) {
    while (steps > 0 && !link_->has_news()) steps -= Try(steps);
  }

  std::vector<std::int64_t> Stamps() {
    const std::scoped_lock lock(mutex_);
    return stamps_;
  }

  mjModel* model_ = nullptr;
  mjData* data_ = nullptr;
  std::unique_ptr<Stepper> stepper_;
  std::shared_ptr<Link> link_;
  std::int64_t steps_ = 0;
  std::atomic<std::uint32_t> rate_{100};
  std::atomic<double> gain_{1};
  std::atomic<int> starts_{0};
  std::atomic<bool> hangs_{false};

 private:
  std::atomic<bool> is_over_{false};
  std::mutex mutex_;
  std::vector<std::int64_t> stamps_;
  std::thread controller_;
};

TEST_F(LinkTest, ItMovesAsAPlainLoopWithTheSameLaw) {
  Take(1000);
  mjData* plain = mj_makeData(model_);
  for (int step = 0; step < 1000; ++step) {
    if (step % 5 == 0) plain->ctrl[0] = Law(plain->qpos[0], plain->qvel[0]);
    mj_step(model_, plain);
  }
  EXPECT_EQ(data_->qpos[0], plain->qpos[0]);
  EXPECT_EQ(Stamps().size(), 200);
  mj_deleteData(plain);
}

TEST_F(LinkTest, ARateThatFitsNoStepDoesNotDrift) {
  rate_ = 30;
  Take(1500);
  EXPECT_EQ(Stamps().size(), 90);
  EXPECT_EQ(Stamps()[1], 34'000'000);
  EXPECT_EQ(Stamps()[60], 2'000'000'000);
}

TEST_F(LinkTest, NoStepIsTakenAndNoTickRepeatedWhileItHangs) {
  Take(5);
  hangs_ = true;
  EXPECT_EQ(Try(5), 0);
  EXPECT_EQ(Try(5), 0);
  hangs_ = false;
  Take(5);
  EXPECT_EQ(Stamps(), (std::vector<std::int64_t>{0, 10'000'000}));
}

TEST_F(LinkTest, AStartDropsTheAnswerThatWasAwaited) {
  Take(5);
  const double control = data_->ctrl[0];
  hangs_ = true;
  Try(5);
  link_->OweStart();
  hangs_ = false;
  while (!stepper_->ServeLinks(false)) continue;
  EXPECT_EQ(starts_, 2);
  EXPECT_EQ(data_->ctrl[0], control);
}

TEST_F(LinkTest, TimeThatGoesBackStartsItAfresh) {
  Take(50);
  steps_ = 0;
  Take(1);
  EXPECT_EQ(starts_, 2);
  EXPECT_EQ(Stamps().back(), 0);
}

TEST_F(LinkTest, AHugeCommandIsLeftToPython) {
  gain_ = INFINITY;
  Take(5);
  EXPECT_EQ(steps_, 0);
  EXPECT_EQ(data_->ctrl[0], 0);
  EXPECT_EQ(link_->TakeUnplanned().size(), 1);
}

}  // namespace
}  // namespace mujoco_ros
