// A count and a checksum of rows, whatever their order.
#pragma once

#include <cstdint>

#include "skep/column.h"

namespace skep {

struct RowDigest {
  std::int64_t rows = 0;
  std::uint64_t checksum = 0;  // The sum of the rows' hashes.

  RowDigest& operator+=(const RowDigest& other) {
    rows += other.rows;
    checksum += other.checksum;
    return *this;
  }

  bool operator==(const RowDigest&) const = default;
};

// It guards against mistakes, and not against forgery.
RowDigest DigestOf(const Batch& batch);

}  // namespace skep
