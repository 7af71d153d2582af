// Java's ways with numbers, where C++ has none or leaves the result undefined.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace skep {

// Rounds toward zero. NaN gives 0, and a number out of range gives the nearest limit.
template <class T>
T SaturatingCast(double value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) {
    return 0;
  }
  if (value >= static_cast<double>(Limits::max())) {
    return Limits::max();
  }
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<T>(value);
}

// Long.hashCode.
inline std::int32_t HashOfLong(std::int64_t value) {
  return static_cast<std::int32_t>(value ^ (value >> 32));
}

// Float.floatToIntBits and Double.doubleToLongBits, to which every NaN is the same.
template <class Bits, class T>
Bits CanonicalBits(T value) {
  return std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
}

// The generator that java.util.Random specifies, so that a seed gives Hive's sequence.
class JavaRandom {
 public:
  explicit JavaRandom(std::uint64_t seed) : state_(seed ^ kMultiplier) {}

  double NextDouble() {
    const std::uint64_t high = NextBits(26);
    return static_cast<double>(high << 27 | NextBits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66D;

  std::uint64_t NextBits(int bits) {
    state_ = (state_ * kMultiplier + 11) & ((std::uint64_t{1} << 48) - 1);
    return state_ >> (48 - bits);
  }

  std::uint64_t state_;
};

}  // namespace skep
