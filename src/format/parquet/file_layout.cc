#include "format/parquet/file_layout.h"

#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/encoder_slots.h"
#include "skep/error.h"
#include "types/decimal.h"

namespace skep::parquet {
namespace {

void AnnotateInteger(thrift::SchemaElement& element, std::int8_t bits) {
  element.__set_converted_type(bits == 8 ? thrift::ConvertedType::INT_8
                                         : thrift::ConvertedType::INT_16);
  thrift::IntType integer;
  integer.bitWidth = bits;
  integer.isSigned = true;
  element.logicalType.__set_INTEGER(integer);
}

void AnnotateDecimal(thrift::SchemaElement& element, const Type& type) {
  element.__set_type_length(DecimalSize(type.precision()));
  element.__set_converted_type(thrift::ConvertedType::DECIMAL);
  element.__set_precision(type.precision());
  element.__set_scale(type.scale());
  thrift::DecimalType decimal;
  decimal.precision = type.precision();
  decimal.scale = type.scale();
  element.logicalType.__set_DECIMAL(decimal);
}

// Annotates the element, and returns how its values are stored.
thrift::Type::type AnnotateLeaf(thrift::SchemaElement& element, const Type& type,
                                const Field& column) {
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return thrift::Type::BOOLEAN;
    case TypeKind::kTinyInt:
    case TypeKind::kSmallInt:
      AnnotateInteger(element, type.kind() == TypeKind::kTinyInt ? 8 : 16);
      return thrift::Type::INT32;
    case TypeKind::kInt:
      return thrift::Type::INT32;
    case TypeKind::kBigInt:
      return thrift::Type::INT64;
    case TypeKind::kFloat:
      return thrift::Type::FLOAT;
    case TypeKind::kDouble:
      return thrift::Type::DOUBLE;
    case TypeKind::kDecimal:
      AnnotateDecimal(element, type);
      return thrift::Type::FIXED_LEN_BYTE_ARRAY;
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      element.__set_converted_type(thrift::ConvertedType::UTF8);
      element.logicalType.__set_STRING({});
      return thrift::Type::BYTE_ARRAY;
    case TypeKind::kBinary:
      return thrift::Type::BYTE_ARRAY;
    case TypeKind::kDate:
      element.__set_converted_type(thrift::ConvertedType::DATE);
      element.logicalType.__set_DATE({});
      return thrift::Type::INT32;
    case TypeKind::kTimestamp:
      return thrift::Type::INT96;
    default:
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("column {} cannot be stored as Parquet, which has no {} in Hive",
                              column.name, ToUpper(type.ToString())),
                  "Cast it to another type, or store the table as text.");
  }
}

// The same, where Iceberg's way is not Hive's.
std::optional<thrift::Type::type> AnnotateIcebergLeaf(thrift::SchemaElement& element,
                                                      const Type& type, const FieldId& id) {
  thrift::TimeUnit micros;
  micros.__set_MICROS({});
  if (type.kind() == TypeKind::kTimestamp || type.kind() == TypeKind::kTimestampLocalTz) {
    thrift::TimestampType timestamp;
    timestamp.isAdjustedToUTC = type.kind() == TypeKind::kTimestampLocalTz;
    timestamp.unit = micros;
    element.logicalType.__set_TIMESTAMP(timestamp);
    element.__set_converted_type(thrift::ConvertedType::TIMESTAMP_MICROS);
    return thrift::Type::INT64;
  }
  if (id.kind == FieldId::Kind::kTime) {
    thrift::TimeType time;
    time.isAdjustedToUTC = false;
    time.unit = micros;
    element.logicalType.__set_TIME(time);
    element.__set_converted_type(thrift::ConvertedType::TIME_MICROS);
    return thrift::Type::INT64;
  }
  if (id.kind == FieldId::Kind::kUuid) {
    element.logicalType.__set_UUID({});
    element.__isset.logicalType = true;
  }
  if (id.kind != FieldId::Kind::kPlain) {
    element.__set_type_length(id.size);
    return thrift::Type::FIXED_LEN_BYTE_ARRAY;
  }
  if (type.kind() == TypeKind::kDecimal && type.physical() == Physical::kInt64) {
    constexpr int kMostDigitsInInt32 = 9;
    AnnotateDecimal(element, type);
    element.__isset.type_length = false;
    return type.precision() <= kMostDigitsInInt32 ? thrift::Type::INT32 : thrift::Type::INT64;
  }
  return std::nullopt;
}

