// A number as decimal digits, for printf and format_number.
#pragma once

#include <string>

#include "skep/type.h"

namespace skep {

// A finite number: 0.digits x 10^point. The digits have no zeros at either end.
struct Digits {
  static Digits Of(Int128 unscaled, int scale);
  // As few digits as identify the value.
  static Digits Shortest(double value);
  static Digits Exact(double value);

  // '0' beyond either end.
  char At(int index) const;
  // The `count` digits from `first` on.
  std::string Range(int first, int count) const;
  // What stands before the point, which is nothing for a number below 1.
  std::string Whole() const;

  // Whether what follows the first `count` digits is exactly a half.
  bool IsTieAfter(int count) const;
  // Keeps the first `count` digits. `tie_up` says what becomes of an exact half.
  void Round(int count, bool tie_up = true);

  bool negative = false;
  std::string digits;
  int point = 1;
};

// With a comma before each `group` digits from the right, unless that is 0.
std::string GroupDigits(std::string_view whole, int group);

}  // namespace skep
