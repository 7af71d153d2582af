// The Parquet schema and options of a new file: as Hive 3.1 writes them, or as Iceberg prescribes.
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

struct FileLayout {
  // Refuses types and properties that cannot be written.
  explicit FileLayout(const FileSchema& schema);

  std::vector<Field> columns;
  std::shared_ptr<const FieldIds> ids;             // Null for Hive's layout.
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
