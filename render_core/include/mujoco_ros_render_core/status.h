#pragma once

#include <cstdint>
#include <string>

namespace mujoco_ros {

enum class FrameStatusCode : std::uint8_t {
  kOk,
  kNoFrame,
  kStaleGeneration,
  kStopped,
  kFrameSlotsExhausted,          // Passes once a lease is released or the renderer catches up.
  kGenerationCapacityExhausted,  // Passes once older leases are released; the caller retries.
  kInvalidLayout,                // The request can never succeed; other requests still can.
  kTerminalError,
  kBackendFailure,
  kBackendUnavailable,
};

// True when no further frame can come from the graphics context.
constexpr bool IsContextIntegrityFailure(FrameStatusCode code) {
  return code == FrameStatusCode::kTerminalError || code == FrameStatusCode::kBackendFailure ||
         code == FrameStatusCode::kBackendUnavailable;
}

struct FrameStatus {
  FrameStatusCode code = FrameStatusCode::kOk;
  std::string message;

  [[nodiscard]] bool ok() const { return code == FrameStatusCode::kOk; }
};

}  // namespace mujoco_ros
