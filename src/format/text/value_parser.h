// Turns fields into values, as Hive's Lazy* classes do. All text must lie in a Block.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format/text/dialect.h"
#include "format/text/line_splitter.h"
#include "types/column_writer.h"

namespace skep::text {

// Text that became NULL although it was neither empty nor the NULL marker, or another value.
struct BadValue {
  std::size_t row;  // Among the lines that were split together.
  std::string_view text;
  const Type* type;  // What it was meant to be: the column's type, or one inside it.
  bool altered = false;
};

// What the parsers of one reader share.
struct ParseState {
  explicit ParseState(const Dialect& its_dialect);

  bool IsNullText(std::string_view text) const;
  void Reject(std::string_view text, const Type& type) {
    if (!text.empty()) {
      bad_values.push_back({row, text, &type});
    }
  }
  void NoteAltered(std::string_view text, const Type& type) {
    bad_values.push_back({row, text, &type, /*altered=*/true});
  }

  const Dialect& dialect;
  std::size_t row = 0;
  std::vector<BadValue> bad_values;

 private:
  std::uint64_t null_word_ = 0;  // The marker's first eight bytes.
  std::uint64_t null_mask_;
};

// Used by one thread. Strings in the output may point into the block.
class ValueParser {
 public:
  // `level` indexes the separator of a nested type's members. `state` must outlive the result.
  static std::unique_ptr<ValueParser> Make(const Type& type, std::size_t level, ParseState& state);

  virtual ~ValueParser() = default;

  // Sets the rows of `out` from `first_row` on.
  virtual void ParseColumn(FieldColumn fields, ColumnWriter& out, std::size_t first_row) = 0;
  virtual void Parse(std::string_view text, ColumnWriter& out, std::size_t row) = 0;
  // For map keys: appends bytes that are the same for equal values, or returns false for NULL.
  virtual bool AppendIdentity(std::string_view text, std::string& out) = 0;
};

}  // namespace skep::text
