// Formats such as "%-8s %,.2f", as java.util.Formatter has them in the United States locale.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "functions/kernel.h"

namespace skep {

// One %[index$][flags][width][.precision]letter.
struct PrintfConversion {
  bool Has(char flag) const { return flags.find(flag) != Text::npos; }
  char kind() const { return static_cast<char>(letter | 0x20); }

  std::size_t argument = 0;  // From 0.
  std::string flags;
  int width = 0;
  std::optional<int> precision;
  char letter = 0;
  char time_letter = 0;  // What follows a t.
  std::string text_after;
};

class PrintfFormat {
 public:
  // Throws kInvalidArgument for a malformed format.
  explicit PrintfFormat(Text format);

  // Throws kInvalidArgument if a value is missing, or of a type that its conversion does not take.
  void Append(std::string& out, Columns values, std::size_t row, const TimeZone& zone) const;

 private:
  std::string text_before_;
  std::vector<PrintfConversion> conversions_;
};

}  // namespace skep
