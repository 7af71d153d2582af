// Records as in RFC 4180, with any separator and line end, and spaces allowed around cells.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/input_text.h"

namespace skep::importing {

struct CsvSyntax {
  std::string separator;  // Empty for one column.
  std::optional<char> quote;
  bool backslash_escapes = false;
  bool trims = true;             // Cells that have no quotes.
  bool keeps_line_ends = false;  // In quotes. Otherwise they become LF.

  bool operator==(const CsvSyntax&) const = default;
};

class RecordParser {
 public:
  enum class Status { kDone, kUnfinished, kStrayQuote };

  explicit RecordParser(CsvSyntax syntax);

  // Reads the first record of `text`, which more follows unless `at_end`.
  Status Parse(std::string_view text, bool at_end);
  // The same at the start of the input, which it moves past the record. False at the end. Throws if
  // the quotes do not pair up.
  bool Next(InputText& input);

  // Valid while the text is, and until the next call.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // Of the record, with its line end.
  std::size_t size() const { return position_; }
  std::string_view text() const { return text_.substr(0, position_); }
  bool is_blank() const;
  bool has_quotes() const { return has_quotes_; }

 private:
  bool AtSeparator() const;
  bool AtCellEnd() const;
  void SkipSpaces();
  void TakeBareCell();
  Status TakeQuotedCell();

  const CsvSyntax syntax_;
  std::array<bool, 256> stops_{};
  std::string_view text_;
  std::size_t position_ = 0;
  std::vector<std::string_view> cells_;
  std::string unescaped_;  // Has room for all of the text, so that it never moves.
  bool has_quotes_ = false;
};

}  // namespace skep::importing
