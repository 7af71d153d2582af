#include "format/text/header_rows.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/strings.h"
#include "format/text/findings.h"
#include "types/value_text.h"

namespace skep::text {
namespace {

enum class Likeness { kNone, kWords, kColumnNames };

std::string_view Unquote(std::string_view text) {
  text = Trim(text);
  const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// One for each column. Names seldom hold separators, so quotes and escapes do not matter here.
std::vector<std::string_view> RoughFields(const FileSchema& schema, const Dialect& dialect,
                                          std::string_view line) {
  std::vector<std::string_view> fields(schema.columns.size());
  std::optional<std::string_view> rest = line;
  for (std::size_t i = 0; i < fields.size() && rest; ++i) {
    fields[i] = Unquote(TakeField(rest, dialect.field_separator));
  }
  return fields;
}

// "Order Date" names order_date.
bool NamesColumn(std::string_view field, const Field& column) {
  const auto fold = [](char c) { return c == ' ' || c == '-' ? '_' : std::tolower(c & 0xFF); };
  return std::ranges::equal(field, column.name, {}, fold, fold);
}

// kWords: every column of numbers or dates holds a word. One such column is evidence enough only at
// the top of a file, so `fewest_words` is the caller's to choose.
Likeness LikenessToHeader(const FileSchema& schema, const Dialect& dialect, std::string_view line,
                          std::size_t fewest_words) {
  std::size_t names = 0;
  std::size_t typed = 0;
  std::size_t words = 0;
  const std::vector<std::string_view> fields = RoughFields(schema, dialect, line);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& column = schema.columns[i];
    names += NamesColumn(fields[i], column) ? 1 : 0;
    if (column.type.IsNumeric() || column.type.kind() == TypeKind::kDate ||
        column.type.kind() == TypeKind::kTimestamp) {
      ++typed;
      words += IsWord(fields[i]) ? 1 : 0;
    }
  }
  // In a column of strings, a one-letter name is as likely to be data.
  const bool telling = words > 0 || line.size() >= 2 * fields.size();
  if (2 * names > fields.size() && telling) {
    return Likeness::kColumnNames;
  }
  return words == typed && words >= fewest_words ? Likeness::kWords : Likeness::kNone;
}

// It fills at most half of the columns, or is a comment.
bool MayBeTitle(const FileSchema& schema, const Dialect& dialect, std::string_view line) {
  const std::vector<std::string_view> fields = RoughFields(schema, dialect, line);
  const auto filled = std::ranges::count(fields, false, &std::string_view::empty);
  return line.starts_with('#') || 2 * filled <= std::ssize(fields);
}

}  // namespace

bool IsWord(std::string_view field) {
  const std::string_view text = Unquote(field);
  if (text.empty()) {
    return false;
  }
  const char letter = static_cast<char>(text.front() | 0x20);
  return letter >= 'a' && letter <= 'z' && !IsNullWord(text) && !ParseDouble(text);
}

// Words make a header only if the next line differs: else the columns have the wrong types.
bool IsHeaderRow(const FileSchema& schema, const Dialect& dialect, const LineSplitter& lines,
                 std::size_t row, bool at_top) {
  const Likeness likeness = LikenessToHeader(schema, dialect, lines.line(row), at_top ? 1 : 2);
  return likeness == Likeness::kColumnNames ||
         (likeness == Likeness::kWords && row + 1 < lines.rows() &&
          LikenessToHeader(schema, dialect, lines.line(row + 1), 1) == Likeness::kNone);
}

std::optional<std::size_t> FindHeaderRow(const FileSchema& schema, const Dialect& dialect,
                                         const LineSplitter& lines) {
  constexpr std::size_t kMostTitleRows = 20;
  for (std::size_t row = 0; row < std::min(lines.rows(), kMostTitleRows); ++row) {
    const bool may_be_title = MayBeTitle(schema, dialect, lines.line(row));
    // A title's one word can lie in the table's one column of numbers.
    const bool wide_enough = !may_be_title || lines.line(row).starts_with('#');
    if (wide_enough && IsHeaderRow(schema, dialect, lines, row, /*at_top=*/true)) {
      return row;
    }
    if (!may_be_title) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace skep::text
