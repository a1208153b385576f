#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vector>

namespace mujoco_ros {

// Compares pieces of live memory with copies of them. It owns neither.
class Watch {
 public:
  void Add(void* live, void* copy, std::size_t bytes) { pieces_.push_back({live, copy, bytes}); }

  // The indices of those of the first `count` pieces that differ from their copies.
  [[nodiscard]] std::vector<std::size_t> Differing(std::size_t count) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < std::min(count, pieces_.size()); ++i) {
      if (std::memcmp(pieces_[i].live, pieces_[i].copy, pieces_[i].bytes) != 0) found.push_back(i);
    }
    return found;
  }

  void Keep() const {
    for (const Piece& piece : pieces_) std::memcpy(piece.copy, piece.live, piece.bytes);
  }

  void PutBack() const {
    for (const Piece& piece : pieces_) std::memcpy(piece.live, piece.copy, piece.bytes);
  }

 private:
  struct Piece {
    void* live;
    void* copy;
    std::size_t bytes;
  };

  std::vector<Piece> pieces_;
};

}  // namespace mujoco_ros
