#include "format/parquet/file_columns.h"

#include <functional>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/parquet/leaf.h"
#include "format/parquet/shape.h"
#include "skep/error.h"

namespace skep {
namespace parquet {
namespace {

bool IsMarkedAsText(const thrift::SchemaElement& element) {
  return element.__isset.converted_type
             ? element.converted_type != thrift::ConvertedType::BSON &&
                   element.converted_type != thrift::ConvertedType::INTERVAL
             : element.logicalType.__isset.STRING;
}

using LeafType = std::function<Type(const Shape&)>;

Type NaturalTypeOf(const Shape& shape, const LeafType& leaf_type) {
  if (shape.kind == Shape::Kind::kStruct) {
    std::vector<Field> fields;
    fields.reserve(shape.children.size());
    for (const Shape& child : shape.children) {
      fields.push_back({child.name, NaturalTypeOf(child, leaf_type)});
    }
    return Type::Struct(std::move(fields));
  }
  if (shape.kind == Shape::Kind::kList) {
    const Type item = NaturalTypeOf(shape.children[0], leaf_type);
    const std::vector<Field>& parts = item.children();
    const bool is_map = shape.is_map && item.kind() == TypeKind::kStruct && parts.size() == 2 &&
                        !parts[0].type.IsNested();
    return is_map ? Type::Map(parts[0].type, parts[1].type) : Type::Array(item);
  }
  return leaf_type(shape);
}

Type NaturalTypeOfLeaf(const Shape& shape, const TimeRules& rules, const std::string& path) {
  const Type bytes = IsMarkedAsText(*shape.element) ? TypeKind::kString : TypeKind::kBinary;
  const std::optional<Leaf> leaf = DescribeLeaf(*shape.element, bytes, rules);
  if (!leaf) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("column {} of {} has a type that Hive lacks", shape.name, path));
  }
  return leaf->natural;
}

}  // namespace
}  // namespace parquet

std::vector<Field> ParquetColumns(InputFile& file, const Settings& settings, NullColumns nulls) {
  const parquet::thrift::FileMetaData footer = parquet::ReadFooter(file);
  const parquet::TimeRules rules(footer, file.path(), settings);
  const auto leaf_type = [&](const parquet::Shape& leaf) -> Type {
    if (parquet::IsNullType(*leaf.element)) {
      return nulls == NullColumns::kAsString ? TypeKind::kString : TypeKind::kVoid;
    }
    return nulls == NullColumns::kVoidIfEmpty && parquet::HoldsOnlyNulls(footer, leaf.chunk)
               ? TypeKind::kVoid
               : parquet::NaturalTypeOfLeaf(leaf, rules, file.path());
  };
  return parquet::NaturalTypeOf(parquet::ReadShape(footer, file.path()), leaf_type).children();
}

std::optional<std::string> ParquetSchemaBytes(InputFile& file) {
  return parquet::ReadSchemaBytes(file);
}

bool ReadsParquetByPosition(const FileSchema& schema) {
  constexpr std::string_view kKey = "parquet.column.index.access";
  return EqualsIgnoreCase(
      FindProperty(schema.properties, kKey).value_or(schema.settings.Find(kKey).value_or("")),
      "true");
}

}  // namespace skep
