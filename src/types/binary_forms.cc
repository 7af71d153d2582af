#include "types/binary_forms.h"

#include <bit>

#include "types/datetime.h"

namespace skep {

void AppendVariableLength(std::string& out, std::int64_t value) {
  if (value >= -112 && value <= 127) {
    out += static_cast<char>(value);
    return;
  }
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? ~value : value);
  const int size = (static_cast<int>(std::bit_width(magnitude)) + 7) / 8;
  out += static_cast<char>((value < 0 ? -120 : -112) - size);
  AppendBigEndian(out, magnitude, size);
}

std::int64_t ReverseNanos(std::int64_t nanos) {
  std::int64_t reversed = 0;
  for (int digit = 0; digit < 9; ++digit, nanos /= 10) {
    reversed = reversed * 10 + nanos % 10;
  }
  return reversed;
}

void AppendTimestampBytes(std::string& out, Int128 timestamp) {
  const auto [seconds, nanos] = SplitNanos(timestamp);
  const bool long_seconds = seconds >> 31 != 0;
  const bool more = long_seconds || nanos != 0;
  AppendBigEndian(out, (seconds & 0x7FFFFFFF) | (more ? 1U << 31 : 0U));
  if (more) {
    AppendVariableLength(out, long_seconds ? ~ReverseNanos(nanos) : ReverseNanos(nanos));
  }
  if (long_seconds) {
    AppendVariableLength(out, seconds >> 31);
  }
}

std::string DecimalBytes(Int128 unscaled, std::size_t size) {
  if (size == 0) {
    const Int128 magnitude = unscaled < 0 ? ~unscaled : unscaled;
    for (size = 1; (magnitude >> (8 * size - 1)) != 0;) {
      ++size;
    }
  }
  std::string bytes(size, '\0');
  for (std::size_t i = size; i-- > 0; unscaled >>= 8) {
    bytes[i] = static_cast<char>(unscaled);
  }
  return bytes;
}

std::optional<Int128> DecimalFromBytes(std::string_view bytes) {
  Int128 value = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? -1 : 0;
  if (bytes.size() <= sizeof(std::int64_t)) {
    auto narrow = static_cast<std::int64_t>(value);
    for (const char byte : bytes) {
      narrow = narrow << 8 | static_cast<unsigned char>(byte);
    }
    return narrow;
  }
  for (const char byte : bytes) {
    if (const Int128 top = value >> 119; top != 0 && top != -1) {
      return std::nullopt;
    }
    value = value * 256 + static_cast<unsigned char>(byte);
  }
  return value;
}

}  // namespace skep
