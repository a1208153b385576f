#include "tape.h"

#include <cstring>
#include <limits>
#include <utility>

#include "noise.h"

namespace mujoco_ros {
namespace {

// In place of an offset: the bytes are the whole field, whose size may have changed.
constexpr std::size_t kWholeField = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kStride = 8;

// Recordings hold these, so the recipe must stay as it is.
std::uint16_t Digest(const mjtNum* values, mjtSize count) {
  std::uint64_t sum = 0;
  for (mjtSize i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, values + i, sizeof(bits));
    sum += Mix(bits + static_cast<std::uint64_t>(i));
  }
  return static_cast<std::uint16_t>(Mix(sum));
}

// The first byte and the end of the stretch that holds every difference, of which there are some.
std::pair<std::size_t, std::size_t> Differing(const char* now, const char* before,
                                              std::size_t bytes) {
  std::size_t first = 0;
  while (first + kStride < bytes && std::memcmp(now + first, before + first, kStride) == 0) {
    first += kStride;
  }
  std::size_t end = bytes;
  while (end > first + kStride &&
         std::memcmp(now + end - kStride, before + end - kStride, kStride) == 0) {
    end -= kStride;
  }
  return {first, end};
}

const char* BytesOf(const std::vector<double>& values) {
  return reinterpret_cast<const char*>(values.data());
}

}  // namespace

Tape::Tape(const mjModel* model, const mjData* data, std::size_t capacity)
    : model_(model), data_(data), capacity_(capacity) {}

void Tape::Watch(int field, std::size_t offset, const void* live, std::size_t bytes, Level level) {
  const auto* start = static_cast<const char*>(live);
  std::string copy = level == kDerived ? std::string() : std::string(start, bytes);
  pieces_.at(level).push_back({field, offset, start, bytes, std::move(copy)});
}

void Tape::NoteWrites(const Drive& drive) {
  const std::scoped_lock lock(mutex_);
  bool is_edited = false;
  for (int level = kCommand; level <= expected_; ++level) {
    for (Piece& piece : pieces_[level]) {
      if (Compare(piece, piece.live) && level != kCommand) is_edited = true;
    }
  }
  expected_ = kState;
  const bool may_sleep = (model_->opt.enableflags & mjENBL_SLEEP) != 0;
  if (std::exchange(state_is_unknown_, false) || (is_edited && may_sleep)) {
    WriteWhole(kState);
    if (may_sleep) WriteWhole(kDerived);
  }
  if (drive.revision() != drive_revision_) CompareDrive(drive);
}

void Tape::NoteCommands(const Drive& drive) {
  if (drive.revision() == drive_revision_) return;
  const std::scoped_lock lock(mutex_);
  CompareDrive(drive);
  drive.GetControls(controls_);
  for (Piece& piece : pieces_[kCommand]) {
    if (piece.live == reinterpret_cast<const char*>(data_->ctrl))
      Compare(piece, BytesOf(controls_));
  }
}

void Tape::NoteStep() {
  const std::array digests{Digest(data_->qpos, model_->nq), Digest(data_->qvel, model_->nv),
                           Digest(data_->act, model_->na)};
  const std::scoped_lock lock(mutex_);
  if (!HasRoom(sizeof(digests))) return;
  block_.digests.insert(block_.digests.end(), digests.begin(), digests.end());
  ++block_.steps;
}

void Tape::EndBatch(bool failed) {
  state_is_unknown_ = failed;
  for (Piece& piece : pieces_[kState]) std::memcpy(piece.copy.data(), piece.live, piece.bytes);
}

Tape::Block Tape::Take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(block_, {});
}

bool Tape::has_overflowed() const {
  const std::scoped_lock lock(mutex_);
  return has_overflowed_;
}

bool Tape::Compare(Piece& piece, const char* now) {
  if (std::memcmp(now, piece.copy.data(), piece.bytes) == 0) return false;
  const auto [first, end] = Differing(now, piece.copy.data(), piece.bytes);
  Write(piece.field, piece.offset + first, now + first, end - first);
  std::memcpy(piece.copy.data() + first, now + first, end - first);
  return true;
}

void Tape::WriteWhole(Level level) {
  for (const Piece& piece : pieces_[level]) {
    Write(piece.field, piece.offset, piece.live, piece.bytes);
  }
}

void Tape::CompareDrive(const Drive& drive) {
  drive_revision_ = drive.revision();
  drive.GetTables(tables_);
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const std::size_t bytes = tables_[i].size() * sizeof(double);
    const char* now = BytesOf(tables_[i]);
    const char* before = BytesOf(noted_tables_[i]);
    if (tables_[i].size() != noted_tables_[i].size()) {
      Write(static_cast<int>(i), kWholeField, now, bytes);
    } else if (bytes != 0 && std::memcmp(now, before, bytes) != 0) {
      const auto [first, end] = Differing(now, before, bytes);
      Write(static_cast<int>(i), first, now + first, end - first);
    }
  }
  std::swap(tables_, noted_tables_);
}

void Tape::Write(int field, std::size_t offset, const char* bytes, std::size_t count) {
  const std::array head{block_.steps, static_cast<std::uint32_t>(field),
                        static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(count)};
  if (!HasRoom(sizeof(head) + count)) return;
  block_.writes.append(reinterpret_cast<const char*>(head.data()), sizeof(head));
  block_.writes.append(bytes, count);
}

bool Tape::HasRoom(std::size_t bytes) {
  const std::size_t used = block_.writes.size() + (block_.digests.size() * sizeof(std::uint16_t));
  has_overflowed_ = has_overflowed_ || used + bytes > capacity_;
  return !has_overflowed_;
}

}  // namespace mujoco_ros
