#include "format/parquet/file_columns.h"

#include <functional>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/parquet/arrow_schema.h"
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
    return Type::Struct(Transformed(shape.children, [&](const Shape& child) {
      return Field{child.name, NaturalTypeOf(child, leaf_type)};
    }));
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

std::string_view TimeOfDayUnit(const thrift::SchemaElement& element) {
  if (element.logicalType.__isset.TIME) {
    const auto& unit = element.logicalType.TIME.unit.__isset;
    return unit.MILLIS ? "milliseconds" : unit.MICROS ? "microseconds" : "nanoseconds";
  }
  if (!element.__isset.converted_type) {
    return {};
  }
  return element.converted_type == thrift::ConvertedType::TIME_MILLIS   ? "milliseconds"
         : element.converted_type == thrift::ConvertedType::TIME_MICROS ? "microseconds"
                                                                        : "";
}

using NamedLeaves = std::vector<std::pair<std::string, const Shape*>>;

// Writers differ in what they call a list's element and the parts of a map's entry.
void NameLeaves(const Shape& shape, const std::string& name, bool is_entry, NamedLeaves& leaves) {
  if (shape.kind == Shape::Kind::kLeaf) {
    leaves.emplace_back(name, &shape);
  } else if (shape.kind == Shape::Kind::kList) {
    NameLeaves(shape.children[0], name, shape.is_map, leaves);
  } else {
    for (std::size_t i = 0; i < shape.children.size(); ++i) {
      const Shape& child = shape.children[i];
      const std::string own = !is_entry ? ToLower(child.name) : i == 0 ? "key" : "value";
      NameLeaves(child, name.empty() ? own : fmt::format("{}.{}", name, own), /*is_entry=*/false,
                 leaves);
    }
  }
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

std::map<std::string, std::string> ParquetTimeUnits(InputFile& file, NullColumns nulls) {
  const parquet::thrift::FileMetaData footer = parquet::ReadFooter(file);
  const parquet::Shape root = parquet::ReadShape(footer, file.path());
  parquet::NamedLeaves leaves;
  parquet::NameLeaves(root, "", /*is_entry=*/false, leaves);
  const std::vector<std::string_view> durations =
      parquet::DurationUnits(parquet::FindMetadata(footer, parquet::kArrowSchemaKey).value_or(""));
  std::map<std::string, std::string> units;
  for (auto& [name, leaf] : leaves) {
    const std::string_view time = parquet::TimeOfDayUnit(*leaf->element);
    const std::string_view duration =
        durations.size() == leaves.size() ? durations[leaf->chunk] : std::string_view();
    if ((time.empty() && duration.empty()) ||
        (nulls == NullColumns::kVoidIfEmpty && parquet::HoldsOnlyNulls(footer, leaf->chunk))) {
      continue;
    }
    while (units.contains(name)) {  // Names may differ only in case.
      name += "_2";
    }
    units[name] = time.empty() ? fmt::format("a duration in {}", duration)
                               : fmt::format("a time of day in {}", time);
  }
  return units;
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
