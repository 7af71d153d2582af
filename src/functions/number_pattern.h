// Patterns for numbers, such as "#,##0.00;(#)" or "0.0E0", as Java's DecimalFormat has them in the
// United States locale. Halves round to even.
#pragma once

#include <string>
#include <string_view>

#include "functions/digits.h"

namespace skep {

class NumberPattern {
 public:
  static constexpr int kMostPlacesOfDouble = 340;  // Java shows no more, except of a decimal.

  // Throws kInvalidArgument for a malformed pattern.
  explicit NumberPattern(std::string_view pattern);
  // Commas, and this many places.
  explicit NumberPattern(int places);

  std::string Format(double value) const;
  std::string Format(Int128 unscaled, int scale) const;

 private:
  // One of the two parts that ';' separates.
  struct Subpattern {
    std::string prefix;
    std::string number;  // Of "#0,."
    std::string suffix;
    int exponent_digits = 0;
    int shift = 0;  // The power of ten that a percent or per mille sign multiplies by.
  };

  static Subpattern TakeSubpattern(std::string_view& rest, std::string_view pattern);
  void ReadDigitMarks(std::string_view pattern);

  int KeptDigits(const Digits& number) const;
  std::string WithAffixes(bool negative, std::string_view magnitude) const;
  std::string RoundAndFormat(Digits number) const;
  std::string Plain(const Digits& number) const;
  std::string Scientific(const Digits& number) const;

  Subpattern positive_;
  std::string negative_prefix_ = "-";
  std::string negative_suffix_;
  int group_ = 0;
  int least_whole_ = 0;
  int most_whole_ = 0;  // Counts only with an exponent.
  int least_places_ = 0;
  int most_places_ = 0;
  bool always_point_ = false;
};

}  // namespace skep
