#include "functions/decimal_math.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <string>

#include "types/decimal.h"
#include "types/value_text.h"

namespace skep {
namespace {

using Uint128 = unsigned __int128;

// An unsigned integer of 256 bits, which holds any number of 77 digits.
struct Wide {
  static constexpr int kDigits = 77;

  Uint128 high = 0;
  Uint128 low = 0;

  auto operator<=>(const Wide&) const = default;
};

Wide operator+(Wide left, Wide right) {
  const Uint128 low = left.low + right.low;
  return {left.high + right.high + (low < left.low ? 1 : 0), low};
}

Wide operator-(Wide left, Wide right) {
  return {left.high - right.high - (left.low < right.low ? 1 : 0), left.low - right.low};
}

Wide operator*(Wide left, Uint128 right) {
  const Uint128 a0 = static_cast<std::uint64_t>(left.low);
  const Uint128 b0 = static_cast<std::uint64_t>(right);
  const Uint128 a1 = left.low >> 64;
  const Uint128 b1 = right >> 64;
  const auto middle = [](Uint128 product) { return Wide{product >> 64, product << 64}; };
  return Wide{left.high * right + a1 * b1, a0 * b0} + middle(a0 * b1) + middle(a1 * b0);
}

struct Division {
  Wide quotient;
  Wide remainder;
};

Division DivideWide(Wide dividend, Wide divisor) {
  if (dividend.high == 0 && divisor.high == 0) {
    const Uint128 quotient = dividend.low / divisor.low;
    return {{0, quotient}, {0, dividend.low - quotient * divisor.low}};
  }
  if (divisor.high == 0 && divisor.low >> 64 == 0) {
    const Uint128 upper = (dividend.high % divisor.low) << 64 | dividend.low >> 64;
    const Uint128 lower = (upper % divisor.low) << 64 | static_cast<std::uint64_t>(dividend.low);
    return {{dividend.high / divisor.low, (upper / divisor.low) << 64 | lower / divisor.low},
            {0, lower % divisor.low}};
  }
  Division result;
  for (int bit = 255; bit >= 0; --bit) {
    result.quotient = result.quotient + result.quotient;
    result.remainder = result.remainder + result.remainder;
    result.remainder.low |= (bit >= 128 ? dividend.high : dividend.low) >> (bit % 128) & 1U;
    if (result.remainder >= divisor) {
      result.remainder = result.remainder - divisor;
      result.quotient.low |= 1U;
    }
  }
  return result;
}

Wide DivideRounded(Wide dividend, Wide divisor) {
  const auto [quotient, remainder] = DivideWide(dividend, divisor);
  return remainder >= divisor - remainder ? quotient + Wide{0, 1} : quotient;
}

// The magnitude of `value`, times ten to the `exponent`.
Wide Scaled(Int128 value, int exponent) {
  Wide result{0, static_cast<Uint128>(value < 0 ? -value : value)};
  for (; exponent > 0; exponent -= Type::kMaxPrecision) {
    result = result * PowerOfTen(std::min(exponent, Type::kMaxPrecision));
  }
  return result;
}

std::optional<Int128> Fit(Wide magnitude, bool negative, int dropped_digits, int precision) {
  if (dropped_digits > 0) {
    magnitude = DivideRounded(magnitude, Scaled(1, dropped_digits));
  }
  if (magnitude >= Scaled(PowerOfTen(precision), 0)) {
    return std::nullopt;
  }
  const auto value = static_cast<Int128>(magnitude.low);
  return negative ? -value : value;
}

// Or 0 if it does not fit.
std::int64_t NarrowPowerOfTen(int exponent) {
  const bool fits = exponent >= 0 && exponent <= Type::kMaxNarrowPrecision;
  return fits ? static_cast<std::int64_t>(PowerOfTen(exponent)) : 0;
}

int WholeDigits(const Type& type) {
  return type.precision() - type.scale();
}

template <class T>
std::optional<Int128> PrintedToDecimal(void (*print)(std::string&, T), T value, int precision,
                                       int scale) {
  thread_local std::string text;
  text.clear();
  print(text, value);
  return ParseDecimal(text, precision, scale);
}

}  // namespace

Type AsDecimal(const Type& type) {
  switch (type.kind()) {
    case TypeKind::kTinyInt:
      return Type::Decimal(3, 0);
    case TypeKind::kSmallInt:
      return Type::Decimal(5, 0);
    case TypeKind::kInt:
      return Type::Decimal(10, 0);
    case TypeKind::kBigInt:
      return Type::Decimal(19, 0);
    default:
      return type;
  }
}

Type AdjustedDecimal(int whole_digits, int scale) {
  constexpr int kKeptScale = 6;
  if (whole_digits + scale <= Type::kMaxPrecision) {
    return Type::Decimal(std::max(1, whole_digits + scale), scale);
  }
  return Type::Decimal(Type::kMaxPrecision,
                       std::max(Type::kMaxPrecision - whole_digits, std::min(scale, kKeptScale)));
}

Type SumType(const Type& left, const Type& right) {
  return AdjustedDecimal(std::max(WholeDigits(left), WholeDigits(right)) + 1,
                         std::max(left.scale(), right.scale()));
}

Type ProductType(const Type& left, const Type& right) {
  return AdjustedDecimal(WholeDigits(left) + WholeDigits(right) + 1, left.scale() + right.scale());
}

Type QuotientType(const Type& left, const Type& right) {
  return AdjustedDecimal(WholeDigits(left) + right.scale(),
                         std::max(6, left.scale() + right.precision() + 1));
}

Type RemainderType(const Type& left, const Type& right) {
  return AdjustedDecimal(std::min(WholeDigits(left), WholeDigits(right)),
                         std::max(left.scale(), right.scale()));
}

DecimalMath::DecimalMath(const Type& left, const Type& right, const Type& result)
    : left_scale_(left.scale()),
      right_scale_(right.scale()),
      common_scale_(std::max(left.scale(), right.scale())),
      precision_(result.precision()),
      scale_(result.scale()),
      limit_(PowerOfTen(precision_)),
      left_factor_(NarrowPowerOfTen(common_scale_ - left_scale_)),
      right_factor_(NarrowPowerOfTen(common_scale_ - right_scale_)) {}

std::optional<Int128> DecimalMath::AddWide(Int128 left, Int128 right) const {
  const Wide a = Scaled(left, common_scale_ - left_scale_);
  const Wide b = Scaled(right, common_scale_ - right_scale_);
  const Wide sum = (left < 0) == (right < 0) ? a + b : std::max(a, b) - std::min(a, b);
  return Fit(sum, (a >= b ? left : right) < 0, common_scale_ - scale_, precision_);
}

std::optional<Int128> DecimalMath::MultiplyWide(Int128 left, Int128 right) const {
  return Fit(Scaled(left, 0) * Scaled(right, 0).low, (left < 0) != (right < 0),
             left_scale_ + right_scale_ - scale_, precision_);
}

std::optional<Int128> DecimalMath::Divide(Int128 left, Int128 right) const {
  const int shift = scale_ - left_scale_ + right_scale_;
  if (const std::int64_t factor = NarrowPowerOfTen(shift);
      factor != 0 && Is64Bits(left) && Is64Bits(right) && right != 0) {
    const Int128 dividend = Product(left, factor);
    const Int128 half = (right < 0 ? -right : right) / 2;
    return Checked((dividend < 0 ? dividend - half : dividend + half) / right);
  }
  // A dividend too long for 256 bits would give a quotient too long for 38 digits.
  if (right == 0 ||
      (shift > Wide::kDigits - Type::kMaxPrecision && CountDigits(left) + shift > Wide::kDigits)) {
    return std::nullopt;
  }
  return Fit(DivideRounded(Scaled(left, shift), Scaled(right, -shift)), (left < 0) != (right < 0),
             0, precision_);
}

std::optional<Int128> DecimalMath::Remainder(Int128 left, Int128 right, bool floored) const {
  if (right == 0) {
    return std::nullopt;
  }
  const Wide divisor = Scaled(right, common_scale_ - right_scale_);
  const Wide rest = DivideWide(Scaled(left, common_scale_ - left_scale_), divisor).remainder;
  const bool flips = floored && rest != Wide{} && (left < 0) != (right < 0);
  return Fit(flips ? divisor - rest : rest, (left < 0) != flips, common_scale_ - scale_,
             precision_);
}

int DecimalMath::Compare(Int128 left, Int128 right) const {
  const int sign = left < 0 ? -1 : 1;
  if ((left < 0) != (right < 0)) {
    return sign;
  }
  const Wide a = Scaled(left, common_scale_ - left_scale_);
  const Wide b = Scaled(right, common_scale_ - right_scale_);
  return a == b ? 0 : a > b ? sign : -sign;
}

std::optional<double> ScaleAndRound(double value, int places) {
  const auto unit = static_cast<double>(NarrowPowerOfTen(places));
  const double scaled = value * unit;
  const double nearest = std::rint(scaled);
  const bool clear = unit != 0 && std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499;
  return clear ? std::optional(nearest) : std::nullopt;
}

std::optional<Int128> RealToDecimal(double value, int precision, int scale) {
  if (const std::optional<double> unscaled = ScaleAndRound(value, scale)) {
    return Rescale(static_cast<std::int64_t>(*unscaled), scale, precision, scale);
  }
  return PrintedToDecimal(AppendDouble, value, precision, scale);
}

std::optional<Int128> RealToDecimal(float value, int precision, int scale) {
  return PrintedToDecimal(AppendFloat, value, precision, scale);
}

}  // namespace skep
