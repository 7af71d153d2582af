// Decimals as unscaled integers. Rounding is half up, away from zero, as in Hive.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "skep/type.h"

namespace skep {

// For exponents from 0 to 38.
Int128 PowerOfTen(int exponent);
// Without the sign. Zero has one.
int CountDigits(Int128 value);

// Nullopt if the result needs more than `precision` digits.
std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale);

// Reads [sign]digits[.digits][e[sign]digits], with nothing around it.
std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale);

struct ExactDecimal {
  Int128 unscaled;
  Type type;
};
// The same, in the narrowest type that holds it: what Hive makes of a literal.
std::optional<ExactDecimal> ParseExactDecimal(std::string_view text);

// With exactly `scale` digits after the point.
void AppendDecimal(std::string& out, Int128 unscaled, int scale);
// Without trailing fractional zeros.
void AppendTrimmedDecimal(std::string& out, Int128 unscaled, int scale);

// The nearest double.
double DecimalToDouble(Int128 unscaled, int scale);

}  // namespace skep
