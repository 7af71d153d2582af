// Reading what Java's DataOutput and Hadoop's Writables write.
#pragma once

#include <cstdint>
#include <string_view>

#include "format/damaged_bytes.h"

namespace skep {

// Takes values off the front of some bytes, and throws Damage if they end too soon.
class WritableReader {
 public:
  explicit WritableReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool empty() const { return rest_.empty(); }

  [[gnu::always_inline]] std::string_view Take(std::int64_t size) {
    if (static_cast<std::uint64_t>(size) > rest_.size()) [[unlikely]] {
      throw Damage("a value runs past the end of what holds it");
    }
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Big-endian, of at most eight bytes.
  [[gnu::always_inline]] std::uint64_t Unsigned(int size) {
    std::uint64_t value = 0;
    for (const char byte : Take(size)) {
      value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
  }

  std::int32_t Int() { return static_cast<std::int32_t>(Unsigned(4)); }

  [[gnu::always_inline]] std::int64_t VariableLength() {
    const std::int64_t first = static_cast<std::int64_t>(Unsigned(1) ^ 0x80) - 0x80;
    if (first >= -112) {
      return first;
    }
    const bool is_negative = first < -120;
    const std::uint64_t magnitude = Unsigned(static_cast<int>((is_negative ? -120 : -112) - first));
    return static_cast<std::int64_t>(is_negative ? ~magnitude : magnitude);
  }

  // Hadoop's Text: its size, then its bytes.
  [[gnu::always_inline]] std::string_view Text() { return Take(VariableLength()); }

 private:
  std::string_view rest_;
};

}  // namespace skep
