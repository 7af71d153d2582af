// Text to primitive values as Java's valueOf methods read it, which RegexSerDe and JsonSerDe use.
#pragma once

#include <cstddef>
#include <string_view>

#include "format/text/dialect.h"
#include "types/column_writer.h"

namespace skep::text {

enum class Fidelity {
  kFaithful,
  kAltered,  // Such as "yes" as false, 30 February as 1 March, or a value that is cut short.
  kInvalid,  // The row is set to NULL.
};

Fidelity SetJavaValue(std::string_view text, const Dialect& dialect, ColumnWriter& out,
                      std::size_t row);

// Whether a primitive type keeps only a part of what `text` says.
bool IsCutShort(const Type& type, std::string_view text);
// Whether `text` was parsed as infinity or zero only because it is too large or too small.
bool LeavesRange(double value, std::string_view text);

bool FitsInteger(Int128 value, const Type& type);

// Whether `text`, which Hive takes for a date or timestamp, starts with a day that the calendar
// lacks, or with a year of under four digits.
bool IsOddDate(std::string_view text);

}  // namespace skep::text
