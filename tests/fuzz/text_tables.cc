// Each SerDe gives the same rows, or refuses the file, however the file is cut into ranges.
#include <optional>
#include <vector>

#include "format/format.h"
#include "format/vectors.h"
#include "fs/memory_file.h"
#include "fuzz/properties.h"
#include "types/value_text.h"

namespace skep::fuzz {
namespace {

struct TextTable {
  TextSerde serde;
  std::vector<Type> types;
  Properties properties;
  std::string path = "/file";
};

std::vector<TextTable> TextTables() {
  using enum TypeKind;
  const std::vector<Type> flat = {kInt,  kString,    kDouble,  Type::Decimal(10, 2),
                                  kDate, kTimestamp, kBoolean, Type::Char(3)};
  const std::vector<Type> nested = {kBigInt, Type::Array(kString), Type::Map(kString, kInt),
                                    Type::Struct({{"a", kTimestamp}, {"b", Type::Array(kFloat)}}),
                                    kBinary};
  const std::vector<Type> strings(3, kString);
  return {
      {TextSerde::kDelimited, flat, {{"field.delim", ","}}},
      {TextSerde::kDelimited,
       nested,
       {{"field.delim", ","},
        {"collection.delim", ";"},
        {"mapkey.delim", ":"},
        {"escape.delim", "\\"}}},
      {TextSerde::kDelimited,
       flat,
       {{"field.delim", ","},
        {"skip.header.line.count", "1"},
        {"serialization.encoding", "GBK"},
        {"timestamp.formats", "dd/MM/yyyy HH:mm Z,millis"}}},
      {TextSerde::kDelimited, strings, {{"skip.footer.line.count", "1"}}},
      {TextSerde::kMultiDelimit, flat, {{"field.delim", "::"}}},
      {TextSerde::kCsv, strings, {}},
      {TextSerde::kJson, nested, {}},
      {TextSerde::kOpenXJson, flat, {{"ignore.malformed.json", "true"}}},
      {TextSerde::kRegex, {kInt, kDate, kString}, {{"input.regex", "([^ ]*) ([^ ]*) ?(.*)"}}},
      {TextSerde::kDelimited, strings, {}, "/file.snappy"},
      {TextSerde::kDelimited, strings, {}, "/file.lz4"},
  };
}

void AppendRows(std::string& text, const Batch& batch) {
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (const ColumnView& column : batch.columns) {
      AppendDisplayText(text, column, row, TimeZone());
      text += '\t';
    }
    text += '\n';
  }
}

// Nullopt if the file is refused.
std::optional<std::string> ReadInRanges(const TextTable& table, std::string_view content,
                                        std::int64_t range_size) {
  ReadOptions options{.schema = {.table = "t", .properties = table.properties}};
  options.schema.serde = table.serde;
  for (const Type& type : table.types) {
    options.schema.columns.push_back({"c" + std::to_string(options.projection.size()), type});
    options.projection.push_back(options.projection.size());
  }
  const auto scan = TextDriver().StartScan(options);
  const std::int64_t size = std::ssize(content);
  duckdb::DataChunk chunk;
  InitializeChunk(chunk, table.types);
  std::string rows;
  const bool accepted = Accepts([&] {
    for (std::int64_t offset = 0; offset < size; offset += range_size) {
      const auto reader = scan->Open(std::make_unique<MemoryFile>(table.path, content),
                                     {offset, std::min(range_size, size - offset)});
      for (; reader->Next(chunk); chunk.Reset()) {
        AppendRows(rows, ViewChunk(chunk, table.types));
      }
    }
    Warnings warnings;
    scan->Report(warnings);
  });
  return accepted ? std::optional(rows) : std::nullopt;
}

}  // namespace

// The first byte picks the table, and the rest is its file.
void CheckTextTables(std::string_view input) {
  static const std::vector<TextTable> kTables = TextTables();
  if (input.size() < 2) {
    return;
  }
  const TextTable& table = kTables[static_cast<unsigned char>(input[0] - 'a') % kTables.size()];
  const std::string content = WithLineBreaks(input.substr(1));
  const std::int64_t size = std::ssize(content);
  Require(ReadInRanges(table, content, size) == ReadInRanges(table, content, size / 3 + 1),
          "the rows depend on the ranges");
}

}  // namespace skep::fuzz
