// From a cell's text to a value of the type that was chosen for its column.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/input_text.h"
#include "types/column_writer.h"

namespace skep::importing {

struct Conversion {
  Field column;
  char decimal_mark = '.';
  DateOrder date_order = DateOrder::kYearMonthDay;
  bool verbatim = false;

  // Throws if the type does not hold the value. Except in a column of text, words such as NA are
  // NULL.
  void Set(std::string_view text, Place place, ColumnWriter& out, std::size_t row) const;
};

// What is read for a type: without outer spaces, and with full-width digits made plain. The result
// may lie in `scratch`.
std::string_view TypedText(std::string_view text, std::string& scratch);

std::optional<bool> ReadTruth(std::string_view text);

}  // namespace skep::importing
