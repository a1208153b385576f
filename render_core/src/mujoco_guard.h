#pragma once

#include <mujoco/mujoco.h>

#include <csetjmp>
#include <optional>
#include <string>
#include <utility>

// Exported by libmujoco for its own bindings. It is the only handler that is not process-wide.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" mjfLogHandler _mjPRIVATE_setTlsLogHandler(mjfLogHandler handler);

namespace mujoco_ros {
namespace guard_detail {

struct Scope {
  std::jmp_buf exit{};
  mjfLogHandler outer = nullptr;
  std::string error;
};

inline thread_local Scope* current = nullptr;

inline void Handle(const mjLogMessage* message) {
  if (message->level == mjLOG_ERROR) {
    current->error = message->subject;
    std::longjmp(current->exit, 1);  // NOLINT(modernize-avoid-setjmp-longjmp): MuJoCo is C.
  }
  if (current->outer != nullptr) current->outer(message);
}

template <typename Function>
[[gnu::noinline]] bool Try(Scope& scope, Function& function) {
  if (setjmp(scope.exit) != 0) return false;  // NOLINT(modernize-avoid-setjmp-longjmp)
  function();
  return true;
}

}  // namespace guard_detail

// Runs `function` and returns the text of the MuJoCo error that ended it, if any; unguarded, such
// an error exits the process. An error skips destructors, so `function` must own no resources
// while it calls MuJoCo. Guards do not nest.
template <typename Function>
std::optional<std::string> Guarded(Function function) {
  guard_detail::Scope scope;
  guard_detail::current = &scope;
  scope.outer = _mjPRIVATE_setTlsLogHandler(&guard_detail::Handle);
  const bool finished = guard_detail::Try(scope, function);
  _mjPRIVATE_setTlsLogHandler(scope.outer);
  guard_detail::current = nullptr;
  if (finished) return std::nullopt;
  return std::move(scope.error);
}

}  // namespace mujoco_ros