// Adds an element of the schema, and moves `place` down to it.
thrift::SchemaElement& AddElement(FileLayout& layout, LeafLayout& place, const std::string& name,
                                  thrift::FieldRepetitionType::type repetition) {
  place.path.push_back(name);
  place.definition_level += repetition != thrift::FieldRepetitionType::REQUIRED ? 1 : 0;
  place.repetition_level += repetition == thrift::FieldRepetitionType::REPEATED ? 1 : 0;
  thrift::SchemaElement& element = layout.elements.emplace_back();
  element.name = name;
  element.__set_repetition_type(repetition);
  return element;
}

// `id` is null in Hive's layout.
void AddField(FileLayout& layout, LeafLayout place, const Field& field, const FieldId* id,
              const Field& column, bool is_key = false) {
  using Repetition = thrift::FieldRepetitionType;
  const Type& type = field.type;
  thrift::SchemaElement& element =
      AddElement(layout, place, field.name,
                 is_key || IsRequired(id) ? Repetition::REQUIRED : Repetition::OPTIONAL);
  if (id != nullptr) {
    element.__set_field_id(id->id);
  }
  if (type.kind() == TypeKind::kArray) {
    element.__set_num_children(1);
    element.__set_converted_type(thrift::ConvertedType::LIST);
    element.logicalType.__set_LIST({});
    element.__isset.logicalType = true;
    AddElement(layout, place, id != nullptr ? "list" : "bag", Repetition::REPEATED)
        .__set_num_children(1);
    AddField(layout, place, {id != nullptr ? "element" : "array_element", type.element()},
             MemberOf(id, 0), column);
  } else if (type.kind() == TypeKind::kMap) {
    element.__set_num_children(1);
    element.__set_converted_type(thrift::ConvertedType::MAP);
    element.logicalType.__set_MAP({});
    element.__isset.logicalType = true;
    AddElement(layout, place, "key_value", Repetition::REPEATED).__set_num_children(2);
    const FieldId* entry = MemberOf(id, 0);
    AddField(layout, place, {"key", type.map_key()}, MemberOf(entry, 0), column, /*is_key=*/true);
    AddField(layout, place, {"value", type.map_value()}, MemberOf(entry, 1), column);
  } else if (type.kind() == TypeKind::kStruct) {
    element.__set_num_children(static_cast<std::int32_t>(type.children().size()));
    for (std::size_t i = 0; i < type.children().size(); ++i) {
      AddField(layout, place, type.children()[i], MemberOf(id, i), column);
    }
  } else {
    const auto own = id != nullptr ? AnnotateIcebergLeaf(element, type, *id) : std::nullopt;
    place.type = type;
    place.storage = own ? *own : AnnotateLeaf(element, type, column);
    element.__set_type(place.storage);
    element.__isset.logicalType |= element.__isset.converted_type;
    layout.leaves.push_back(std::move(place));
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

std::pair<thrift::CompressionCodec::type, std::optional<BlockCodec>> ReadCompression(
    const FileSchema& schema) {
  using Codec = thrift::CompressionCodec;
  const std::string name = ToUpper(FindOption(schema, "parquet.compression").value_or("SNAPPY"));
  if (name == "UNCOMPRESSED") {
    return {Codec::UNCOMPRESSED, std::nullopt};
  }
  for (const auto& [known, stored, codec] :
       {std::tuple("SNAPPY", Codec::SNAPPY, BlockCodec::kSnappy),
        {"GZIP", Codec::GZIP, BlockCodec::kGzip},
        {"ZSTD", Codec::ZSTD, BlockCodec::kZstd}}) {
    if (name == known) {
      return {stored, codec};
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

FileLayout::FileLayout(const FileSchema& schema)
    : columns(schema.columns),
      ids(schema.ids),
      row_group_size(ReadRowGroupSize(schema)),
      memory_budget(EncoderBudget(schema.settings)) {
  std::tie(compression, codec) = ReadCompression(schema);
  thrift::SchemaElement& root = elements.emplace_back();
  root.name = ids ? "table" : "hive_schema";
  root.__set_num_children(static_cast<std::int32_t>(columns.size()));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    AddField(*this, {}, columns[i], MemberOf(ids ? &ids->row : nullptr, i), columns[i]);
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
