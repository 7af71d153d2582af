// Exact arithmetic on unscaled decimals, and the types that Hive gives its results.
#pragma once

#include <cstdint>
#include <optional>

#include "skep/type.h"

namespace skep {

// An integer type as the decimal that holds all its values. A decimal stays as it is.
Type AsDecimal(const Type& type);

// Beyond 38 digits Hive gives up fractional ones, but keeps six.
Type AdjustedDecimal(int whole_digits, int scale);

// Each takes two decimal types.
Type SumType(const Type& left, const Type& right);
Type ProductType(const Type& left, const Type& right);
Type QuotientType(const Type& left, const Type& right);
Type RemainderType(const Type& left, const Type& right);

// Computes in 256 bits and rounds once, half up. Overflow and division by zero give nullopt.
class DecimalMath {
 public:
  DecimalMath(const Type& left, const Type& right, const Type& result);

  std::optional<Int128> Add(Int128 left, Int128 right) const {
    if (scale_ == common_scale_ && Is64Bits(left) && Is64Bits(right) && left_factor_ != 0 &&
        right_factor_ != 0) {
      return Checked(Product(left, left_factor_) + Product(right, right_factor_));
    }
    return AddWide(left, right);
  }

  std::optional<Int128> Multiply(Int128 left, Int128 right) const {
    if (scale_ == left_scale_ + right_scale_ && Is64Bits(left) && Is64Bits(right)) {
      return Checked(Product(left, right));
    }
    return MultiplyWide(left, right);
  }

  std::optional<Int128> Divide(Int128 left, Int128 right) const;
  // With the sign of `left`, or of `right` if `floored`.
  std::optional<Int128> Remainder(Int128 left, Int128 right, bool floored) const;
  // Negative, zero or positive.
  int Compare(Int128 left, Int128 right) const;

 private:
  // Most values are far smaller than their types allow.
  static bool Is64Bits(Int128 value) { return static_cast<std::int64_t>(value) == value; }
  static Int128 Product(Int128 left, Int128 right) {
    return Int128{static_cast<std::int64_t>(left)} * static_cast<std::int64_t>(right);
  }
  std::optional<Int128> Checked(Int128 value) const {
    return value < limit_ && value > -limit_ ? std::optional(value) : std::nullopt;
  }

  std::optional<Int128> AddWide(Int128 left, Int128 right) const;
  std::optional<Int128> MultiplyWide(Int128 left, Int128 right) const;

  int left_scale_;
  int right_scale_;
  int common_scale_;
  int precision_;
  int scale_;
  Int128 limit_;
  // What brings each side to the common scale, or 0 if that takes more than 64 bits.
  std::int64_t left_factor_;
  std::int64_t right_factor_;
};

// For a decimal of at most 18 digits, and a power of ten.
inline std::int64_t DivideHalfUp(std::int64_t value, std::int64_t unit) {
  return (value + (value < 0 ? -(unit / 2) : unit / 2)) / unit;
}

// The whole number nearest to value x 10^places, if binary arithmetic can tell for sure: the
// product must be small, and well away from a tie.
std::optional<double> ScaleAndRound(double value, int places);

// The decimal that the number's printed digits spell, as Java's BigDecimal.valueOf gives.
std::optional<Int128> RealToDecimal(double value, int precision, int scale);
std::optional<Int128> RealToDecimal(float value, int precision, int scale);

}  // namespace skep
