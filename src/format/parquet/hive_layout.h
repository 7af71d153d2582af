// The Parquet schema and options with which Hive 3.1 writes a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/block_codec.h"
#include "format/format.h"
#include "format/parquet/footer.h"

namespace skep::parquet {

struct LeafLayout {
  Type type;
  thrift::Type::type storage;
  std::vector<std::string> path;
  int definition_level;  // Of a value that is there.
  int repetition_level;
};

struct HiveLayout {
  // Refuses types and properties that cannot be written.
  explicit HiveLayout(const FileSchema& schema);

  std::vector<Field> columns;
  duckdb::vector<thrift::SchemaElement> elements;  // Depth first, from the root.
  std::vector<LeafLayout> leaves;
  thrift::CompressionCodec::type compression;
  std::optional<BlockCodec> codec;  // The same.
  std::int64_t row_group_size;      // In bytes, once compressed.
  std::int64_t memory_budget;       // For one row group.
};

// The fewest bytes that hold every decimal of this precision.
int DecimalSize(int precision);

}  // namespace skep::parquet
