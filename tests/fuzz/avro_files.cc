// An Avro file is read or refused, and gives the same rows however it is cut into ranges.
#include <optional>

#include "format/avro/container.h"
#include "format/avro/hive_types.h"
#include "format/format.h"
#include "fuzz/properties.h"
#include "fuzz/read_rows.h"

namespace skep::fuzz {

// The input is a schema, a tilde, and one row. A seed is text, so the row's digits stand for the
// bytes 0 to 9. The row is also tried as a compressed block.
void CheckAvroFiles(std::string_view input) {
  const std::size_t tilde = std::min(input.find('~'), input.size());
  const std::string json(input.substr(0, tilde));
  std::string row(input.substr(std::min(tilde + 1, input.size())));
  for (char& byte : row) {
    byte = byte >= '0' && byte <= '9' ? static_cast<char>(byte - '0') : byte;
  }
  try {
    std::string scratch;
    avro::Decompress(static_cast<avro::Codec>(json.size() % 6), row, scratch);
  } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): most are not.
  }

  FileSchema schema{.table = "t"};
  const auto take_columns = [&] {
    schema.columns = avro::ColumnsOf(*avro::ParseSchema(json, "it"), avro::Typing::kTable, "it");
  };
  if (!Accepts(take_columns) || schema.columns.empty()) {
    return;
  }
  const avro::FileEncoder encoder(avro::Codec::kNull);
  const std::string file =
      encoder.EncodeHeader({{"avro.schema", json}}) + encoder.EncodeBlock(1, row);
  const std::optional<std::string> whole = ReadRows(AvroDriver(), schema, file, std::ssize(file));
  Require(whole == ReadRows(AvroDriver(), schema, file, std::ssize(file) / 3 + 1),
          "the rows depend on the ranges");

  // Against a file with no fields, every default is used.
  schema.properties.emplace(avro::kLiteralProperty, json);
  ReadRows(AvroDriver(), schema, file, std::ssize(file));
  const std::string bare =
      encoder.EncodeHeader({{"avro.schema", R"({"type":"record","name":"r","fields":[]})"}}) +
      encoder.EncodeBlock(1, "");
  ReadRows(AvroDriver(), schema, bare, std::ssize(bare));
}

}  // namespace skep::fuzz
