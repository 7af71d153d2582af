// How many rows a reader puts in a batch.
#pragma once

#include <algorithm>
#include <cstddef>

#include "skep/column.h"

namespace skep {

// What a value takes in a batch, apart from the bytes of a string.
inline constexpr double kValueBytes = 16;
inline constexpr int kBatchBytes = 8 << 20;

// Wide rows come in short batches, which bounds the memory of every step that follows.
inline std::size_t BatchRowsFor(double bytes_per_row) {
  return bytes_per_row * kBatchRows > kBatchBytes
             ? static_cast<std::size_t>(std::max(kBatchBytes / bytes_per_row, 1.0))
             : kBatchRows;
}

}  // namespace skep
