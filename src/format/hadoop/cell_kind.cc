// Telling the cells of RCFile's two SerDes apart.

#include <algorithm>

#include "format/hadoop/lazy_binary_decoder.h"
#include "format/hadoop/rc_files.h"
#include "format/hadoop/row_groups.h"
#include "format/text/value_parser.h"
#include "skep/error.h"

namespace skep::hadoop {
namespace {

constexpr std::size_t kRowsJudged = 1024;

bool AreBinary(const ReadOptions& options, std::size_t column, Cells cells, std::size_t rows) try {
  const std::string path;
  ScanLosses ignored;
  LazyBinaryDecoder decoder(options, path, ignored);
  ColumnBuffer values(options.schema.columns[column].type, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    decoder.ReadCell(column, cells.Next(), values, row);
  }
  return true;
} catch (const Damage&) {
  return false;
}

// Text spells NULL, and so has no empty cell but for a string or collection.
bool AreText(const text::Dialect& dialect, const Type& type, Cells cells, std::size_t rows) {
  text::ParseState state(dialect);
  const auto parser = text::ValueParser::Make(type, /*level=*/1, state);
  ColumnBuffer values(type, rows);
  for (std::size_t row = 0; row < rows && state.bad_values.empty(); ++row) {
    const std::string_view cell = cells.Next();
    if (cell.empty() && !type.IsNested() && !dialect.null_text.empty()) {
      return false;
    }
    parser->Parse(cell, values, row);
  }
  return state.bad_values.empty();
}

}  // namespace

// The first column that is not text settles it, so a binary file costs little to judge.
bool HoldsTextCells(InputFile& file, const FileSchema& schema) {
  RowGroups groups(file, {0, file.size()});
  if (!groups.Next()) {
    return false;
  }
  const std::size_t rows = std::min(groups.rows(), kRowsJudged);
  const std::size_t columns = std::min(groups.columns(), schema.columns.size());
  const ReadOptions options{.schema = {.columns = schema.columns}};
  std::optional<text::Dialect> dialect;
  try {
    dialect.emplace(schema, text::Framing::kCells);
  } catch (const Error&) {
    return false;  // Text could not hold such columns.
  }
  bool are_binary = true;
  for (std::size_t column = 0; column < columns; ++column) {
    const Type& type = schema.columns[column].type;
    if (type.physical() == Physical::kString) {
      continue;
    }
    const Cells cells = groups.Read(column);
    if (!AreText(*dialect, type, cells, rows)) {
      return false;
    }
    // Almost any bytes pass for the text of a collection, damaged binary ones too.
    are_binary = are_binary && (type.IsNested() || AreBinary(options, column, cells, rows));
  }
  return !are_binary;
}

}  // namespace skep::hadoop
