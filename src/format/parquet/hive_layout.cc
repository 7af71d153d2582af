#include "format/parquet/hive_layout.h"

#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"
#include "types/decimal.h"

namespace skep::parquet {
namespace {

using Annotation = SchemaNode::Annotation;
using Repetition = SchemaNode::Repetition;
using Storage = SchemaNode::Storage;

SchemaNode MakeNode(const std::string& name, const Type& type, const Field& column) {
  const auto node = [&](Storage storage, Annotation annotation = Annotation::kNone,
                        std::vector<SchemaNode> children = {}) {
    return SchemaNode{name, Repetition::kOptional, storage, annotation, std::move(children)};
  };
  const auto repeated = [](std::string group, std::vector<SchemaNode> children) {
    return SchemaNode{.name = std::move(group),
                      .repetition = Repetition::kRepeated,
                      .children = std::move(children)};
  };
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return node(Storage::kBoolean);
    case TypeKind::kTinyInt:
      return node(Storage::kInt32, Annotation::kInt8);
    case TypeKind::kSmallInt:
      return node(Storage::kInt32, Annotation::kInt16);
    case TypeKind::kInt:
      return node(Storage::kInt32);
    case TypeKind::kBigInt:
      return node(Storage::kInt64);
    case TypeKind::kFloat:
      return node(Storage::kFloat);
    case TypeKind::kDouble:
      return node(Storage::kDouble);
    case TypeKind::kDecimal: {
      SchemaNode decimal = node(Storage::kFixed, Annotation::kDecimal);
      decimal.length = DecimalSize(type.precision());
      decimal.precision = type.precision();
      decimal.scale = type.scale();
      return decimal;
    }
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return node(Storage::kBytes, Annotation::kUtf8);
    case TypeKind::kBinary:
      return node(Storage::kBytes);
    case TypeKind::kDate:
      return node(Storage::kInt32, Annotation::kDate);
    case TypeKind::kTimestamp:
      return node(Storage::kInt96);
    case TypeKind::kArray:
      return node(Storage::kGroup, Annotation::kList,
                  {repeated("bag", {MakeNode("array_element", type.element(), column)})});
    case TypeKind::kMap: {
      SchemaNode key = MakeNode("key", type.map_key(), column);
      key.repetition = Repetition::kRequired;
      return node(Storage::kGroup, Annotation::kMap,
                  {repeated("key_value", {key, MakeNode("value", type.map_value(), column)})});
    }
    case TypeKind::kStruct: {
      SchemaNode group = node(Storage::kGroup);
      for (const Field& field : type.children()) {
        group.children.push_back(MakeNode(field.name, field.type, column));
      }
      return group;
    }
    default:
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("column {} cannot be stored as Parquet, which has no {} in Hive",
                              column.name, ToUpper(type.ToString())),
                  "Cast it to another type, or store the table as text.");
  }
}

std::optional<std::string> FindOption(const FileSchema& schema, std::string_view key) {
  for (const auto& [name, value] : schema.properties) {
    if (EqualsIgnoreCase(name, key)) {  // 'PARQUET.COMPRESSION' is common.
      return value;
    }
  }
  return schema.settings.Find(key);
}

Compression ReadCompression(const FileSchema& schema) {
  const std::string name = ToUpper(FindOption(schema, "parquet.compression").value_or("SNAPPY"));
  for (const auto& [known, compression] : {std::pair("UNCOMPRESSED", Compression::kNone),
                                           {"SNAPPY", Compression::kSnappy},
                                           {"GZIP", Compression::kGzip},
                                           {"ZSTD", Compression::kZstd}}) {
    if (name == known) {
      return compression;
    }
  }
  throw Error(ErrorCode::kUnsupported,
              fmt::format("parquet.compression={} is not supported", QuoteString(name)),
              "Use SNAPPY, GZIP, ZSTD or UNCOMPRESSED.");
}

std::int64_t ReadRowGroupSize(const FileSchema& schema) {
  const std::string text = FindOption(schema, "parquet.block.size").value_or("134217728");
  const std::int64_t size = ParseInt64(text).value_or(0);
  if (size <= 0) {
    throw Error(ErrorCode::kInvalid, fmt::format("parquet.block.size must be a number of bytes, "
                                                 "not {}",
                                                 QuoteString(text)));
  }
  return size;
}

}  // namespace

HiveLayout::HiveLayout(const FileSchema& schema)
    : compression(ReadCompression(schema)), row_group_size(ReadRowGroupSize(schema)) {
  for (const Field& column : schema.columns) {
    columns.push_back(MakeNode(column.name, column.type, column));
  }
}

int DecimalSize(int precision) {
  int size = 1;
  while ((PowerOfTen(precision) >> (8 * size - 1)) > 0) {
    ++size;
  }
  return size;
}

}  // namespace skep::parquet
