#include "mujoco_ros_render_core/frame_boundary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "mujoco_ros_render_core/consumer.h"

namespace mujoco_ros {
namespace {

using Frames = std::vector<std::shared_ptr<Frame>>;

std::shared_ptr<Frame> Filled(FrameBoundary& boundary, std::size_t size, std::uint8_t value) {
  Frames frames;
  if (!boundary.Reserve({size}, &frames).ok()) return nullptr;
  std::fill_n(frames[0]->pixels(), size, value);
  frames[0]->Finish({});
  return frames[0];
}

TEST(Status, OnlyContextFailuresAreIntegrityFailures) {
  using Code = FrameStatusCode;
  for (Code code : {Code::kTerminalError, Code::kBackendFailure, Code::kBackendUnavailable}) {
    EXPECT_TRUE(IsContextIntegrityFailure(code));
  }
  for (Code code :
       {Code::kOk, Code::kNoFrame, Code::kStaleGeneration, Code::kStopped,
        Code::kFrameSlotsExhausted, Code::kGenerationCapacityExhausted, Code::kInvalidLayout}) {
    EXPECT_FALSE(IsContextIntegrityFailure(code));
  }
}

TEST(FrameBoundary, NamesTheBudgetThatIsExceeded) {
  const auto boundary = FrameBoundary::Create({4, 100});
  EXPECT_EQ(boundary->Reconfigure({5, 10}).message,
            "configured frame slot capacity 5 exceeds RenderCore frame boundary budget 4; use "
            "fewer cameras or planes, or raise render_budget.slots");
  EXPECT_EQ(boundary->Reconfigure({4, 101}).message,
            "configured frame byte capacity 101 exceeds RenderCore frame boundary byte budget 100; "
            "use smaller images or fewer planes, or raise render_budget.bytes");
  EXPECT_EQ(boundary->generation(), 0U);
  EXPECT_TRUE(boundary->Reconfigure({4, 100}).ok());
  EXPECT_EQ(boundary->generation(), 1U);
}

TEST(FrameBoundary, ReservesAllOrNothingAndRecoversOnRelease) {
  const auto boundary = FrameBoundary::Create({3, 100});
  Frames held;
  Frames more;
  ASSERT_TRUE(boundary->Reserve({10, 10}, &held).ok());
  EXPECT_EQ(boundary->Reserve({10, 10}, &more).code, FrameStatusCode::kFrameSlotsExhausted);
  EXPECT_EQ(boundary->Reserve({81}, &more).code, FrameStatusCode::kFrameSlotsExhausted);
  EXPECT_EQ(boundary->used().slots, 2U);
  held.pop_back();
  EXPECT_TRUE(boundary->Reserve({10, 80}, &more).ok());
}

TEST(FrameBoundary, OldLeasesBlockAGenerationUntilReleased) {
  const auto boundary = FrameBoundary::Create({4, 100});
  const auto frame = Filled(*boundary, 10, 1);
  auto first = std::make_unique<FrameLease>(frame);
  auto second = std::make_unique<FrameLease>(frame);
  EXPECT_EQ(boundary->leased().slots, 1U);
  first.reset();
  EXPECT_EQ(boundary->Reconfigure({4, 40}).code, FrameStatusCode::kGenerationCapacityExhausted);
  second.reset();
  EXPECT_TRUE(boundary->Reconfigure({4, 40}).ok());
}

TEST(FrameBoundary, ALeaseOutlivesItsBoundary) {
  auto boundary = FrameBoundary::Create({2, 100});
  const FrameLease lease(Filled(*boundary, 10, 7));
  Filled(*boundary, 10, 9);
  boundary->Stop();
  EXPECT_EQ(Filled(*boundary, 10, 9), nullptr);
  boundary.reset();
  EXPECT_EQ(std::count(lease.data(), lease.data() + lease.size(), 7), 10);
}

TEST(FrameBoundary, AReleaseJustBeforeTheRefusalIsNotMissed) {
  const auto boundary = FrameBoundary::Create({1, 100});
  const std::uint64_t seen = boundary->releases();
  Filled(*boundary, 10, 1);
  boundary->NoteRefusal(seen);
  EXPECT_TRUE(boundary->WaitForCapacity());
}

TEST(FrameBoundary, StoppingEndsAWait) {
  const auto boundary = FrameBoundary::Create({1, 100});
  std::thread waiter([&] { EXPECT_FALSE(boundary->WaitForCapacity()); });
  boundary->Stop();
  waiter.join();
}

TEST(Consumer, AHistoryKeepsTheNewestAndAQueueFillsUp) {
  const auto boundary = FrameBoundary::Create({1, 1});
  Consumer history(boundary, Consumer::Kind::kHistory, 2);
  Consumer queue(boundary, Consumer::Kind::kQueue, 2);
  for (std::uint64_t id : {1, 2, 3, 3}) {
    Capture capture;
    capture.id = id;
    history.Push(capture);
    if (queue.HasRoom()) queue.Push(capture);
  }
  ASSERT_EQ(history.Captures().size(), 2U);
  EXPECT_EQ(history.Captures()[0].id, 2U);
  EXPECT_EQ(queue.Pop()->id, 1U);
  EXPECT_TRUE(queue.HasRoom());
}

// A producer that waits for slots, a painter that fills them later, and readers that hold leases
// while generations change. No reader may see a torn or reused frame, and no capture may be lost.
TEST(FrameBoundary, StaysConsistentUnderConcurrentUse) {
  constexpr std::uint64_t kCaptures = 3000;
  constexpr std::size_t kBudget = 6;
  const auto boundary = FrameBoundary::Create({kBudget, 4096});
  Consumer to_paint(boundary, Consumer::Kind::kQueue, kBudget);
  Consumer history(boundary, Consumer::Kind::kHistory, 2);
  std::atomic<std::uint64_t> painted{0};

  std::thread painter([&] {
    while (painted < kCaptures) {
      if (const auto capture = to_paint.Pop()) {
        EXPECT_EQ(capture->id, painted + 1);
        std::fill_n(capture->frames[kRgb]->pixels(), capture->width, capture->id % 256);
        capture->frames[kRgb]->Finish({});
        ++painted;
      } else {
        std::this_thread::yield();
      }
    }
  });
  const auto read = [&] {
    while (painted < kCaptures) {
      for (const Capture& capture : history.Captures()) {
        std::unique_ptr<FrameLease> lease;
        ASSERT_TRUE(capture.Lease(kRgb, &lease).ok());
        boundary->Reconfigure({4, 256});
        std::this_thread::yield();
        EXPECT_EQ(std::count(lease->data(), lease->data() + lease->size(), capture.id % 256),
                  capture.width);
        EXPECT_LE(boundary->used().slots, kBudget);
      }
    }
  };
  std::thread first_reader(read);
  std::thread second_reader(read);

  for (std::uint64_t id = 1; id <= kCaptures; ++id) {
    Capture capture;
    capture.id = id;
    capture.width = 64 + static_cast<int>(id % 3) * 32;
    Frames frames;
    while (true) {
      const std::uint64_t seen = boundary->releases();
      if (boundary->Reserve({static_cast<std::size_t>(capture.width)}, &frames).ok()) break;
      boundary->NoteRefusal(seen);
      ASSERT_TRUE(boundary->WaitForCapacity());
    }
    capture.frames[kRgb] = frames[0];
    to_paint.Push(capture);
    history.Push(capture);
  }
  painter.join();
  first_reader.join();
  second_reader.join();
  EXPECT_EQ(boundary->leased().slots, 0U);
  EXPECT_EQ(boundary->used().slots, 2U);
}

}  // namespace
}  // namespace mujoco_ros
