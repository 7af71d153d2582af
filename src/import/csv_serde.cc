#include "import/csv_serde.h"

#include <algorithm>

#include "types/utf8.h"

namespace skep::importing {

CsvSerde::CsvSerde(const CsvSyntax& syntax)
    : marks_{.separator = syntax.separator.empty() ? "," : syntax.separator,
             .quote = std::string(1, syntax.quote.value_or('"')),
             .read_escape = syntax.backslash_escapes ? "\\" : ""},
      fields_(marks_) {}

Properties CsvSerde::SerdeProperties() const {
  Properties properties = {
      {"separatorChar", marks_.separator},
      {"escapeChar", marks_.read_escape.empty() ? std::string(1, '\0') : marks_.read_escape}};
  if (marks_.quote != "\"") {
    properties["quoteChar"] = marks_.quote;
  }
  return properties;
}

bool CsvSerde::ReadsAlike(const RecordParser& record) {
  std::string_view line = record.text();
  line.remove_prefix(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  fields_.Start(line.substr(0, line.find_last_not_of("\r\n") + 1));
  return std::ranges::all_of(record.cells(),
                             [&](std::string_view cell) {
                               return fields_.Next() ? fields_.field() == cell : cell.empty();
                             }) &&
         !fields_.Next();
}

}  // namespace skep::importing
