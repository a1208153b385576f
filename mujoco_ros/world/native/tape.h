#pragma once

#include <mujoco/mujoco.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "drive.h"

namespace mujoco_ros {

// Notes all that others write to a model, its data and its drive between two steps, and a digest of
// each step's result. The same writes before the same steps give the same run.
// docs/recordings.md describes the bytes. Only Take is for other threads than the stepper's.
class Tape {
 public:
  // When a piece of memory is compared with its copy.
  enum Level : std::uint8_t {
    kCommand,  // Before each batch of steps.
    kState,    // Likewise, but steps change it too.
    kModel,    // When asked.
    kAsset,    // When asked for this level too, which takes much longer.
    kDerived,  // Never. Bodies that sleep keep theirs, so it is noted whole after others' edits.
  };

  // Some steps, and the writes before, between and after them.
  struct Block {
    std::uint32_t steps = 0;
    std::vector<std::uint16_t> digests;  // For each step, of qpos, qvel and act.
    std::string writes;
  };

  // The drive's tables are the fields from 0 on. It notes no more once `capacity` bytes wait.
  Tape(const mjModel* model, const mjData* data, std::size_t capacity);

  // `bytes` at `live`, which lie `offset` bytes into that field. A replay has what they hold now.
  void Watch(int field, std::size_t offset, const void* live, std::size_t bytes, Level level);

  // The next NoteWrites goes up to this level.
  void Expect(Level level) { expected_ = std::max(expected_, level); }

  // While the drive is not engaged.
  void NoteWrites(const Drive& drive);

  // While it is engaged: the commands that it has followed.
  void NoteCommands(const Drive& drive);

  void NoteStep();

  // After a batch of steps, which a replay takes too. It does not try a step that has `failed`.
  void EndBatch(bool failed);

  Block Take();
  [[nodiscard]] bool has_overflowed() const;

 private:
  struct Piece {
    int field;
    std::size_t offset;
    const char* live;
    std::size_t bytes;
    std::string copy;
  };

  bool Compare(Piece& piece, const char* now);
  void WriteWhole(Level level);
  void CompareDrive(const Drive& drive);
  void Write(int field, std::size_t offset, const char* bytes, std::size_t count);
  [[nodiscard]] bool HasRoom(std::size_t bytes);

  const mjModel* model_;
  const mjData* data_;
  std::size_t capacity_;
  std::array<std::vector<Piece>, kDerived + 1> pieces_;  // By level.
  Level expected_ = kState;
  bool state_is_unknown_ = false;
  std::optional<std::uint64_t> drive_revision_;
  DriveTables tables_;
  DriveTables noted_tables_;
  std::vector<double> controls_;
  mutable std::mutex mutex_;
  Block block_;
  bool has_overflowed_ = false;
};

}  // namespace mujoco_ros
