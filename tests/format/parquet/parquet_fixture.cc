#include "parquet_fixture.h"

#include "format/parquet/thrift_writer.h"

namespace skep {

FileSchema ParquetTest::Schema(std::vector<Field> columns, Properties properties) {
  FileSchema schema{"t", std::move(columns), std::move(properties)};
  schema.settings.Set("hive.local.time.zone", "UTC");
  return schema;
}

std::string ParquetTest::WriteColumn(const Type& type, const std::vector<Value>& values) {
  std::vector<Row> rows;
  rows.reserve(values.size());
  for (const Value& value : values) {
    rows.push_back({value});
  }
  return Write(ParquetDriver(), Schema({{"c", type}}), rows);
}

std::string ParquetTest::Encode(std::vector<parquet::SchemaNode> columns,
                                const std::vector<parquet::LeafBatch>& leaves) {
  std::string content;
  const auto encoder =
      parquet::MakeEncoder({.columns = std::move(columns), .sink = [&](std::string_view bytes) {
                              content += bytes;
                              return true;
                            }});
  encoder->StartRowGroup();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    encoder->Write(i, leaves[i]);
  }
  encoder->FinishRowGroup();
  encoder->Close();
  return Put(content);
}

std::string ParquetTest::Edit(const std::string& path, const std::function<void(Footer&)>& change) {
  Footer footer = FooterOf(path);
  change(footer);
  std::string bytes;
  parquet::AppendThrift(bytes, footer);
  const std::uint32_t size = bytes.size();
  // The old footer stays, as bytes that nothing points at.
  return Put(Content(path) + bytes +
             std::string(reinterpret_cast<const char*>(&size), sizeof size) + "PAR1");
}

std::string ParquetTest::Restamp(const std::string& path, const std::string& writer,
                                 const Properties& keys) {
  return Edit(path, [&](Footer& footer) {
    footer.__set_created_by(writer);
    footer.__set_key_value_metadata({});
    for (const auto& [key, value] : keys) {
      footer.key_value_metadata.emplace_back().__set_key(key);
      footer.key_value_metadata.back().__set_value(value);
    }
  });
}

Lines ParquetTest::ReadAs(const std::string& path, const Type& type, const Properties& settings) {
  FileSchema schema = Schema({{"c", type}});
  for (const auto& [key, value] : settings) {
    schema.settings.Set(key, value);
  }
  return ReadFile(path, schema);
}

}  // namespace skep
