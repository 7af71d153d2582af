// Rounding a double at a decimal place, as Java's BigDecimal does it.
#pragma once

#include <cstdint>

#include "functions/registry.h"

namespace skep {

enum class Rounding { kHalfUp, kHalfEven, kDown, kFloor, kCeiling };

// Goes by the digits that the number prints with, so 2.675 rounds up although it is stored as a
// little less. Negative `places` round to tens, hundreds and so on.
double RoundDouble(double value, std::int32_t places, Rounding rounding);

// A call that rounds a number of any type, and may say at how many places.
BoundFunction BindRounding(const FunctionCall& call, Rounding rounding);

// The magnitude of a finite number is digits x 10^exponent, with as few digits as identify it.
struct ShortestDigits {
  explicit ShortestDigits(double value);

  std::int64_t digits = 0;
  int exponent = 0;
};

}  // namespace skep
