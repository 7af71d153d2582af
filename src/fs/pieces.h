// The requests that fetch the bytes of a reader's steps, and how long each answer is needed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fs/read_steps.h"

namespace skep {

// What one request fetches: part of a long range, or short ones with the gaps between them.
struct Piece {
  ByteRange range;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
  double share_before = 0;  // Of the long range that it is part of. Zero for any range's first.
};

struct PieceLimits {
  std::int64_t end = 0;       // Nothing from here on is fetched.
  std::int64_t longest = 0;   // Of a piece.
  bool starts_small = false;  // The first step's ranges begin with short pieces.
};

// In order of offset, and with no overlap. The ranges may come from a damaged file.
std::vector<Piece> CutIntoPieces(std::span<const ReadStep> steps, const PieceLimits& limits);

// Indexes of the pieces, in the order in which a reader will need them.
std::vector<std::size_t> OrderOfNeed(std::span<const Piece> pieces);

}  // namespace skep
