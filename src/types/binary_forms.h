// Values as Java's programs turn them into bytes. Several file formats and Hive's hash share these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

// Appends the lowest `size` bytes, with the big end first.
inline void AppendBigEndian(std::string& out, std::uint64_t value, int size = 4) {
  for (int shift = 8 * size - 8; shift >= 0; shift -= 8) {
    out += static_cast<char>(value >> shift);
  }
}

// Hadoop's variable-length integer.
void AppendVariableLength(std::string& out, std::int64_t value);

// As Hive serialises it: 31 bits of the seconds and a flag, then if the flag is set the fraction
// with its digits reversed, then any further bits of the seconds.
void AppendTimestampBytes(std::string& out, Int128 timestamp);
// The nine digits of a fraction of a second, from last to first.
std::int64_t ReverseNanos(std::int64_t nanos);

// A decimal's unscaled value, as a big-endian integer: in `size` bytes, or else the fewest.
std::string DecimalBytes(Int128 unscaled, std::size_t size = 0);
// Nullopt if it needs more than 128 bits.
std::optional<Int128> DecimalFromBytes(std::string_view bytes);

}  // namespace skep
